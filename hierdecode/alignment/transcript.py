"""Reading a transcript: plain text, subtitles, or a TextGrid with a tier for each speaker."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from hierdecode.alignment.subtitle_files import Subtitles
from hierdecode.evidence.inputs import MATRIX_SUFFIXES, RECORDING_SUFFIXES
from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import read_text, source_name

SUFFIXES = (".lab", ".txt", ".textgrid", ".srt", ".vtt", ".ass", ".ssa")  # beside a recording, the first found counts
_LABELS = r"\d+ +\d+ +\S+\n\d+ +\d+ +\S+$"
_TIER = r"(?is)(?:(.*) - )?(words?|phones?|goodness|doubts|notes)"  # as aligners name theirs
_TIER_SIZE = r'"IntervalTier"[^"]*"(?:[^"]|"")*"(?:\D+[\d.]+(?:[eE][-+]?\d+)?){2}\D+(\d+)'
_TEXT_OR_TIME = r'"(?:[^"]|"")*+"|(?<![^\s=])([-+][\d.]++(?:[eE][-+]?\d+)?|[\d.]++[eE][-+]?\d+)(?!\S)'
_WORD_TIER_MARGIN = 0.5  # seconds


class Turn(NamedTuple):
    """What one speaker says between two times."""

    lines: tuple[str, ...]
    start: float = 0.0
    end: float = math.inf
    speaker: str | None = None


@dataclass(frozen=True)
class Transcript:
    turns: tuple[Turn, ...]  # in the order of their starts
    source: str | None = None
    subtitles: Subtitles | None = None

    @classmethod
    def of(cls, transcript: str | Path) -> "Transcript":
        """From the text itself, or from a file."""
        source = source_name(transcript) if isinstance(transcript, Path) else None
        text = re.sub(r"\r\n?", "\n", _text_of(transcript)).lstrip()
        with located(source):
            if text.startswith('File type = "ooTextFile'):
                return cls(tuple(sorted(_textgrid_turns(text), key=lambda turn: turn.start)), source)
            if subtitles := Subtitles.parse(text):
                return cls((Turn(tuple(subtitles.spoken())),), source, subtitles)
            if re.match(_LABELS, text, re.MULTILINE):
                raise HierdecodeError("the transcript has times in it, as HTK's labels do; give only the words")
            if text.startswith("ooBinaryFile"):
                raise HierdecodeError("this TextGrid is binary; in Praat, save it as a text file")
        return cls((Turn(tuple(filter(str.strip, text.split("\n")))),), source)


def _text_of(transcript: str | Path) -> str:
    if isinstance(transcript, Path):
        if transcript.suffix.lower() in RECORDING_SUFFIXES | MATRIX_SUFFIXES:
            raise HierdecodeError("this is not a transcript; name the recording first, then its transcript", transcript)
        return read_text(transcript)
    if not isinstance(transcript, str):
        raise HierdecodeError(f"{type(transcript).__name__} is not a transcript; give a string, or a file as a Path")
    if len(transcript.split()) == 1 and transcript.lower().endswith(SUFFIXES):
        raise HierdecodeError(f"a string is read as the words themselves; for a file, give Path({transcript!r})")
    return transcript


def _textgrid_turns(text: str) -> Iterator[Turn]:
    for name, intervals in _interval_tiers(text):
        said = [(start, end, label) for start, end, label in intervals if label]
        derived = re.fullmatch(_TIER, name)
        if derived and not derived[2].lower().startswith("word"):
            continue
        if derived and said and all(len(label.split()) == 1 for _, _, label in said):  # an earlier alignment
            words = " ".join(label for _, _, label in said)
            said = [(max(said[0][0] - _WORD_TIER_MARGIN, 0), said[-1][1] + _WORD_TIER_MARGIN, words)]
        yield from (Turn((label,), start, end, (derived and derived[1]) or name) for start, end, label in said)


def _interval_tiers(text: str) -> list[tuple[str, list[tuple[float, float, str]]]]:
    from praatio.utilities.errors import PraatioException
    from praatio.utilities.textgrid_io import parseTextgridStr

    problem = HierdecodeError("the TextGrid is damaged or cut short; save it again from Praat")
    try:
        # praatio wants no empty lines but the header's own, and a line end after the last interval.
        lines = [line for line in re.sub(_TEXT_OR_TIME, _plain_time, text).split("\n") if line.strip()]
        grid: Any = parseTextgridStr("\n".join([*lines[:2], "", *lines[2:], ""]), includeEmptyIntervals=True)
        tiers = [
            (tier["name"], [(float(start), float(end), label) for start, end, label in tier["entries"]])
            for tier in grid["tiers"]
            if tier["class"] == "IntervalTier"
        ]
        declared = sum(map(int, re.findall(_TIER_SIZE, text)))
    except (PraatioException, ValueError, LookupError, OverflowError):
        raise problem from None
    intervals = [interval for _, intervals in tiers for interval in intervals]
    if len(intervals) < declared or not all(start <= end < math.inf for start, end, _ in intervals):
        raise problem
    return tiers


def _plain_time(found: re.Match[str]) -> str:
    """praatio reads no exponent, and drops a sign. Nothing is said before the recording starts."""
    return f"{max(float(found[1]), 0):.9f}" if found[1] else found[0]
