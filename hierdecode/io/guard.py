"""Keeps a slip in a command line from destroying an input, an earlier output, or another output of the same run."""

import os
import stat
from collections.abc import Hashable, Iterable, Sequence
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import STANDARD_STREAM, format_suffix, source_name

_STANDARD_INPUT, _STANDARD_OUTPUT = 0, 1


class Target(NamedTuple):
    """What a run writes: a file, or else a folder's files with these suffixes."""

    path: Path
    suffixes: tuple[str, ...] = ()

    def paths(self) -> list[Path]:
        members = self.path.iterdir() if self.suffixes and self.path.is_dir() else ()
        return [self.path, *(member for member in members if format_suffix(member) in self.suffixes)]


def guard_outputs(targets: Sequence[Target], inputs: Iterable[Path]) -> None:
    """Call it before any work. `inputs` is listed only if something could be lost, as folders may be large."""
    for target, other in permutations(targets, 2):
        if not target.suffixes and _collides(target.path, other):
            name = "standard output" if target.path == STANDARD_STREAM else target.path
            raise HierdecodeError("two outputs would be written here; give each its own name", name)
    existing = {key: path for target in targets for path in target.paths() if (key := _key(path, _STANDARD_OUTPUT))}
    earlier = [path for path in existing.values() if path != STANDARD_STREAM]
    for path in inputs if existing else ():
        if _key(path, _STANDARD_INPUT) in existing:
            raise HierdecodeError("the output would replace its own input; give it another name", source_name(path))
        if earlier and path != STANDARD_STREAM and not os.path.exists(path):  # noqa: PTH110 (never raises)
            raise HierdecodeError(f"no such file; check the path ({earlier[0]} is left as it was)", path)


def _key(path: Path, stream: int) -> Hashable:
    """Equal for all names of one file or folder, links too. None if nothing is stored there, as for a pipe."""
    try:
        status = os.fstat(stream) if path == STANDARD_STREAM else path.stat()
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode) else None


def _collides(file: Path, other: Target) -> bool:
    if other.suffixes and format_suffix(file) in other.suffixes and _same(file.resolve().parent, other.path):
        return True
    return _same(file, other.path) and not (other.suffixes and not file.is_file())  # outputs may share a folder


def _same(path: Path, other: Path) -> bool:
    if key := _key(path, _STANDARD_OUTPUT):
        return key == _key(other, _STANDARD_OUTPUT)
    # Some file systems ignore case. A device such as /dev/null takes any number of outputs.
    return not path.exists() and str(path.resolve()).casefold() == str(other.resolve()).casefold()
