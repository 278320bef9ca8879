"""Recordings as values, and reading them from files."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import STANDARD_STREAM, reading, source_name, spooled

MIN_RATE, MAX_RATE = 4_000, 384_000
_MAX_CHANNELS = 64
_MAX_AMPLITUDE = 1e10  # its square still fits a float32 spectrum
_OPPOSED = -0.1  # a correlation; unrelated channels stay above it
_RATE_OF_NOTHING = 16_000


@dataclass(frozen=True, eq=False, init=False)
class Audio:
    """Mono float32 samples. Integers are scaled to -1..1, and channels, along either axis, are mixed."""

    samples: np.ndarray
    rate: int

    def __init__(self, samples: ArrayLike, rate: int):
        object.__setattr__(self, "rate", checked_rate(rate))
        object.__setattr__(self, "samples", _mono(np.asarray(samples)))

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate


def checked_rate(rate: float) -> int:
    if not MIN_RATE <= rate <= MAX_RATE:
        raise HierdecodeError(f"the sample rate is {rate}; give one from {MIN_RATE} to {MAX_RATE} Hz")
    return round(rate)


def samples_at(chunk: "Audio | np.ndarray", rate: int) -> np.ndarray:
    """The samples of one chunk of a stream."""
    audio = chunk if isinstance(chunk, Audio) else Audio(chunk, rate)
    if audio.rate != rate:
        raise HierdecodeError(f"a chunk at {audio.rate} Hz came to a stream at {rate} Hz; start a new stream")
    return audio.samples


def _mono(samples: np.ndarray) -> np.ndarray:
    if samples.size == 0:
        return np.zeros(0, np.float32)
    if samples.dtype.kind not in "iuf" or samples.ndim not in (1, 2):
        raise HierdecodeError("audio must be an array of numbers; give one row, or one for each channel")
    if samples.dtype.kind != "f":
        half_range = 2.0 ** (8 * samples.dtype.itemsize - 1)
        samples = samples / half_range - (samples.dtype.kind == "u")
    if not -_MAX_AMPLITUDE <= float(samples.min()) <= float(samples.max()) <= _MAX_AMPLITUDE:
        raise HierdecodeError("the audio holds NaN, infinite or huge samples; export it again")
    samples = samples.astype(np.float32, copy=False)
    if samples.ndim == 1:
        return samples
    if min(samples.shape) > _MAX_CHANNELS:
        raise HierdecodeError(f"an array of shape {samples.shape} is not audio; give at most {_MAX_CHANNELS} channels")
    return _mixed(samples.T if samples.shape[0] < samples.shape[1] else samples)


def _mixed(samples: np.ndarray) -> np.ndarray:
    """The mean of the columns. One that is wired the other way round is turned over, or it would cancel the rest."""
    if samples.shape[1] == 1:
        return samples[:, 0]
    centred = samples - samples.mean(axis=0)
    products = centred.T @ centred
    levels = np.sqrt(products.diagonal())
    signs = np.where(products[levels.argmax()] < _OPPOSED * levels * levels.max(), -1, 1)
    return samples @ (signs * signs[0] / len(signs)).astype(np.float32)


def read_blocks(path: str | PathLike[str]) -> Iterator[Audio]:
    """A recording of any length, a part at a time, at one rate. There is always a block, if only an empty one."""
    from hierdecode.evidence.audio.files.reading import file_blocks

    path, rate = Path(path), None
    with located(source_name(path) if path == STANDARD_STREAM else path), reading(path):
        for samples, own_rate in file_blocks(path):
            with np.errstate(over="ignore", invalid="ignore"):  # Audio refuses such samples
                block = Audio(_mixed(samples), own_rate)
            if (rate := rate or own_rate) != own_rate:
                import soxr

                block = Audio(soxr.resample(block.samples, own_rate, rate), rate)
            yield block
    if rate is None:
        yield Audio([], _RATE_OF_NOTHING)


def read_audio(path: str | PathLike[str]) -> Audio:
    blocks = list(read_blocks(path))
    return Audio(np.concatenate([block.samples for block in blocks]), blocks[0].rate)


def read_piped_audio(path: Path) -> Audio:
    """A pipe can be read only once, and may bring hours, so its samples are kept in a temporary file."""
    blocks = read_blocks(path)
    first = next(blocks)
    with spooled(block.samples.tobytes() for block in chain([first], blocks)) as file:
        return Audio(np.memmap(file, np.float32, "r"), first.rate) if len(first.samples) else first
