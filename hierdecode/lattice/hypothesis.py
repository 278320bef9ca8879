"""One reading of an utterance, and how sure each of its words is."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Word:
    """Times are in the lattice's `time_unit`, and None where it has no times."""

    text: str
    start: float | None = None
    end: float | None = None

    @property
    def keys(self) -> tuple[str, ...]:
        """The words of a lattice that it stands for."""
        return (self.text,)


@dataclass(frozen=True)
class Hypothesis:
    """Scores are natural logs, higher is better. Only `total` is weighted."""

    words: tuple[Word, ...]
    acoustic: float
    pronunciation: float
    language: float
    total: float

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


@dataclass(frozen=True)
class WordConfidence:
    """`alternatives` are the word's rivals and their posteriors, likeliest first; the text "" means no word."""

    word: Word
    confidence: float
    alternatives: list[tuple[str, float]]
