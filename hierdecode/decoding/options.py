"""A Decoder's arguments, checked and with their files read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from hierdecode.decoding.compatibility import check_languages
from hierdecode.decoding.models import Models
from hierdecode.decoding.word_units import Dictionary
from hierdecode.evidence.dispatch import choose_acoustic
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.hub import PREFIX
from hierdecode.io.storage import opened
from hierdecode.language.ngram.model import SHIPPED_NAMES, LanguageModel
from hierdecode.lattice.weights import Config
from hierdecode.lexicon.lexicon import Lexicon, headword
from hierdecode.phones.phone_set import PhoneSet
from hierdecode.phones.symbols import is_english

if TYPE_CHECKING:
    from hierdecode.decoding.bundle import LanguageBundle
    from hierdecode.decoding.keywords import Spotter
    from hierdecode.decoding.writing import Writing
    from hierdecode.language.grammar.model import Grammar
    from hierdecode.lattice.rescorers import Rescorer
    from hierdecode.lattice.second_pass import SecondPass
    from hierdecode.lexicon.pronouncer import Pronouncer

File = str | Path
Language = LanguageModel | File | Sequence[File] | None
AddedWords = Path | Iterable[str] | Mapping[str, str | None]
Listed = Sequence[tuple[str, tuple[int, ...] | None]]  # added words as typed, each with its phones if they were given


def check_combination(
    grammar: Any, keywords: Any, threshold: float | None, guess: bool | None, beam: float | None, written: bool
) -> None:
    if beam is not None and not beam > 0:
        raise HierdecodeError(f"the beam is {beam}; give a positive number")
    if threshold is not None and (not 0 <= threshold <= 1 or (grammar is None and keywords is None)):
        raise HierdecodeError("a threshold goes with a grammar or keywords, and is a probability from 0 to 1")
    if guess and grammar is not None:
        raise HierdecodeError("a grammar allows no unknown words; leave out --guess")
    if written and keywords is not None and grammar is None:
        raise HierdecodeError("keywords have no written form; leave out --written")


def with_parts(
    model: "LanguageBundle | File | None", lm: Language, lexicon: Any, pronouncer: Any, acoustic: Any
) -> tuple[Any, Any, Any, Any]:
    """Each of the last four that is not given comes from `model`. A Hugging Face model may bring its own `lm`."""
    parts = {"lm": lm, "lexicon": lexicon, "pronouncer": pronouncer, "acoustic": acoustic}
    if model is not None:
        parts |= {name: part for name, part in _parts_of(model).items() if parts[name] is None}
    lm, lexicon, pronouncer, acoustic = parts.values()
    acoustic = choose_acoustic(acoustic)
    if lm is None and acoustic is not None and hasattr(acoustic, "language_model"):
        lm = acoustic.language_model()
    return lm, lexicon, pronouncer, acoustic


def _parts_of(model: "LanguageBundle | File") -> dict[str, Any]:
    """A file stands for each of its own parts, which open when they are needed."""
    from hierdecode.decoding.bundle import LanguageBundle, parts_in

    if isinstance(model, LanguageBundle):
        return {name: getattr(model, name) for name in ("lm", "lexicon", "pronouncer", "acoustic")}
    if not isinstance(model, File):
        raise HierdecodeError(f"a {type(model).__name__} is not a language's models; give their file, or see lm=")
    return dict.fromkeys(parts_in(Path(model)), Path(model))


def choose_dictionary(
    lexicon: Lexicon | File | None, pronouncer: "Pronouncer | File | None", add_words: AddedWords | None
) -> tuple[Dictionary, list[str]]:
    """Also gives the added words as they were typed."""
    words = opened(Lexicon, lexicon)
    listed = _list_added(add_words, Dictionary(words).phone_set)
    added: dict[str, list[tuple[int, ...]]] = {}
    for word, phones in listed:
        added.setdefault(headword(word), []).extend([phones] if phones else [])
    if pronouncer is not None:
        from hierdecode.lexicon.pronouncer import Pronouncer

        pronouncer = opened(Pronouncer, pronouncer)
    return Dictionary(words, added, cast("Pronouncer | None", pronouncer)), [word for word, _ in listed]


def choose_models(
    lm: Language, grammar: "Grammar | File | Iterable[str] | None", dictionary: Dictionary, guess: bool, config: Config
) -> tuple[Models, Models | None]:
    """Those to search with, and those of ordinary speech. They differ only if there is a grammar."""
    if grammar is None:
        models = Models(_choose_language(lm, config.mixture), dictionary, guess)
        return models, models
    from hierdecode.language.grammar.model import Grammar

    sentences = opened(Grammar, grammar) if isinstance(grammar, Grammar | File) else Grammar.from_phrases(grammar)
    models = Models(sentences, dictionary, False)
    if lm is not None:
        return models, Models(_choose_language(lm), dictionary, False)
    if is_english(dictionary.phone_set) and sentences.language in (None, "en"):
        # A dictionary that was made for the grammar would have too few words.
        return models, Models(_choose_language(None), Dictionary() if dictionary.given else dictionary, False)
    return models, None


def _choose_language(lm: Language, mixture: Sequence[float] | None = None) -> LanguageModel | str:
    """A shipped model stays a name."""
    specs = [SHIPPED_NAMES[0]] if lm is None else [lm] if isinstance(lm, str) else lm
    if not isinstance(specs, LanguageModel | Path):
        if not isinstance(specs, Sequence) or not all(isinstance(spec, File) for spec in specs):
            raise HierdecodeError(
                "lm takes an n-gram model: a LanguageModel, a name, a file, or a list of names and files to mix; "
                "give a model of your own as rescore=, and mix LanguageModels with LanguageModel.mix"
            )
        if any(str(spec).startswith(PREFIX) for spec in specs):
            raise HierdecodeError("the first pass needs an n-gram model; give a neural one as --rescore (rescore=)")
        if len(specs) == 1 and specs[0] in SHIPPED_NAMES and mixture is None:
            return str(specs[0])
    from hierdecode.language.ngram.loading import load_mixture

    return load_mixture(specs, mixture)


def _list_added(words: AddedWords | None, phone_set: PhoneSet) -> Listed:
    if not words:
        return []
    from hierdecode.lexicon.additions import read_word_list
    from hierdecode.phones.conversion import convert
    from hierdecode.phones.notation import parse_phonemes

    if isinstance(words, Path):
        listed = read_word_list(words, phone_set)
    elif isinstance(words, Mapping):
        said = ((word, parse_phonemes(text or "", phone_set=phone_set)) for word, text in words.items())
        listed = [
            (word, reading.phones)
            for word, phonemes in said
            for reading in convert(word, phonemes.likeliest_phones(), (), phonemes.phone_set, phone_set)
        ]
    elif isinstance(words, str):
        raise HierdecodeError("added words are a list, a mapping to phonemes, or a file as a Path; not one string")
    else:
        listed = [(word, None) for text in words for word in text.split()]
    return listed


def choose_spotter(
    keywords: File | Iterable[str] | Mapping[str, float] | None, models: Models | None, threshold: float
) -> "Spotter | None":
    if keywords is None:
        return None
    from hierdecode.decoding.boosts import read_boosts
    from hierdecode.decoding.keywords import Spotter

    if not (models and isinstance(models.language, LanguageModel)):
        raise HierdecodeError("a wake word is sought in ordinary speech; give a model of this language with --lm")
    file = Path(keywords) if isinstance(keywords, File) else None
    if not (listed := read_boosts(file or keywords, models.language.words_of)):
        raise HierdecodeError("there are no keywords; list one word or phrase a line", file)
    return Spotter.of(listed, models.language, threshold)


def choose_writing(models: Models, added_words: Sequence[str]) -> "Writing":
    from hierdecode.decoding.writing import Writing

    return Writing(models, added_words)


def choose_second_pass(rescore: "SecondPass | Rescorer | None", models: Models, config: Config) -> "SecondPass | None":
    if rescore is None:
        return None
    from hierdecode.lattice.second_pass import SecondPass

    config = replace(config, mixture=None)  # that is the first pass's
    if isinstance(rescore, SecondPass):
        second_pass = rescore.configured(config.overridden(**vars(rescore.config)))
    else:
        second_pass = SecondPass(rescore, config)
    if isinstance(second_pass.model, LanguageModel):
        check_languages("language model", models.language.language, "second pass", second_pass.model.language)
    return second_pass
