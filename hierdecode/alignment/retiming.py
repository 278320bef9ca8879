"""New times for subtitles. A cue that was said word for word gets the times of its words.

The others keep their lengths, and move by a shift and a rate that are fitted to the cues that match, or to the speech.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hierdecode.alignment.results import EXTRA_SPEECH, AlignedWord, Alignment
from hierdecode.alignment.speech_fit import FASTEST_RATE, SECONDS_FOR_A_RATE, SLOWEST_RATE, fit_to_speech
from hierdecode.alignment.subtitle_files import Cue, Span
from hierdecode.io.errors import HierdecodeError

SHORTEST_SECONDS = 1.0  # on screen, where the next cue leaves room
_FLASH_SECONDS = 0.3  # too short to read: such a cue overlaps the next
_STRAY_SECONDS = 7.0
_SHORTEST_RUN = 3  # of well-fitting words that place a cue
_CERTAIN_RUN = 6  # and that place it even against the fit
_VERBATIM_SHARE = 0.8
_TOUCH_SECONDS = 0.3
_AGREEMENT_SECONDS = 1.0
_NEARBY_MATCHES = 4  # on each side
_ENOUGH_MATCHES, _ENOUGH_SHARE = 10, 0.25  # either one
_MOST_SLOPES = 500


class _Match(NamedTuple):
    """A cue of which some words were recognised."""

    start: float  # by its first run of good words
    run: int  # its longest
    is_verbatim: bool


def cue_times(alignment: Alignment, cues: Sequence[Cue]) -> list[Span]:
    said = {at: list(words) for at, words in groupby((w for w in alignment.words if w.spoken), lambda word: word.line)}
    timed = groupby((word for word in alignment.words if word.end > word.start), lambda word: word.line)
    recognised = {at: _main_span(list(words), cues[at]) for at, words in timed}
    matches = {at: match for at, words in said.items() if (match := _match(words, cues[at]))}
    old = np.array([cue.start for cue in cues])
    is_enough = len(matches) >= min(_ENOUGH_MATCHES, max(_ENOUGH_SHARE * len(said), 1))
    if is_enough and not alignment.trusted and (fitted := _fit_to_matches(old, matches)):
        rate, shifts = fitted
        extra = [(doubt.start, doubt.end) for doubt in alignment.doubts if doubt.reason == EXTRA_SPEECH]
        own = {
            at: recognised[at]
            for at, match in matches.items()
            if _holds(match, recognised[at], rate * old[at] + shifts[at], extra)
        }
    elif recognised and (alignment.trusted or 2 * len(matches) >= len(said)):  # the old times tell nothing
        rate, shifts, own = 1.0, {}, recognised
    elif line := fit_to_speech([cues[at][:2] for at in said], alignment.speech, alignment.duration):
        rate, shifts, own = line[0], {0: line[1]}, {}
    else:
        raise HierdecodeError("neither the words nor the times of the subtitles fit; check that they belong together")
    shifts = shifts | {at: start - rate * old[at] for at, (start, _) in own.items()}
    starts = rate * old + np.interp(range(len(cues)), sorted(shifts), [shifts[at] for at in sorted(shifts)])
    return _placed(cues, starts.tolist(), own)


def readable(span: Span, next_start: float) -> Span:
    return span[0], max(span[1], min(span[0] + SHORTEST_SECONDS, next_start))


def _main_span(words: Sequence[AlignedWord], cue: Cue) -> Span:
    """A word that was found far from the rest of its cue has strayed into other sound."""
    longest = max(cue.end - cue.start, _STRAY_SECONDS)
    cuts = [at for at in range(1, len(words)) if words[at].start - words[at - 1].end > longest]
    first, last = max(pairwise([0, *cuts, len(words)]), key=lambda run: run[1] - run[0])
    return words[first].start, words[last - 1].end


def _match(words: Sequence[AlignedWord], cue: Cue) -> _Match | None:
    runs = [list(run) for is_good, run in groupby(range(len(words)), lambda at: not words[at].doubt) if is_good]
    if not (long := [run for run in runs if len(run) >= min(_SHORTEST_RUN, len(words))]):
        return None
    first, lengths = long[0][0], [len(word.text) + 1 for word in words]
    start = words[first].start - (cue.end - cue.start) * sum(lengths[:first]) / sum(lengths)
    has_ends = all(word.end > word.start for word in (words[0], words[-1]))
    return _Match(start, max(map(len, runs)), has_ends and sum(map(len, runs)) >= _VERBATIM_SHARE * len(words))


def _fit_to_matches(old: np.ndarray, matches: Mapping[int, _Match]) -> tuple[float, dict[int, float]] | None:
    """One rate, and a shift at each match, which follows cuts in the film. None if the matches disagree."""
    before, after, rate = old[list(matches)], np.array([match.start for match in matches.values()]), 1.0
    if np.ptp(before) >= SECONDS_FOR_A_RATE and len(matches) > 2:
        x, y = (times[:: 1 + len(times) // _MOST_SLOPES] for times in (before, after))
        is_pair = (gaps := x[:, None] - x) > 0
        slopes = (y[:, None] - y)[is_pair] / gaps[is_pair]
        rate = float(np.clip(np.median(slopes), SLOWEST_RATE, FASTEST_RATE)) if len(slopes) else 1.0
    shifts = after - rate * before
    usual = np.median(sliding_window_view(np.pad(shifts, _NEARBY_MATCHES, "symmetric"), 2 * _NEARBY_MATCHES + 1), 1)
    if 3 * np.count_nonzero(abs(shifts - usual) > _AGREEMENT_SECONDS) > len(matches):
        return None
    return rate, dict(zip(matches, usual.tolist(), strict=True))


def _holds(match: _Match, span: Span, fitted_start: float, extra_speech: Sequence[Span]) -> bool:
    """Whether the cue takes the times of its words. Extra speech beside them may be what it leaves out."""
    is_certain = abs(match.start - fitted_start) > 2 * _AGREEMENT_SECONDS and match.run >= _CERTAIN_RUN
    margin = -_TOUCH_SECONDS if is_certain else _TOUCH_SECONDS  # then only speech among its words counts against it
    last = bisect_left(extra_speech, (span[1] + margin,))
    is_clean = not last or extra_speech[last - 1][1] < span[0] - margin
    is_placed = match.run > _SHORTEST_RUN or abs(span[0] - fitted_start) < _AGREEMENT_SECONDS
    return match.is_verbatim and is_clean and is_placed


def _placed(cues: Sequence[Cue], starts: Sequence[float], own: Mapping[int, Span]) -> list[Span]:
    """The other cues stay in order, and out of the way of those that have their own times."""
    fixed, spans, earliest = sorted(own), list[Span](), 0.0
    for at, (cue, start) in enumerate(zip(cues, starts, strict=True)):
        if at in own:
            spans.append(own[at])
            earliest = own[at][1 if at + 1 < len(cues) and cues[at + 1].start >= cue.end else 0]
            continue
        later = fixed[bisect_left(fixed, at) :][:1]
        latest = own[later[0]][0] if later and cue.end <= cues[later[0]].start else np.inf
        length = cue.end - cue.start if cue.end > cue.start else SHORTEST_SECONDS
        start = earliest = max(min(start, latest - min(length, SHORTEST_SECONDS)), min(earliest, latest))
        end = min(start + length, latest)
        spans.append((start, end if end - start >= min(length, _FLASH_SECONDS) else start + SHORTEST_SECONDS))
    nexts = [*(start for start, _ in spans[1:]), 0.0]
    return [readable(span, nexts[at]) if at in own else span for at, span in enumerate(spans)]
