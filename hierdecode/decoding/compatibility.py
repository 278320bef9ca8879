"""Refusing models that do not belong together. They would give nonsense, and no sign of it."""

from typing import TYPE_CHECKING

import numpy as np

from hierdecode.io.errors import SetupError
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.lexicon.lexicon import Lexicon
from hierdecode.phones.phone_set import CMUDICT, PhoneSet
from hierdecode.text.words import folded

if TYPE_CHECKING:
    from hierdecode.evidence.scorer import Scorer

_ENGLISH = "en"  # importing text.normalise for it would slow every start
_COMMON_WORDS, _LEAST_LISTED = 200, 0.8  # of an English model's commonest words, CMUdict lacks hardly any
_FEWEST_WORDS = 1000  # a smaller model may well be mostly of names
_WHOLE_LANGUAGE = "`hierdecode train language` makes all of a language's models, for --model"


def check_languages(part: str, language: str | None, other_part: str, other_language: str | None) -> None:
    if language and other_language and language.partition("-")[0] != other_language.partition("-")[0]:
        problem = f"the {part} is of the language '{language}', and the {other_part} of '{other_language}'"
        raise SetupError(f"{problem}; use models of one language: {_WHOLE_LANGUAGE}")


def check_lexicon(lm: LanguageModel, lexicon: Lexicon, is_shipped: bool, is_lm_shipped: bool) -> None:
    check_languages("language model", lm.language, "lexicon", _ENGLISH if is_shipped else lexicon.phone_set.language)
    if is_shipped and not (is_lm_shipped or lm.language) and len(lm.vocabulary) >= _FEWEST_WORDS:
        words = [lm.vocabulary[word] for word in lm.unigram_costs.argpartition(_COMMON_WORDS)[:_COMMON_WORDS]]
        if np.mean([folded(word) in lexicon for word in words if word.isalpha()] or [True]) < _LEAST_LISTED:
            problem = "the language model is not English, and the lexicon is"
            raise SetupError(f"{problem}; give its --lexicon too: {_WHOLE_LANGUAGE}")


def is_english_for_other_language(scorer: "Scorer", language: str | None, phone_set: PhoneSet) -> bool:
    """`language` is the language model's, and `phone_set` the lexicon's."""
    return scorer.phone_set == CMUDICT != phone_set and (phone_set.language or language) not in (None, _ENGLISH)


def check_evidence(language: str | None, phone_set: PhoneSet, scorer: "Scorer") -> None:
    if is_english_for_other_language(scorer, language, phone_set):
        language = phone_set.language or language
        if scorer.kind == "audio":
            remedy = "give one of that language as --acoustic, such as hf:MODEL or one from `hierdecode train acoustic`"
            raise SetupError(
                f"the acoustic model hears English, and the lexicon is of the language '{language}'; {remedy}"
            )
        raise SetupError(f"these are English phones, and the lexicon is of the language '{language}'; give IPA")
