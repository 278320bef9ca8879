"""What aligning gives back."""

from dataclasses import dataclass

EXTRA_SPEECH, NOT_SPOKEN, POOR_FIT, UNSAYABLE = "extra speech", "not spoken", "poor fit", "no pronunciation"


@dataclass(frozen=True, slots=True)
class AlignedPhone:
    """A letter, if the evidence is letters. One that left no trace in the evidence has no length."""

    text: str
    start: float
    end: float
    goodness: float  # 1 if nothing fits the evidence better, falling to 0
    states: tuple[tuple[int, float], ...]  # each column of the tier 1 model that it passes through, and from when


@dataclass(frozen=True, slots=True)
class AlignedWord:
    """What stands between two spaces of the transcript. Bare punctuation and unspoken words have no length."""

    text: str  # as written
    start: float
    end: float
    spoken: tuple[str, ...]  # "$5" is ("five", "dollars")
    phones: tuple[AlignedPhone, ...]
    guessed: bool  # its pronunciation is not from the lexicon
    doubt: str | None  # NOT_SPOKEN, POOR_FIT or UNSAYABLE

    @property
    def goodness(self) -> float | None:
        return sum(phone.goodness for phone in self.phones) / len(self.phones) if self.phones else None


@dataclass(frozen=True, slots=True)
class Doubt:
    """A stretch in which the transcript and the evidence disagree."""

    start: float
    end: float
    reason: str  # EXTRA_SPEECH, or a word's doubt
    text: str  # the transcript's words; for extra speech, the phones heard


@dataclass(frozen=True, repr=False)
class Alignment:
    words: tuple[AlignedWord, ...]
    doubts: tuple[Doubt, ...]
    duration: float
    time_unit: str = "seconds"

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def phones(self) -> tuple[AlignedPhone, ...]:
        return tuple(phone for word in self.words for phone in word.phones)

    def __repr__(self) -> str:
        return f"<Alignment of {len(self.words)} words, {len(self.doubts)} doubts>"
