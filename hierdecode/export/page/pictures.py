"""Evidence as pictures and sound that can live inside a page."""

import base64
import io
import struct
import zlib
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hierdecode.evidence.audio.sound import Audio, read_blocks

_RATE = 16_000
_STEP, _WINDOW = 160, 256
_ROWS = 64
_DECIBELS = 55
_SHADES = 16
_COLOURS = [(13, 17, 38), (48, 34, 105), (133, 48, 128), (219, 84, 96), (250, 164, 82), (253, 246, 190)]
_MP3_COMPRESSION = 0.9  # about 24 kbit/s; only a variable rate leaves room for the header that undoes the delay
_MOST_LABELS = 44
_FAINTEST = 0.02


def clips(recording: Audio | Path, cuts: Sequence[float]) -> Iterator[Audio]:
    """The sound between each two cuts, read a block at a time."""
    blocks = read_blocks(recording) if isinstance(recording, Path) else iter([recording])
    waiting = next(blocks)
    samples, rate = waiting.samples, waiting.rate
    for first, last in pairwise(round(cut * rate) for cut in cuts):
        while len(samples) < last - first and (block := next(blocks, None)):
            samples = np.concatenate([samples, block.samples])
        yield Audio(samples[: last - first], rate)
        samples = samples[last - first :]


def sound_record(clip: Audio) -> dict[str, Any]:
    """A spectrogram to 8 kHz, and the sound at full volume."""
    import soundfile
    import soxr

    samples = soxr.resample(clip.samples, clip.rate, _RATE)
    if len(samples) < _WINDOW:
        return {}
    samples = 0.9 * samples / max(np.abs(samples).max(), 1e-9)
    sound = io.BytesIO()
    soundfile.write(sound, samples, _RATE, format="MP3", compression_level=_MP3_COMPRESSION, bitrate_mode="VARIABLE")
    emphasised = np.pad(np.diff(samples, prepend=0), (_WINDOW - _STEP) // 2)
    spectra = np.fft.rfft(sliding_window_view(emphasised, _WINDOW)[::_STEP] * np.hanning(_WINDOW))[:, 1:]
    decibels = 10 * np.log10((np.abs(spectra) ** 2).reshape(len(spectra), _ROWS, -1).mean(axis=2) + 1e-12)
    levels = 1 + (decibels - max(np.percentile(decibels, 99.8), -_DECIBELS)) / _DECIBELS
    address = _data_address("audio/mpeg", sound.getvalue())
    return {"view": "spectrogram", "picture": _picture(levels.T[::-1]), "sound": address}


def heat_map(chances: np.ndarray, labels: Sequence[str], blank: int) -> dict[str, Any]:
    """A row for each label that shows at all, the blank last. `peaks` are where each label leads: frame and row."""
    if not len(chances):
        return {}
    highest = chances.max(axis=0)
    strong = [label for label in np.argsort(-highest)[:_MOST_LABELS].tolist() if highest[label] > _FAINTEST]
    rows = [*sorted(set(strong) - {blank}), blank]
    peaks = []
    for row, run in groupby(enumerate(chances[:, rows].argmax(axis=1).tolist()), lambda leader: leader[1]):
        if row < len(rows) - 1:
            peaks.append([list(run)[-1][0], row])
    picture, names = _picture(np.sqrt(chances[:, rows].T)), [labels[label] for label in rows]
    return {"view": "posteriors", "picture": picture, "rows": names, "peaks": peaks, "frames": len(chances)}


def _picture(levels: np.ndarray) -> str:
    """A PNG with four bits a pixel, from values between 0 and 1."""
    height, width = levels.shape
    shades = np.pad((levels.clip(0, 1) * (_SHADES - 1)).round().astype(np.uint8), ((0, 0), (0, width % 2)))
    rows = np.pad(shades[:, ::2] << 4 | shades[:, 1::2], ((0, 0), (1, 0)))  # each starts with its filter: none
    places = np.linspace(0, len(_COLOURS) - 1, _SHADES)
    palette = np.column_stack([np.interp(places, range(len(_COLOURS)), part) for part in zip(*_COLOURS, strict=True)])
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 4, 3, 0, 0, 0),
        b"PLTE" + palette.astype(np.uint8).tobytes(),
        b"IDAT" + zlib.compress(rows.tobytes()),
        b"IEND",
    ]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return _data_address("image/png", b"\x89PNG\r\n\x1a\n" + b"".join(framed))


def _data_address(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
