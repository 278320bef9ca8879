"""A Decoder's arguments, with their files read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hierdecode.decoding.models import Models
from hierdecode.decoding.word_units import Dictionary
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.hub import PREFIX
from hierdecode.language.ngram.model import SHIPPED_NAMES, LanguageModel
from hierdecode.lattice.config import Config
from hierdecode.lexicon.lexicon import headword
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


def opened(kind: Any, model: Any) -> Any:
    """A model given as a value, or by its file."""
    return kind.load(model) if isinstance(model, File) else model


def with_parts(model: "LanguageBundle | File", **given: Any) -> dict[str, Any]:
    """With the language's part for each that is not given. A file stands for its own parts, which open when needed."""
    from hierdecode.decoding.bundle import LanguageBundle, parts_in

    if isinstance(model, LanguageBundle):
        return {name: getattr(model, name) if part is None else part for name, part in given.items()}
    if not isinstance(model, File):
        raise HierdecodeError(f"a {type(model).__name__} is not a language's models; give their file, or see lm=")
    held = parts_in(Path(model))
    return {name: Path(model) if part is None and name in held else part for name, part in given.items()}


def choose_grammar(grammar: "Grammar | File | Iterable[str]") -> "Grammar":
    from hierdecode.language.grammar.model import Grammar

    return opened(Grammar, grammar) if isinstance(grammar, Grammar | File) else Grammar.from_phrases(grammar)


def choose_speech(lm: Language, grammar: "Grammar", dictionary: Dictionary) -> Models | None:
    """The ordinary speech that a grammar competes with. A dictionary made for the grammar would have too few words."""
    if lm is not None:
        return Models(choose_language(lm), dictionary, False)
    if is_english(dictionary.phone_set) and grammar.language in (None, "en"):
        return Models(choose_language(None), Dictionary() if dictionary.given else dictionary, False)
    return None


def choose_language(lm: Language, mixture: Sequence[float] | None = None) -> LanguageModel | str:
    """A shipped model stays a name."""
    specs = [SHIPPED_NAMES[0]] if lm is None else [lm] if isinstance(lm, str) else lm
    if isinstance(specs, LanguageModel | Path):
        pass
    elif not isinstance(specs, Sequence) or not all(isinstance(spec, File) for spec in specs):
        raise HierdecodeError(
            "lm takes an n-gram model: a LanguageModel, a name, a file, or a list of names and files to mix; "
            "give a model of your own as rescore=, and mix LanguageModels with LanguageModel.mix"
        )
    elif any(str(spec).startswith(PREFIX) for spec in specs):
        raise HierdecodeError("the first pass needs an n-gram model; give a neural one as --rescore (rescore=)")
    elif len(specs) == 1 and specs[0] in SHIPPED_NAMES and mixture is None:
        return str(specs[0])
    from hierdecode.language.ngram.loading import load_mixture

    return load_mixture(specs, mixture)


def list_added(words: AddedWords | None, phone_set: PhoneSet) -> Listed:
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


def choose_added(listed: Listed) -> dict[str, list[tuple[int, ...]]]:
    """Each word with the pronunciations that were given for it."""
    added: dict[str, list[tuple[int, ...]]] = {}
    for word, phones in listed:
        variants = added.setdefault(headword(word), [])
        if phones:
            variants.append(phones)
    return added


def choose_pronouncer(pronouncer: "Pronouncer | File | None") -> "Pronouncer | None":
    if pronouncer is None:
        return None
    from hierdecode.lexicon.pronouncer import Pronouncer

    return opened(Pronouncer, pronouncer)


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


def choose_writing(models: Models, added: Listed) -> "Writing":
    from hierdecode.decoding.writing import Writing

    return Writing(models, [word for word, _ in added])


def choose_second_pass(rescore: "SecondPass | Rescorer | None", config: Config) -> "SecondPass | None":
    if rescore is None:
        return None
    from hierdecode.lattice.second_pass import SecondPass

    config = replace(config, mixture=None)  # that is the first pass's
    if isinstance(rescore, SecondPass):
        return rescore.configured(config.overridden(**vars(rescore.config)))
    return SecondPass(rescore, config)
