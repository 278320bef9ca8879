"""Which files a run has read. Opening a file registers it, so nothing else needs to know what a loader opens."""

import os
import stat
from collections.abc import Container, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

OWN_INPUT = "the output would replace its own input; give it another name"


class OutputReadError(Exception):
    """Not a HierdecodeError, which a batch would take for one bad item and go on."""


class _Register(NamedTuple):
    files: dict[Hashable, Path]
    outputs: Container[Hashable]


_registers: ContextVar[tuple[_Register, ...]] = ContextVar("registers", default=())


def identity(file: Path | int) -> Hashable:
    """Equal for all names and descriptors of one file. None for a folder, a pipe or a missing file."""
    try:
        status = os.stat(file)  # noqa: PTH116 (takes descriptors)
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def note_read(path: Path, descriptor: int | None = None) -> None:
    if (registers := _registers.get()) and (key := identity(path if descriptor is None else descriptor)):
        for register in registers:
            if key in register.outputs:
                raise OutputReadError(path)
            register.files[key] = path


def was_read(path: Path) -> bool:
    return any(identity(path) in register.files for register in _registers.get())


@contextmanager
def registering(outputs: Container[Hashable] = ()) -> Iterator[dict[Hashable, Path]]:
    """The files that are read inside the block, by identity. Reading one of `outputs` raises OutputReadError."""
    with _using((*_registers.get(), register := _Register({}, outputs))):
        yield register.files


@contextmanager
def unregistered() -> Iterator[None]:
    """For a look at a file that only tells what kind it is."""
    with _using(()):
        yield


@contextmanager
def _using(registers: tuple[_Register, ...]) -> Iterator[None]:
    token = _registers.set(registers)
    try:
        yield
    finally:
        _registers.reset(token)
