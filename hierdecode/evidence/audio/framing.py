"""Features of a whole recording, piece by piece, and of a live one, as it comes."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from hierdecode.evidence.audio.features import CONTEXT, STILL_AFTER, STILL_BEFORE, FrontEnd, Voice, still_frames
from hierdecode.evidence.audio.sound import Audio
from hierdecode.evidence.audio.spectra import BANDS, SECONDS_PER_STEP, band_powers

_CUTTING_SECONDS = (40, 15, 35, 0.4)  # the longest piece, the earliest and the latest cut, and a pause
# All in frames.
_HOP = 10
_REMEMBERED = 2000
_WARM_UP = 100  # of speech that is awaited before the first is normalised


def segments(front_end: FrontEnd, blocks: Iterable[Audio]) -> Iterator[tuple[int, np.ndarray]]:
    for first, powers in pieces(band_powers(blocks), SECONDS_PER_STEP, lambda powers: np.cbrt(powers).sum(axis=1)):
        still = still_frames(powers)
        yield first, front_end.features(powers, Voice.measure(powers[~still]), still)


def pieces(
    batches: Iterable[np.ndarray], seconds_per_step: float, sound: Callable[[np.ndarray], np.ndarray]
) -> Iterator[tuple[int, np.ndarray]]:
    """Rows regrouped, each piece with the number of its first. They are cut where there is least `sound`."""
    longest, earliest, latest, pause = (round(seconds / seconds_per_step) for seconds in _CUTTING_SECONDS)
    first, rows = 0, np.zeros(0)
    for batch in batches:
        rows = np.concatenate([rows, batch]) if len(rows) else batch
        while len(rows) > longest:
            smoothed = np.convolve(sound(rows[earliest:latest]), np.hanning(pause), "valid")
            cut = earliest + int(smoothed.argmin()) + pause // 2
            yield first, rows[:cut]
            first, rows = first + cut, rows[cut:]
    if len(rows):
        yield first, rows


class CepstrumStream:
    """Band powers in, features out. Each tenth of a second is normalised by the speech before it and just after it."""

    batch_seconds = _HOP * SECONDS_PER_STEP / 2

    def __init__(self, front_end: FrontEnd):
        self._front_end = front_end
        self._powers = np.zeros((0, BANDS), np.float32)
        self._done = 0  # frames of `_powers` that are kept only as context
        self._speech = np.zeros((0, BANDS), np.float32)

    def feed(self, powers: np.ndarray, last: bool = False) -> np.ndarray:
        self._powers = np.concatenate([self._powers, powers])
        hops = [np.zeros((0, len(self._front_end.pause)), np.float32)]
        while len(self._powers) - self._done >= (1 if last else _HOP + self._look_ahead()):
            hops.append(self._hop())
        return np.concatenate(hops)

    def _look_ahead(self) -> int:
        return STILL_AFTER if len(self._speech) >= _WARM_UP else _WARM_UP

    def _hop(self) -> np.ndarray:
        powers, first = self._powers, self._done
        end = min(first + _HOP, len(powers))
        still = still_frames(powers)
        speech = np.concatenate([self._speech, powers[first:][~still[first:]]])
        window = slice(max(first - CONTEXT, 0), end + CONTEXT)
        features = self._front_end.features(powers[window], Voice.measure(speech), still[window])
        self._speech = speech[: len(self._speech) + np.count_nonzero(~still[first:end])][-_REMEMBERED:]
        self._done = min(end, STILL_BEFORE)
        self._powers = powers[end - self._done :]
        return features[first - window.start : end - window.start]
