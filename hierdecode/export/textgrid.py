"""Praat's TextGrid, in its long text form."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

_SHORTEST_GRID = 0.001  # Praat refuses a grid with no length


class Interval(NamedTuple):
    start: float
    end: float
    text: str


def textgrid(
    tiers: Mapping[str, Sequence[Interval]], duration: float, notes: Iterable[tuple[float, str]] | None = None
) -> str:
    """Intervals come in order, and those with no length are left out. `notes` make a point tier."""
    duration = max(duration, _SHORTEST_GRID)
    items = [
        (
            "IntervalTier",
            name,
            "intervals",
            [_span(*each[:2]) + _field("text", each.text) for each in _tiled(tier, duration)],
        )
        for name, tier in tiers.items()
    ]
    if notes is not None:
        marks = defaultdict(list)  # a tier has one point at a time
        for time, text in notes:
            marks[round(time, 6)].append(text)
        points = [_field("number", time) + _field("mark", "; ".join(marks[time])) for time in sorted(marks)]
        items.append(("TextTier", "notes", "points", points))
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *_span(0, duration), "tiers? <exists> "]
    lines += [*_field("size", len(items)), "item []: "]
    for number, (kind, name, plural, entries) in enumerate(items, 1):
        body = [
            *_field("class", kind),
            *_field("name", name),
            *_span(0, duration),
            *_field(f"{plural}: size", len(entries)),
        ]
        for index, entry in enumerate(entries, 1):
            body += [f"{plural} [{index}]:", *_indented(entry)]
        lines += _indented([f"item [{number}]:", *_indented(body)])
    return "\n".join(lines) + "\n"


def _tiled(intervals: Sequence[Interval], duration: float) -> Iterator[Interval]:
    """A tier has no gaps and no overlaps."""
    reached = 0.0
    for start, end, text in intervals:
        start = max(start, reached)
        if end > start:
            if start > reached:
                yield Interval(reached, start, "")
            yield Interval(start, end, text)
            reached = end
    if reached < duration:
        yield Interval(reached, duration, "")


def _span(start: float, end: float) -> list[str]:
    return _field("xmin", start) + _field("xmax", end)


def _field(name: str, value: str | float) -> list[str]:
    shown = '"' + value.replace('"', '""') + '"' if isinstance(value, str) else f"{value:.6f}".rstrip("0").rstrip(".")
    return [f"{name} = {shown} "]


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" for line in lines]
