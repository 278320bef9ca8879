"""Samples at any rate to mel-band powers, a frame every 10 ms."""

from collections.abc import Iterable, Iterator

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from hierdecode.evidence.audio.sound import Audio
from hierdecode.io.errors import HierdecodeError

RATE = 16_000
STEP = 160
BANDS = 32
SECONDS_PER_STEP = STEP / RATE
WINDOW = 400
OVERHANG = (WINDOW - STEP) // 2  # centres each window on its step
_FFT_SIZE = 512
BIN_HERTZ = np.arange(_FFT_SIZE // 2 + 1) * RATE / _FFT_SIZE
_TAPER = (np.hanning(WINDOW) ** 0.85).astype(np.float32)
_LOWEST_HZ, _HIGHEST_HZ = 50, 7600
_PRE_EMPHASIS = 0.97
_OFFLINE_BATCH_SECONDS = 2.0


def _mel(hertz: np.ndarray | float) -> np.ndarray:
    return np.log1p(np.asarray(hertz) / 700)


def mel_filters(warp: float = 1.0) -> np.ndarray:
    """float32[bins, BANDS], with pre-emphasis. A `warp` above 1 raises the formants, as a shorter throat does."""
    knee = 0.75 * RATE / 2
    warped = np.interp(BIN_HERTZ, [0, knee, RATE / 2], [0, knee * warp, RATE / 2])
    edges, spacing = np.linspace(_mel(_LOWEST_HZ), _mel(_HIGHEST_HZ), BANDS + 2, retstep=True)
    triangles = np.maximum(0, 1 - np.abs(_mel(warped)[:, None] - edges[1:-1]) / spacing)
    emphasis = np.abs(1 - _PRE_EMPHASIS * np.exp(-2j * np.pi * BIN_HERTZ / RATE)) ** 2
    return (triangles * emphasis[:, None]).astype(np.float32)


def frame_powers(windows: np.ndarray, filters: np.ndarray) -> np.ndarray:
    padded = np.zeros((len(windows), _FFT_SIZE), np.float32)
    padded[:, :WINDOW] = (windows - windows.mean(axis=1, keepdims=True)) * _TAPER
    spectrum = np.fft.rfft(padded)
    return (spectrum.real**2 + spectrum.imag**2) @ filters


class SpectrumStream:
    """Works in batches of a fixed size, so that no bit of the result depends on how the samples arrive."""

    def __init__(self, rate: int, batch_seconds: float, warp: float = 1.0):
        self.rate = rate
        self._batch = round(rate * batch_seconds)
        self._resampler = None if rate == RATE else soxr.ResampleStream(rate, RATE, 1)
        self._filters = mel_filters(warp)
        self._waiting = np.zeros(0, np.float32)
        self._resampled = np.zeros(0, np.float32)
        self._started = False

    def feed(self, samples: np.ndarray) -> Iterator[np.ndarray]:
        """The frames of each batch that is now complete."""
        self._waiting = np.concatenate([self._waiting, samples]) if len(self._waiting) else samples
        while len(self._waiting) >= self._batch:
            batch, self._waiting = self._waiting[: self._batch], self._waiting[self._batch :]
            yield self._frames(batch, last=False)
        self._waiting = self._waiting.copy()  # the caller may reuse its buffer

    def finish(self) -> np.ndarray:
        return self._frames(self._waiting, last=True)

    def _frames(self, samples: np.ndarray, last: bool) -> np.ndarray:
        if self._resampler:
            samples = self._resampler.resample_chunk(np.ascontiguousarray(samples), last)
        samples = np.concatenate([self._resampled, samples])
        if len(samples) >= STEP:
            samples = np.pad(samples, (0 if self._started else OVERHANG, OVERHANG if last else 0), "reflect")
            self._started = True
        if len(samples) < WINDOW:
            self._resampled = samples
            return np.zeros((0, BANDS), np.float32)
        windows = sliding_window_view(samples, WINDOW)[::STEP]
        self._resampled = samples[len(windows) * STEP :]
        return frame_powers(windows, self._filters)


def band_powers(blocks: Iterable[Audio], warp: float = 1.0) -> Iterator[np.ndarray]:
    """The frames of a whole recording, about two seconds at a time."""
    stream = None
    for block in blocks:
        stream = stream or SpectrumStream(block.rate, _OFFLINE_BATCH_SECONDS, warp)
        if block.rate != stream.rate:
            raise HierdecodeError(f"the sample rate changes from {stream.rate} to {block.rate} Hz; keep to one")
        yield from stream.feed(block.samples)
    if stream:
        yield stream.finish()
