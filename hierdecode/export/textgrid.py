"""Praat's TextGrid, in its long text form."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

_SHORTEST_GRID = 0.001  # Praat refuses a grid with no length
_LEAST_TIME = 1e-4


class Interval(NamedTuple):
    start: float
    end: float
    text: str


def textgrid(
    tiers: Mapping[str, Sequence[Interval]], duration: float, notes: Iterable[tuple[float, str]] | None = None
) -> str:
    """Intervals come in order, and those with no length are left out. `notes` make a point tier."""
    from praatio.utilities.textgrid_io import getTextgridAsStr

    extent = {"xmin": 0, "xmax": (duration := round(max(duration, _SHORTEST_GRID), 6))}
    entries: list[tuple[str, str, list[Any]]] = [
        ("IntervalTier", name, list(_tiled(tier, duration))) for name, tier in tiers.items()
    ]
    if notes is not None:
        marks = defaultdict(list)  # a tier has one point at a time
        for time, text in notes:
            marks[_rounded(time)].append(text)
        entries.append(("TextTier", "notes", [(time, "; ".join(texts)) for time, texts in marks.items()]))
    grid = [{"class": kind, "name": name, "entries": rows} | extent for kind, name, rows in entries]
    return getTextgridAsStr(extent | {"tiers": grid}, "long_textgrid", includeBlankSpaces=False)


def _tiled(intervals: Sequence[Interval], duration: float) -> Iterator[Interval]:
    """A tier has no gaps and no overlaps."""
    reached = 0.0
    for start, end, text in intervals:
        start, end = _rounded(max(start, reached)), _rounded(end)
        if end > start:
            if start > reached:
                yield Interval(reached, start, "")
            yield Interval(start, end, text)
            reached = end
    if reached < duration:
        yield Interval(reached, duration, "")


def _rounded(time: float) -> float:
    """A tiny time would be written with an exponent, which some readers refuse."""
    return round(time, 6) if time >= _LEAST_TIME else 0.0
