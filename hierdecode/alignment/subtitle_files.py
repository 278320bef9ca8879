"""SRT, WebVTT, ASS and SSA files: their cues, the same file with other times or words, and new files.

pysubs2 reads and writes the cues. It would drop numbers, settings and notes, so a retimed file is edited in place.
"""

import html
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from hierdecode.io.errors import HierdecodeError

_SUBSTATION = ("ass", "ssa")
_OPENINGS = {
    "vtt": r"\AWEBVTT",
    "ssa": r"(?im)^(?:ScriptType: *v4\.00 *$|\[V4 Styles\]|Dialogue: *Marked=)",
    "ass": r"(?im)\A\[Script Info\]|^Dialogue: *\d+,\d:\d\d:",
    "srt": r"(?m)^[ \t]*\d{1,9}:[\d:.,]+ *--> *\d",
}
_UNREAD = {
    "TTML": r"<tt[\s>:]",
    "SAMI": r"(?i)<sami>",
    "YouTube's XML": r"<(?:transcript|timedtext)[\s>]",
    "MicroDVD": r"\A\{\d+\}\{\d*\}",
    "MPL2": r"\A\[\d+\]\[\d*\]",
    "SBV or SubViewer": r"(?m)^\d{1,2}:\d\d:\d\d\.\d+,\d{1,2}:\d\d:\d\d\.\d+$",
    "LRC": r"(?m)^\[\d\d:\d\d\.\d\d\]\S",
    "Scenarist": r"\AScenarist_SCC",
}
_OPENING_CHARACTERS = 5000
_STAMP = r"(?:\d{1,2}:){1,2}\d{1,2}[.,]\d{1,3}(?!\d)"
_ARROW_TIMES = rf"(?m)^([ \t]*)({_STAMP})( *--> *)({_STAMP})"
_DIALOGUE_TIMES = rf"(?m)^([ \t]*Dialogue:[^,\n]*, *)({_STAMP})( *, *)({_STAMP})"
_INNER_TIME = rf"<({_STAMP})>"
_TAG = r"</?(?i:[ibus]|font|[cv]|lang|ruby|rt)(?:[. \t][^<>]*)?>|\{\\[^{}]*\}"
_SHARED_TAG = r"(</?[ibu]>)"  # of all formats

MARKUP = rf"{_TAG}|{_INNER_TIME}|\{{[^{{}}]*\}}|\\h|(?<=&)#?\w+;"  # in any format; an entity counts as a sign

Span = tuple[float, float]


class Cue(NamedTuple):
    start: float
    end: float
    text: str  # with HTML's tags and entities, whatever the format

    @classmethod
    def plain(cls, start: float, end: float, text: str) -> "Cue":
        return cls(start, end, _escaped(text))


@dataclass(frozen=True)
class Subtitles:
    format: str
    source: str
    cues: tuple[Cue, ...]  # in the order in which they are shown
    places: tuple[int, ...]  # of each in the file

    @classmethod
    def parse(cls, text: str) -> "Subtitles | None":
        """None if the text is not subtitles."""
        opening = text[:_OPENING_CHARACTERS]
        if not (form := next((form for form, sign in _OPENINGS.items() if re.search(sign, opening)), None)):
            if name := next((name for name, sign in _UNREAD.items() if re.search(sign, opening)), None):
                raise HierdecodeError(f"{name} subtitles cannot be read; convert them to SRT, WebVTT or ASS")
            return None
        _check_times(text, form)
        cues = list(_substation_cues(text) if form in _SUBSTATION else _arrow_cues(text, form))
        if len(cues) != (timed := len(re.findall(_times_pattern(form), text))):
            raise HierdecodeError(f"its {timed} cues are read as {len(cues)} of {form.upper()}; check their times")
        places = sorted(range(len(cues)), key=lambda at: cues[at].start if form in _SUBSTATION else 0)
        return cls(form, text, tuple(cues[at] for at in places), tuple(places))

    def spoken(self) -> Iterator[str]:
        """What is said during each cue. Captions that scroll, as YouTube's do, repeat the line before."""
        scrolls, shown = bool(re.search(_INNER_TIME, self.source)), list[str]()
        for cue in self.cues:
            lines = [line for line in map(str.strip, _without_tags(cue.text).split("\n")) if line]
            yield "\n".join(lines[scrolls and lines[:1] == shown[-1:] :])
            shown = lines

    def retimed(self, times: Sequence[Span], output_format: str) -> str:
        """In another format, only italics, bold and underlining are kept."""
        if output_format != self.format:
            return composed((Cue(*span, cue.text) for cue, span in zip(self.cues, times, strict=True)), output_format)
        head, *parts = re.split(_times_pattern(self.format), self.source)
        for place, cue, span in zip(self.places, self.cues, times, strict=True):
            before, _, between, _, after = parts[(own := slice(5 * place, 5 * place + 5))]
            start, end = (_clock(time, self.format) for time in span)
            parts[own] = before, start, between, end, _with_inner_times(after, cue, span)
        return "".join([head, *parts])

    def reworded(self, reword: Callable[[list[str], list[Span]], list[str]]) -> str:
        """`reword` takes the lines of all cues, with their markup, and their times. It gives as many lines back."""
        scrolls, spans = bool(re.search(_INNER_TIME, self.source)), list(self._line_spans())
        fresh: list[tuple[tuple[int, int], Span]] = []
        repeats: dict[tuple[int, int], int] = {}  # the fresh line that each scrolled one shows again
        for place, cue in zip(self.places, self.cues, strict=True):
            for number, span in enumerate(spans[place]):
                if scrolls and fresh and not number and self._shown(span) == self._shown(fresh[-1][0]):
                    repeats[span] = len(fresh) - 1
                else:
                    fresh.append((span, (cue.start, cue.end)))
        lines = reword([self.source[slice(*span)] for span, _ in fresh], [times for _, times in fresh])
        edits = {span: line for (span, _), line in zip(fresh, lines, strict=True)}
        edits |= {span: re.sub(f"{_TAG}|{_INNER_TIME}", "", lines[at]) for span, at in repeats.items()}
        parts, done = list[str](), 0
        for (start, stop), line in sorted(edits.items()):
            parts += self.source[done:start], line
            done = stop
        return "".join([*parts, self.source[done:]])

    def _shown(self, span: tuple[int, int]) -> str:
        return re.sub(f"{_TAG}|{_INNER_TIME}", "", self.source[slice(*span)]).strip()

    def _line_spans(self) -> Iterator[list[tuple[int, int]]]:
        """Where the lines of each cue are in the source, in the file's order. Drawings and empty lines are left out."""
        timed = list(re.finditer(_times_pattern(self.format), self.source))
        if self.format in _SUBSTATION:
            body, line = (
                rf"(?:[^,\n]*,){{{_unused_fields(self.source) + 1}}}((?!.*\\p[1-9]).*)",
                r"(?:[^\\]|\\(?![Nn]))+|\\[Nn]",
            )
        else:  # a cue ends before the number or name of the next, and in WebVTT at an empty line
            body, line = r".*((?:\n.+)*)" if self.format == "vtt" else r".*((?:\n(?![ \t]*\d+[ \t]*\n\Z).*)*)", ".+"
        for times, stop in zip(timed, [*(each.start() for each in timed[1:]), None], strict=False):
            text = re.compile(body).match(
                self.source if stop else f"{self.source}\n", times.end(), stop or len(self.source) + 1
            )
            found = re.compile(line).finditer(self.source, *text.span(1)) if text else ()
            yield [each.span() for each in found if each[0] not in (r"\N", r"\n") and self._shown(each.span())]


def composed(cues: Iterable[Cue], output_format: str) -> str:
    import pysubs2

    document = pysubs2.SSAFile()
    for start, end, text in cues:
        parts = re.split(_SHARED_TAG, text)
        parts[::2] = (_literal(_without_tags(part), output_format) for part in parts[::2])
        if output_format in _SUBSTATION:
            parts[1::2] = (f"{{\\{tag[-2]}{int('/' not in tag)}}}" for tag in parts[1::2])
        lines = filter(str.strip, "".join(parts).split("\n"))
        document.append(pysubs2.SSAEvent(round(1000 * start), round(1000 * end), r"\N".join(lines)))
    text = str(document.to_string(output_format, keep_ssa_tags=True, header_notice=""))
    return re.sub(r"(?m)^\d+\n(?=.*-->)", "", text) if output_format == "vtt" else text  # which needs no numbers


def _literal(text: str, form: str) -> str:
    """Where a format has no escapes, an invisible word joiner keeps players from seeing tags, codes or times."""
    if form == "srt":
        return re.sub(r"<|\{|\\|--(?=>)|&(?=#?\w+;)", "\\g<0>\u2060", text)
    if form == "vtt":
        return re.sub(r"\\(?=[hnN])", "&#92;", html.escape(text, quote=False))  # pysubs2 would read ASS's spaces
    return re.sub(r"[{}]", r"\\\g<0>", text.replace("\\", "\\\u2060"))


def _escaped(text: str) -> str:
    return html.escape(text).replace("{", "&#123;")


def _without_tags(text: str) -> str:
    return html.unescape(re.sub(r"&(?=#\w{9})", "&amp;", re.sub(_TAG, "", text)))  # no character has so long a number


def _times_pattern(form: str) -> str:
    return _DIALOGUE_TIMES if form in _SUBSTATION else _ARROW_TIMES


def _check_times(text: str, form: str) -> None:
    """pysubs2 would take a broken cue for text."""
    for number, line in enumerate(text.split("\n"), 1):
        is_cue = re.match(r"\s*Dialogue:" if form in _SUBSTATION else r"\s*\d+:.*->", line)
        if is_cue and not re.match(_times_pattern(form), line):
            raise HierdecodeError(f"these are not the times of a cue in {form.upper()}; mend them", place=number)


def _arrow_cues(text: str, form: str) -> Iterator[Cue]:
    text = re.sub(r"(?m)^[ \t]+$", "", re.sub(_INNER_TIME, "", text))
    if form == "vtt":
        text = re.sub(r"(?m)^\n(?:(?:NOTE|STYLE|REGION)\b(?:(?!.*-->).*\S.*\n)*|(?!.*-->).+\n(?=.*-->))", "\n", text)
    # pysubs2 takes a number at the end of a cue for that of the next, so each needs one.
    text = re.sub(r"(?m)^(?:[ \t]*\d+[ \t]*\n)?([ \t]*\d+:.*-->)", r"\n0\n\1", text) + "\n\n0\n"
    for event in _events(text, form):
        yield Cue(event.start / 1000, event.end / 1000, event.text.replace(r"\N", "\n"))


def _substation_cues(text: str) -> Iterator[Cue]:
    from pysubs2.formats.substation import parse_tags

    # pysubs2 assumes the usual ten fields, whatever the file says.
    rows = re.findall(rf"{_DIALOGUE_TIMES} *,(?:[^,\n]*,){{{_unused_fields(text)}}}(.*)", text)
    for event in _events("".join(f"Dialogue: 0,{row[1]},{row[3]},,,0,0,0,,{row[4]}\n" for row in rows), "ass"):
        parts = []
        for part, style in parse_tags(event.text):
            part = "" if style.drawing else _escaped(re.sub(r"\\[nh]", " ", part).replace(r"\N", "\n"))
            for tag, is_set in (("i", style.italic), ("b", style.bold), ("u", style.underline)):
                part = f"<{tag}>{part}</{tag}>" if is_set and part else part
            parts.append(part)
        yield Cue(event.start / 1000, event.end / 1000, "".join(parts))


def _unused_fields(text: str) -> int:
    """Between the times of a line of ASS and its text."""
    declared = re.search(r"(?im)^Format:[^,\n]*, *Start *, *End *,(.*)", text)
    return declared[1].count(",") if declared else 6


def _events(text: str, form: str) -> list[Any]:
    import pysubs2

    try:
        return list(pysubs2.SSAFile.from_string(text, form, keep_html_tags=True))
    except ValueError:
        raise HierdecodeError(f"cannot be read as {form.upper()}; check the times of its cues") from None


def _clock(seconds: float, form: str) -> str:
    from pysubs2.formats import get_format_class

    writer: Any = get_format_class(form)
    return str(writer.ms_to_timestamp(round(1000 * seconds)))


def _with_inner_times(text: str, cue: Cue, span: Span) -> str:
    """WebVTT can time the parts of a cue. They keep their places in it."""

    def moved(stamp: re.Match[str]) -> str:
        parts = reversed(stamp[1].replace(",", ".").split(":"))
        time = sum(float(part) * 60**power for power, part in enumerate(parts))
        share = min(max((time - cue.start) / max(cue.end - cue.start, 0.001), 0), 1)
        return f"<{_clock(span[0] + share * (span[1] - span[0]), 'vtt')}>"

    return re.sub(_INNER_TIME, moved, text)
