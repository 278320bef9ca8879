"""Model files (.hdm): named arrays behind a JSON header, versioned and checksummed.

Layout: magic, an XXH3 checksum of all that follows it, the header's length, the header, then each array at a
multiple of 64 bytes. Numbers are little-endian.
"""

import json
import math
import mmap
import re
import struct
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from io import SEEK_END, BufferedReader
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import format_suffix, reading, write_bytes
from hierdecode.io.reads import unregistered

_MAGIC = b"HIERDEC\0"
_PREFIX = struct.Struct("<8sQQ")
_KIND, _KIND_BYTES = re.compile(rb'\{"kind": "([ !#-~]+)"'), 200  # it opens the header
_CHECKED_FROM = 16
_ALIGNMENT = 64
_DAMAGED = "the file is damaged or cut short; copy or build it again"


@dataclass(frozen=True)
class StoredFormat:
    kind: str  # in words, for messages: "language model"
    version: int


@dataclass(frozen=True)
class Stored:
    arrays: Mapping[str, np.ndarray]
    metadata: Mapping[str, Any]
    version: int


# Its arrays are whole model files, each named by its kind. Whatever opens one of those opens the bundle too.
BUNDLE = StoredFormat("language bundle", 1)


def save(path: Path, form: StoredFormat, arrays: Mapping[str, np.ndarray], metadata: Mapping[str, Any]) -> None:
    if format_suffix(path) != path.suffix.lower():
        raise HierdecodeError(f"a {form.kind} cannot be compressed; end its name in .hdm", path)
    stored = {name: np.ascontiguousarray(array, array.dtype.newbyteorder("<")) for name, array in arrays.items()}
    layout = [[name, array.dtype.str, array.shape] for name, array in stored.items()]
    header = json.dumps({"kind": form.kind, "version": form.version, "arrays": layout, "metadata": metadata}).encode()
    parts: list[Any] = [struct.pack("<Q", len(header)), header]
    position = _PREFIX.size + len(header)
    for array in stored.values():
        padding = -position % _ALIGNMENT
        parts += [bytes(padding), array.reshape(-1).view(np.uint8)]
        position += padding + array.nbytes
    checksum = xxhash.xxh3_64()
    for part in parts:
        checksum.update(part)
    with write_bytes(path) as stream:
        for part in [_MAGIC, struct.pack("<Q", checksum.intdigest()), *parts]:
            stream.write(part)


def save_bundle(path: Path, savers: Iterable[Callable[[Path], None]]) -> None:
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="hierdecode-") as folder, unregistered():
        part, parts = Path(folder, "part.hdm"), {}
        for save_part in savers:
            save_part(part)
            parts[str(stored_kind(part))] = np.fromfile(part, np.uint8)
    save(path, BUNDLE, parts, {})


def bundled_kinds(path: Path) -> list[str]:
    with reading(path):
        is_bundle = path.stat() and stored_kind(path) == BUNDLE.kind
    if not is_bundle:
        raise HierdecodeError("not the models of a language; name a file from `hierdecode train language`", path)
    with _reporting_damage(path), path.open("rb") as stream:
        return list(_parts(stream))


def is_stored(path: Path) -> bool:
    """Whether the file is one of ours, of any kind."""
    if not path.is_file():
        return False
    with reading(path), path.open("rb") as stream:
        return stream.read(len(_MAGIC)) == _MAGIC


def stored_kind(path: Path) -> str | None:
    """What one of our files holds; None for any other file."""
    if not is_stored(path):
        return None
    with reading(path), path.open("rb") as stream:
        kind = _KIND.match(stream.read(_KIND_BYTES), _PREFIX.size)
    if not kind:
        raise HierdecodeError(_DAMAGED, path)
    return kind[1].decode()


@contextmanager
def load(path: Path, form: StoredFormat, mapped: bool = False) -> Iterator[Stored]:
    """Build and validate the model inside the block: what fails there is reported as damage.

    Only our own working files may be `mapped`: copying over a mapped file kills the process.
    """
    with _reporting_damage(path):
        data, header, position = _open(path, form.kind, mapped)
        if header["kind"] != form.kind:
            raise HierdecodeError(f"holds a model of kind '{header['kind']}'; name one of kind '{form.kind}'")
        _check_version(header, form)
        arrays = {}
        for name, dtype, shape in header["arrays"]:
            position += -position % _ALIGNMENT
            arrays[name] = np.frombuffer(data, np.dtype(dtype), math.prod(shape), position).reshape(shape)
            position += arrays[name].nbytes
        yield Stored(arrays, header["metadata"], header["version"])


def _check_version(header: Mapping[str, Any], form: StoredFormat) -> None:
    if header["version"] > form.version:
        problem = f"{form.kind} format version {header['version']} is newer than this release's {form.version}"
        raise HierdecodeError(f"{problem}; upgrade hierdecode")


def _parts(stream: BufferedReader) -> dict[str, tuple[int, int]]:
    """Where each part of a bundle begins, and its size. Each has its own checksum, so no other need be read."""
    stream.seek(0)
    header_bytes = _PREFIX.unpack(stream.read(_PREFIX.size))[2]
    header, position, parts = json.loads(stream.read(min(header_bytes, 1 << 20))), _PREFIX.size + header_bytes, {}
    _check_version(header, BUNDLE)
    for kind, _, (size,) in header["arrays"]:
        position += -position % _ALIGNMENT
        parts[kind], position = (position, size), position + size
    if position != stream.seek(0, SEEK_END):
        raise HierdecodeError(_DAMAGED)
    return parts


def _open(path: Path, kind: str, mapped: bool) -> tuple[memoryview, dict[str, Any], int]:
    with reading(path), path.open("rb") as stream:
        if (opening := stream.read(_KIND_BYTES))[: len(_MAGIC)] != _MAGIC:
            raise HierdecodeError("not a hierdecode model file; name a .hdm file")
        span: tuple[int, int] | None = (0, stream.seek(0, SEEK_END))
        if (found := _KIND.match(opening, _PREFIX.size)) and found[1].decode() == BUNDLE.kind:
            span = _parts(stream).get(kind)
        if span is None:
            raise HierdecodeError(f"this language has no {kind}; add one with `hierdecode train language`")
        if mapped:
            data = memoryview(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ))
        else:
            data = _aligned_copy(stream, *span)
    _, checksum, header_bytes = _PREFIX.unpack_from(data)
    if xxhash.xxh3_64_intdigest(data[_CHECKED_FROM:]) != checksum:
        raise HierdecodeError(_DAMAGED)
    end = _PREFIX.size + header_bytes
    return data, json.loads(bytes(data[_PREFIX.size : end])), end


def _aligned_copy(stream: BufferedReader, first: int, size: int) -> memoryview:
    room = np.empty(size + _ALIGNMENT, np.uint8)  # NumPy asks for huge pages, which fill quickly
    data = room[-room.ctypes.data % _ALIGNMENT :][:size].data
    stream.seek(first)
    return data[: stream.readinto(data)].toreadonly()


@contextmanager
def _reporting_damage(path: Path) -> Iterator[None]:
    with located(path):
        try:
            yield
        except HierdecodeError:
            raise
        except (ValueError, LookupError, TypeError, OverflowError, RecursionError, struct.error):
            raise HierdecodeError(_DAMAGED) from None


def opened(kind: Any, model: Any) -> Any:
    """A model that was given as a value, or by a name that `kind.load` takes."""
    return kind.load(model) if isinstance(model, str | Path) else model


def shipped_model(name: str) -> Path:
    return _folder("models") / f"{name}.hdm"


def shipped_lexicon() -> Path:
    return _folder("lexicons") / "cmudict.hdm"


def _folder(name: str) -> Path:
    return Path(import_module(f"hierdecode.{name}").__path__[0])
