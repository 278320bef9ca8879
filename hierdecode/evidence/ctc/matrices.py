"""A recogniser's output as a checked matrix of probabilities, from values or from files."""

import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import read_text, reading

MAX_VALUES = 200_000_000
_SUM_TOLERANCE = 0.03  # allows for float16 and rounded text
_READ_ERRORS = (ValueError, SyntaxError, TokenError, NotImplementedError, RuntimeError, zipfile.BadZipFile)
_NOT_ARRAYS = "not a whole NumPy file of numbers; write it with numpy.save or numpy.savez, without pickled objects"
_TOO_LARGE = f"over {MAX_VALUES:,} values in one matrix; split the recording, or stream it"


def as_matrix(posteriors: Any, label_count: int) -> np.ndarray:
    """[frames, labels], from an array, a tensor or lists; a batch of one loses its batch axis."""
    if hasattr(posteriors, "detach"):  # a torch tensor: it may track gradients, be on a GPU, or be bfloat16
        posteriors = posteriors.detach().cpu().float()
    try:
        matrix = np.asarray(posteriors)
    except ValueError:
        raise HierdecodeError("the frames differ in length; give a value for each label in each frame") from None
    if matrix.dtype.kind not in "fiu":
        raise HierdecodeError(f"posteriors must be numbers, not {matrix.dtype}; give the recogniser's output")
    if matrix.ndim == 3 and 1 in matrix.shape[:2]:
        matrix = matrix.squeeze(matrix.shape.index(1))
    if matrix.ndim != 2:
        raise HierdecodeError(f"an array of shape {matrix.shape}; give one utterance at a time, as frames by labels")
    if matrix.shape[1] != label_count:
        remedy = "transpose it" if len(matrix) == label_count else "list each column's label, the blank too"
        frames, columns = matrix.shape
        raise HierdecodeError(f"{label_count} labels, but {columns} columns (and {frames} frames); {remedy}")
    if matrix.size > MAX_VALUES:
        raise HierdecodeError(_TOO_LARGE)
    return matrix


def probabilities(matrix: np.ndarray, blank: int, first_frame: int = 0) -> np.ndarray:
    """From probabilities, their logs, or logits. Each frame is judged alone, so chunks of a stream agree."""
    with np.errstate(over="ignore"):
        values = matrix.astype(np.float32)
    highest = values.max(axis=1, keepdims=True)
    if not np.isfinite(highest).all():
        frame = first_frame + int(np.isfinite(highest).argmin())
        raise HierdecodeError("holds NaN or infinite values; check the recogniser's output", place=f"frame {frame}")
    ones = np.ones(values.shape[1], np.float32)  # a product sums short rows several times as fast as `sum`
    chances = np.exp(values - highest)
    if len(maybe_plain := np.flatnonzero((highest >= 0) & (highest <= 1 + _SUM_TOLERANCE))):
        rows = values[maybe_plain]
        rows[~rows.any(axis=1), blank] = 1  # padding
        plain = (rows.min(axis=1) >= 0) & (np.abs(rows @ ones - 1) < _SUM_TOLERANCE)
        chances[maybe_plain[plain]] = rows[plain]
    chances /= (chances @ ones)[:, None]
    return chances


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
