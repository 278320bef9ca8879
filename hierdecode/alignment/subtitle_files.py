"""SRT and WebVTT files as transcripts: their cues' words, and the same file with other times."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

from hierdecode.io.errors import HierdecodeError

TIMING_LINE = r"(?m)^[ \t]*\d+:[\d:.,]+ *--> *\d[\d:.,]*"
_TAG = r"</?(?i:[ibus]|font|[cv]|lang|ruby|rt)(?:[. \t][^<>]*)?>|<\d[\d:.]*>|\{\\[^{}]*\}"
_SHARED_TAG = r"(</?[ibu]>)"  # of both formats


class Cue(NamedTuple):
    start: float
    end: float
    text: str  # with its tags


@dataclass(frozen=True)
class Subtitles:
    format: str  # "srt" or "vtt"
    source: str
    cues: tuple[Cue, ...]

    @classmethod
    def parse(cls, text: str) -> "Subtitles":
        text = re.sub(r"(?m)[ \t]+$", "", text.strip()) + "\n"  # a line of spaces ends a cue too
        if text.startswith("WEBVTT"):
            form, cues = "vtt", [Cue(_seconds(c.start), _seconds(c.end), c.raw_text) for c in _webvtt(text).captions]
        else:
            form, cues = "srt", [Cue(c.start.total_seconds(), c.end.total_seconds(), c.content) for c in _srt(text)]
        # Both libraries pass over a broken cue, or take it for text.
        if len(cues) != (timings := len(re.findall(r"(?m)^[ \t]*\d+:.*->", text))):
            problem = f"only {len(cues)} of its {timings} cues can be read as {form.upper()}"
            raise HierdecodeError(f"{problem}; check their times, and the empty lines between them")
        return cls(form, text, tuple(cues))

    def words(self, cue: Cue) -> str:
        """A cue's text as a viewer sees it."""
        return html.unescape(re.sub(_TAG, "", cue.text))

    def retimed(self, times: Sequence[tuple[float, float]], output_format: str) -> str:
        """In the other format, only italics, bold and underlining are kept."""
        spans = [(timedelta(seconds=round(start, 3)), timedelta(seconds=round(end, 3))) for start, end in times]
        return self._as_srt(spans) if output_format == "srt" else self._as_webvtt(times)

    def _as_srt(self, spans: Sequence[tuple[timedelta, timedelta]]) -> str:
        import srt

        if self.format == "srt":
            cues = _srt(self.source)
        else:
            cues = [srt.Subtitle(None, 0, 0, self._converted(cue, srt_text)) for cue in self.cues]
        for number, (cue, (start, end)) in enumerate(zip(cues, spans, strict=True), 1):
            cue.index, cue.start, cue.end = number if cue.index is None else cue.index, start, end
        return str(srt.compose(cues, reindex=False))

    def _as_webvtt(self, times: Sequence[tuple[float, float]]) -> str:
        import webvtt

        if self.format == "vtt":
            document = _webvtt(self.source)
        else:
            document = webvtt.WebVTT(captions=[webvtt.Caption(text=self._converted(c, vtt_text)) for c in self.cues])
        for caption, cue, (start, end) in zip(document.captions, self.cues, times, strict=True):
            caption.start, caption.end = clock(start, "."), clock(end, ".")
            caption.lines = [_with_inner_times(line, cue, start, end) for line in caption.lines if line]
        return str(document.content)

    def _converted(self, cue: Cue, literal: Any) -> str:
        parts = re.split(_SHARED_TAG, cue.text)
        parts[::2] = (literal(self.words(cue._replace(text=part))) for part in parts[::2])
        return "".join(parts)


def srt_text(text: str) -> str:
    """SRT has no escapes. An invisible word joiner keeps players from seeing tags, entities, style codes or times."""
    return re.sub(r"<|\{|\\|--(?=>)|&(?=#?\w+;)", "\\g<0>\u2060", text)


def vtt_text(text: str) -> str:
    return html.escape(text, quote=False)


def clock(seconds: float, decimal_mark: str) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{decimal_mark}{milliseconds:03}"


def _seconds(stamp: str) -> float:
    return sum(float(part) * 60**power for power, part in enumerate(reversed(stamp.split(":"))))


def _with_inner_times(line: str, cue: Cue, start: float, end: float) -> str:
    """WebVTT can time the parts of a cue. They keep their places in it."""

    def moved(stamp: re.Match[str]) -> str:
        share = (_seconds(stamp[1]) - cue.start) / max(cue.end - cue.start, 0.001)
        return f"<{clock(start + min(max(share, 0), 1) * (end - start), '.')}>"

    return re.sub(r"<((?:\d+:)+\d+\.\d+)>", moved, line)


def _srt(text: str) -> list[Any]:
    import srt

    try:
        return list(srt.parse(text))
    except srt.SRTParseError as error:
        line = text.count("\n", 0, error.expected_start) + 1
        raise HierdecodeError(f"line {line} is not part of an SRT cue; remove it, or mend its times") from None
    except (OverflowError, ValueError):
        raise HierdecodeError("a cue's time is out of range; mend it") from None


def _webvtt(text: str) -> Any:
    import webvtt

    try:
        return webvtt.from_string(text)
    except (webvtt.errors.MalformedFileError, webvtt.errors.MalformedCaptionError) as error:
        raise HierdecodeError(f"not WebVTT ({error}); check its first line and its times") from None
