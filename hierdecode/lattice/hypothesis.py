"""One reading of an utterance, and how sure each of its words is."""

from dataclasses import dataclass
from typing import Generic, TypeVar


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


AnyWord = TypeVar("AnyWord", bound=Word)


@dataclass(frozen=True)
class Keyword(Generic[AnyWord]):
    """One place where a keyword or a key phrase was heard."""

    words: tuple[AnyWord, ...]
    confidence: float

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def start(self) -> float:
        return self.words[0].start or 0

    @property
    def end(self) -> float:
        return self.words[-1].end or 0

    def confidences(self) -> list[WordConfidence]:
        return [WordConfidence(word, self.confidence, []) for word in self.words]
