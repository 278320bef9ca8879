"""Recordings as values, and reading them from files."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import reading

if TYPE_CHECKING:
    from soundfile import SoundFile

AUDIO_SUFFIXES = frozenset(
    {".wav", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".aif", ".aiff", ".aifc", ".au", ".caf", ".sph", ".w64"}
)
MIN_RATE, MAX_RATE = 4_000, 384_000
_MAX_CHANNELS = 64
_MAX_AMPLITUDE = 1e10  # its square still fits a float32 spectrum
_BLOCK_SAMPLES = 1 << 19
_CUT_SHORT = "the recording is cut short or damaged; copy or export it again"
# libsndfile reads a short file as far as it goes, and says so only in its log.
_LOGGED_SIZES = re.compile(r"^\s*(?:data|riff|SSND|Data Size)\s*: (\d+) \(should be (\d+)\)", re.MULTILINE)
_LOGGED_OPEN_END = re.compile(r"lacks an end-of-stream bit|ended unexpectedly without an End-Of-Stream", re.IGNORECASE)
_UNKNOWN_SIZE = 0x7F00_0000  # programs that write to a pipe declare this many bytes or more
_UNKNOWN_FRAMES = 1 << 62
_WHOLE_SHARE = 0.99  # encoders miscount their padding
_XING_HEADER = re.compile(rb"\0(?:Xing|Info)\0\0\0")
_MP3_HEAD_BYTES = 1 << 20  # cover art comes before the header


@dataclass(frozen=True, eq=False, init=False)
class Audio:
    """Mono float32 samples. Integers are scaled to -1..1, and channels, along either axis, are averaged."""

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


def _mono(samples: np.ndarray) -> np.ndarray:
    if samples.size == 0:
        return np.zeros(0, np.float32)
    if samples.dtype.kind not in "iuf" or samples.ndim not in (1, 2):
        raise HierdecodeError("audio must be an array of numbers; give one row, or one for each channel")
    if samples.dtype.kind != "f":
        half_range = 2.0 ** (8 * samples.dtype.itemsize - 1)
        samples = samples / half_range - (samples.dtype.kind == "u")
    if not float(np.abs(samples).max()) <= _MAX_AMPLITUDE:
        raise HierdecodeError("the audio holds NaN, infinite or huge samples; export it again")
    samples = samples.astype(np.float32, copy=False)
    if samples.ndim == 1:
        return samples
    if min(samples.shape) > _MAX_CHANNELS:
        raise HierdecodeError(f"an array of shape {samples.shape} is not audio; give at most {_MAX_CHANNELS} channels")
    return samples.mean(axis=0 if samples.shape[0] < samples.shape[1] else 1)


def read_blocks(path: str | PathLike[str]) -> Iterator[Audio]:
    """A recording of any length, a part at a time. There is always a block, if only an empty one."""
    import soundfile

    class OnePass(soundfile.SoundFile):
        def seekable(self) -> bool:
            return False  # or soundfile seeks after every read, which leaves a gap in an MP3

    path = Path(path)
    with located(path), reading(path), path.open("rb") as stream:
        try:
            sound = OnePass(os.dup(stream.fileno()))
        except soundfile.LibsndfileError:
            problem = "not audio that can be read, or cut short; convert it to WAV, FLAC, Ogg or MP3"
            raise HierdecodeError(problem) from None
        with sound:
            try:
                yield from _whole_blocks(sound, _states_length(sound, path))
            except soundfile.LibsndfileError:
                raise HierdecodeError(_CUT_SHORT) from None


def _states_length(sound: "SoundFile", path: Path) -> bool:
    """Whether `sound.frames` comes from the file's header. For an MP3 without a Xing header it is an estimate."""
    if not path.is_file() or sound.frames >= _UNKNOWN_FRAMES:
        return False
    if sound.format != "MP3":
        return True
    with path.open("rb") as stream:
        return bool(_XING_HEADER.search(stream.read(_MP3_HEAD_BYTES)))


def _whole_blocks(sound: "SoundFile", states_length: bool) -> Iterator[Audio]:
    sizes = _LOGGED_SIZES.findall(sound.extra_info)
    if any(int(found) + 1 < int(declared) < _UNKNOWN_SIZE for declared, found in sizes):
        raise HierdecodeError(_CUT_SHORT)
    size, frames = _BLOCK_SAMPLES // sound.channels, 0
    while True:
        block = sound.read(size, "float32", always_2d=True)
        frames += len(block)
        yield Audio(block.mean(axis=1), sound.samplerate)
        if len(block) < size:
            break
    if _LOGGED_OPEN_END.search(sound.extra_info) or (states_length and frames < sound.frames * _WHOLE_SHARE):
        raise HierdecodeError(_CUT_SHORT)


def read_audio(path: str | PathLike[str]) -> Audio:
    blocks = list(read_blocks(path))
    return Audio(np.concatenate([block.samples for block in blocks]), blocks[0].rate)
