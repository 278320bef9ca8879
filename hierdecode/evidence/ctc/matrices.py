"""A recogniser's output as a checked matrix of probabilities, from values or from files."""

import json
import math
import zipfile
from collections.abc import Iterator
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from hierdecode.evidence.ctc._frames import to_relative_logs
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import read_text, reading

MAX_VALUES = 200_000_000
_ROUNDING = 0.03  # of float16 and of numbers in text
_TELLING_FRAMES = 50
_READ_ERRORS = (ValueError, SyntaxError, TokenError, NotImplementedError, RuntimeError, zipfile.BadZipFile)
_NOT_ARRAYS = "not a whole NumPy file of numbers; write it with numpy.save or numpy.savez, without pickled objects"
_TOO_LARGE = f"over {MAX_VALUES:,} values in one matrix; split the recording, or stream it"


def as_array(posteriors: Any) -> np.ndarray:
    """From an array, a tensor or lists."""
    if hasattr(posteriors, "detach"):  # a torch tensor: it may track gradients, be on a GPU, or be bfloat16
        posteriors = posteriors.detach().cpu().float()
    try:
        matrix = np.asarray(posteriors)
    except ValueError:
        raise HierdecodeError("the frames differ in length; give a value for each label in each frame") from None
    if matrix.dtype.kind not in "fiu":
        raise HierdecodeError(f"posteriors must be numbers, not {matrix.dtype}; give the recogniser's output")
    return matrix


def as_matrix(posteriors: Any, columns: int | None = None) -> np.ndarray:
    """[frames, labels]. A batch of one loses its batch axis, and a single frame gains an axis."""
    matrix = as_array(posteriors)
    if matrix.ndim == 3 and 1 in matrix.shape[:2]:
        matrix = matrix.squeeze(matrix.shape.index(1))
    matrix = matrix[None] if matrix.ndim == 1 else matrix
    if matrix.ndim != 2:
        remedy = "give one utterance at a time, as frames by labels (in Python, decode_many takes a batch)"
        raise HierdecodeError(f"an array of shape {matrix.shape}; {remedy}")
    if columns not in (None, matrix.shape[1]):
        raise HierdecodeError(f"{columns} labels, but {matrix.shape[1]} columns; give a value for each label")
    if matrix.size > MAX_VALUES:
        raise HierdecodeError(_TOO_LARGE)
    return matrix


def unbatched(batch: Any, lengths: Any = None) -> list[np.ndarray]:
    """The utterances of a padded batch. `lengths`, in frames or as shares, show the batch's axis."""
    padded = as_array(batch)
    if padded.ndim != 3:
        raise HierdecodeError(f"a batch of shape {padded.shape}; give utterances by frames by labels, or use decode")
    if lengths is None:
        if len(padded) > padded.shape[1]:
            raise HierdecodeError(f"a batch of shape {padded.shape} may have time first; give its lengths=")
        return list(padded)
    frames = as_array(lengths)
    if frames.ndim != 1 or len(frames) not in padded.shape[:2]:
        raise HierdecodeError(f"{frames.size} lengths for a batch of shape {padded.shape}; give one for each utterance")
    padded = padded if len(frames) == len(padded) else padded.swapaxes(0, 1)
    if frames.dtype.kind == "f" and frames.max(initial=0) <= 1:  # as SpeechBrain gives them
        frames = (frames * padded.shape[1]).round()
    if not ((frames >= 0) & (frames <= padded.shape[1])).all():
        raise HierdecodeError(f"the lengths must be from 0 to {padded.shape[1]}; give them in frames, not samples")
    return [matrix[: int(length)] for matrix, length in zip(padded, frames, strict=True)]


def probabilities(matrix: np.ndarray, blank: int, first_frame: int = 0) -> np.ndarray:
    """From probabilities, logits, or logs: natural, negated or to base 10. A frame of zeros is padding."""
    with np.errstate(over="ignore"):
        chances = matrix.astype(np.float32, order="C")
    if (scale := _log_scale(chances)) != 1:
        chances *= scale
    if (frame := to_relative_logs(chances, blank, 1 + _ROUNDING)) >= 0:
        problem = "holds NaN or infinite values; check the recogniser's output"
        raise HierdecodeError(problem, place=f"frame {first_frame + frame}")
    np.exp(chances, out=chances)
    chances /= np.einsum("ij->i", chances)[:, None]  # on short rows, several times as fast as `sum`
    return chances


def _log_scale(values: np.ndarray) -> float:
    """What makes natural logs of them, if they are negated or to base 10."""
    rows = values[:_TELLING_FRAMES]
    if rows.size and rows.min() < -_ROUNDING and (rows.max() > _ROUNDING or _sum_to_one(rows)):
        return 1  # logits or natural logs, as nearly all are
    rows = rows[rows.any(axis=1)]
    if not rows.size or rows.shape[1] < 3:
        return 1
    if _are_logs(-rows):
        return -1
    are_natural = not rows.max() <= _ROUNDING or _sum_to_one(rows)
    return math.log(10) if not are_natural and _are_logs(rows * math.log(10)) else 1


def _sum_to_one(logs: np.ndarray) -> bool:
    return bool(abs(np.einsum("ij->i", np.exp(logs)) - 1).max() <= _ROUNDING)


def _are_logs(logs: np.ndarray) -> bool:
    """Of probabilities that sum to 1, or nearly and have a peak."""
    if not logs.max() <= _ROUNDING:
        return False
    chances = np.exp(logs)
    sums, is_peaked = chances.sum(axis=1), chances.max(axis=1) > 0.3
    return bool(np.where(is_peaked, (sums > 0.85) & (sums < 1 + _ROUNDING), abs(sums - 1) < 0.005).all())


def read_matrices(path: Path) -> Iterator[tuple[str | None, np.ndarray | HierdecodeError]]:
    """A .npz file's arrays with their keys, or the one array of a .npy or .json file."""
    if path.suffix.lower() == ".json":
        yield None, _read_json(path)
        return
    try:
        with reading(path):
            stored = np.load(path, mmap_mode="r", allow_pickle=False)
    except HierdecodeError:
        raise
    except _READ_ERRORS:
        raise HierdecodeError(_NOT_ARRAYS, path) from None
    if isinstance(stored, np.ndarray):
        yield None, stored
        return
    with stored:
        for member in stored.zip.infolist():
            yield member.filename.removesuffix(".npy"), _read_member(stored.zip, member, path)


def _read_json(path: Path) -> np.ndarray:
    text = read_text(path)
    try:
        return np.array(json.loads(text), np.float32, ndmin=2)
    except (ValueError, TypeError, OverflowError, RecursionError):
        raise HierdecodeError("not a JSON matrix; give a list of frames, each a list of numbers", path) from None


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: Path) -> np.ndarray | HierdecodeError:
    if member.file_size > 4 * MAX_VALUES:
        return HierdecodeError(_TOO_LARGE)
    try:
        with reading(path), archive.open(member) as stream:
            return np.lib.format.read_array(stream, allow_pickle=False)
    except (*_READ_ERRORS, MemoryError):  # the last if a header claims more than the file holds
        return HierdecodeError(_NOT_ARRAYS)
