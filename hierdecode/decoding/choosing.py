"""A Decoder's arguments, with their files read, as Choices."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hierdecode.io.errors import HierdecodeError
from hierdecode.language.ngram.model import SHIPPED_NAMES, LanguageModel
from hierdecode.lexicon.lexicon import headword

if TYPE_CHECKING:
    from hierdecode.evidence.audio.model import AcousticModel
    from hierdecode.evidence.ctc.labels import Labels
    from hierdecode.language.grammar.model import Grammar

File = str | Path
AddedWords = Path | Iterable[str] | Mapping[str, str | None]


def opened(kind: Any, model: Any) -> Any:
    """A model given as a value, or by its file."""
    return kind.load(model) if isinstance(model, File) else model


def choose_language(lm: LanguageModel | File | Sequence[File] | None, grammar: Any) -> "LanguageModel | Grammar | str":
    if grammar is not None:
        from hierdecode.language.grammar.model import Grammar

        if lm is not None:
            raise HierdecodeError("a grammar takes the place of the language model; give only one of them")
        return opened(Grammar, grammar) if isinstance(grammar, Grammar | File) else Grammar.from_phrases(grammar)
    if isinstance(lm, LanguageModel | Path):
        return opened(LanguageModel, lm)
    specs = [SHIPPED_NAMES[0]] if lm is None else [lm] if isinstance(lm, str) else [str(spec) for spec in lm]
    if len(specs) == 1 and specs[0] in SHIPPED_NAMES:
        return specs[0]
    from hierdecode.language.ngram.loading import load_mixture

    return load_mixture(specs)


def choose_added(words: AddedWords | None) -> dict[str, list[tuple[int, ...]]]:
    """Each word with the pronunciations that were given for it."""
    if not words:
        return {}
    from hierdecode.lexicon.additions import read_word_list
    from hierdecode.phones.notation import parse_phonemes

    if isinstance(words, Path):
        listed = read_word_list(words)
    elif isinstance(words, Mapping):
        listed = [(word, parse_phonemes(said or "").likeliest_phones()) for word, said in words.items()]
    elif isinstance(words, str):
        raise HierdecodeError("added words are a list, a mapping to phonemes, or a file as a Path; not one string")
    else:
        listed = [(word, None) for text in words for word in text.split()]
    added: dict[str, list[tuple[int, ...]]] = {}
    for word, phones in listed:
        variants = added.setdefault(headword(word), [])
        if phones:
            variants.append(phones)
    return added


def choose_labels(labels: File | Sequence[str] | Mapping[str, int] | None, notation: str | None) -> "Labels | None":
    if labels is None:
        return None
    from hierdecode.evidence.ctc.label_files import read_labels
    from hierdecode.evidence.ctc.labels import Labels

    return read_labels(Path(labels), notation) if isinstance(labels, File) else Labels.of(labels, notation)


def choose_acoustic(acoustic: "AcousticModel | File | None") -> "AcousticModel | None":
    if acoustic is None:
        return None
    from hierdecode.evidence.audio.model import AcousticModel

    return opened(AcousticModel, acoustic)
