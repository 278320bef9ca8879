"""Every model of a language, from its text."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from hierdecode.decoding.bundle import LanguageBundle
from hierdecode.decoding.compatibility import check_languages
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.storage import opened
from hierdecode.language.ngram.corpus import Corpus, Text
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.language.ngram.training import choose_vocabulary, estimate_open
from hierdecode.language.written.sample import DEFAULT_WORDS, LineSample
from hierdecode.language.written.training import train_written
from hierdecode.lexicon.additions import pronunciations_for
from hierdecode.lexicon.entries import Entry
from hierdecode.lexicon.espeak import Espeak
from hierdecode.lexicon.graphones import GRAPHONE_PHONES
from hierdecode.lexicon.lexicon import Lexicon
from hierdecode.lexicon.pronouncer import Pronouncer
from hierdecode.lexicon.pronouncer_training import train_pronouncer, with_letter_model
from hierdecode.lexicon.spoken_forms import learn_forms
from hierdecode.phones.phone_set import CMUDICT, PhoneSet
from hierdecode.text.normalise import ENGLISH, language_code

if TYPE_CHECKING:
    from hierdecode.evidence.audio.model import AcousticModel
    from hierdecode.evidence.audio.neural.model import NeuralAcousticModel

_MOST_LEARNT_WORDS = 60_000  # by the pronouncer; more add time, and little else
_LEAST_LISTED = 0.2  # of the text's words, for a dictionary to be of its language


def train_language(
    code: str,
    texts: Text | Iterable[Text],
    *,
    lexicon: Lexicon | Path | str | None = None,
    acoustic: "AcousticModel | NeuralAcousticModel | Path | str | None" = None,
    order: int = 3,
) -> LanguageBundle:
    """From files (as `Path`) or lines of prose. Without a `lexicon`, espeak-ng's voice for `code` says the words."""
    from hierdecode.evidence.dispatch import load_acoustic

    language, sample = language_code(code), LineSample(DEFAULT_WORDS)
    source = Espeak(code) if lexicon is None else opened(Lexicon, lexicon)  # first, in case it is missing
    acoustic = load_acoustic(acoustic) if isinstance(acoustic, Path | str) else acoustic
    corpus = Corpus.read(texts, language=language, sample=sample)
    vocabulary = choose_vocabulary([corpus])
    lm = LanguageModel(vocabulary, estimate_open(corpus, vocabulary, order), order, language)
    words = [word for word in vocabulary if not word.startswith("<")]
    if isinstance(source, Espeak):
        entries, heard, phone_set = learn_forms(words, sample.lines, language, source)
        lexicon, pronouncer = Lexicon.from_entries(entries, phone_set), _pronouncer(heard, phone_set, words)
    else:
        check_languages("text", language, "dictionary", source.phone_set.language)
        _check_coverage(source, corpus)
        phone_set = replace(source.phone_set, language=language)
        pronouncer = _pronouncer(list(source.entries()), phone_set, words)
        lexicon = _knowing(words, replace(source, phone_set=phone_set), pronouncer)
    if acoustic:
        if acoustic.phone_set == CMUDICT != lexicon.phone_set:
            check_languages("text", language, "acoustic model", ENGLISH)
        lexicon.in_units(acoustic.phone_set)  # fails now, if it would when decoding
    return LanguageBundle(replace(lm, written=train_written(sample.lines, language)), lexicon, pronouncer, acoustic)


def _pronouncer(entries: list[Entry], phone_set: PhoneSet, words: list[str]) -> Pronouncer | None:
    """None for a script whose signs stand for whole syllables."""
    some = entries[:: 1 + len(entries) // _MOST_LEARNT_WORDS]
    if 2 * sum(len(entry.phones) <= GRAPHONE_PHONES * len(entry.word) for entry in some) <= len(some):
        return None
    return with_letter_model(train_pronouncer(some, phone_set, with_stress=True), words)


def _check_coverage(lexicon: Lexicon, corpus: Corpus) -> None:
    counts = np.bincount(corpus.ids, minlength=len(corpus.vocabulary))
    listed = counts[corpus.vocabulary.ids_in(lexicon.words) >= 0].sum() / (len(corpus.ids) - 2 * corpus.sentence_count)
    if listed < _LEAST_LISTED:
        problem = f"the dictionary has only {listed:.0%} of the text's words"
        raise HierdecodeError(f"{problem}; give one of the same language and spelling, or leave it out")


def _knowing(words: list[str], lexicon: Lexicon, pronouncer: Pronouncer | None) -> Lexicon:
    """With guesses for the words that it lacks."""
    lacking = (word for word in words if word not in lexicon.words)
    guesses = ((word, way) for word in lacking for way in pronunciations_for(word, lexicon, pronouncer)[0])
    entries = [Entry(word, way.phones, float(np.exp(-max(way.cost, 0))), way.stress) for word, way in guesses]
    return Lexicon.from_entries([*lexicon.entries(), *entries], lexicon.phone_set)
