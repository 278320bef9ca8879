"""What aligning gives back."""

from dataclasses import dataclass

from hierdecode.alignment.subtitle_files import Span, Subtitles

EXTRA_SPEECH, NOT_SPOKEN, POOR_FIT, UNSAYABLE = "extra speech", "not spoken", "poor fit", "no pronunciation"


@dataclass(frozen=True, slots=True)
class AlignedPhone:
    """A letter, if the evidence is letters. One that left no trace in the evidence has no length."""

    text: str
    start: float
    end: float
    goodness: float  # 1 if nothing fits the evidence better, falling to 0
    states: tuple[tuple[int, float], ...]  # each column of the tier 1 model that it passes through, and from when
    stress: int | None = None  # as the lexicon has it: 0 none, 1 primary, 2 secondary
    rival: str | None = None  # the unit that fits its steps better, if one does; "" for a pause or a blank


@dataclass(frozen=True, slots=True)
class AlignedWord:
    """What stands between two spaces of the transcript. Bare punctuation and unspoken words have no length."""

    text: str  # as written
    start: float
    end: float
    spoken: tuple[str, ...]  # "$5" is ("five", "dollars"); a noise mark or a speaker's label has none
    phones: tuple[AlignedPhone, ...]
    guessed: bool  # its pronunciation is not from the lexicon
    doubt: str | None  # NOT_SPOKEN, POOR_FIT or UNSAYABLE
    goodness: float | None = None  # 1 if no other words fit better, and below 0.5 for a poor fit; None without phones
    line: int = 0  # the transcript's line, cue or interval, counted from 0
    speaker: str | None = None  # the name of its tier in a TextGrid


@dataclass(frozen=True, slots=True)
class Doubt:
    """A mismatch: a stretch in which the transcript and the evidence disagree."""

    start: float
    end: float
    reason: str  # EXTRA_SPEECH, or a word's doubt
    text: str  # the transcript's words; for extra speech, the phones heard
    speaker: str | None = None


@dataclass(frozen=True, repr=False)
class Alignment:
    words: tuple[AlignedWord, ...]
    doubts: tuple[Doubt, ...]
    duration: float
    time_unit: str = "seconds"
    id: str | None = None
    subtitles: Subtitles | None = None  # the transcript, if it was subtitles
    speech: tuple[Span, ...] = ()  # where the recogniser heard words, whatever the transcript says
    trusted: bool = False

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def phones(self) -> tuple[AlignedPhone, ...]:
        return tuple(phone for word in self.words for phone in word.phones)

    @property
    def speakers(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(word.speaker for word in self.words if word.speaker is not None))

    def __repr__(self) -> str:
        return f"<Alignment of {len(self.words)} words, {len(self.doubts)} mismatches>"
