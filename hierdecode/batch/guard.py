"""Keeps a slip in a command line from destroying an input, a file of another kind, or another run's output."""

import os
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from hierdecode.batch.file_kinds import file_kind
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import STANDARD_STREAM, format_suffix, is_stream, resume_files, source_name
from hierdecode.io.reads import OWN_INPUT, OutputReadError, identity, note_read, registering

_STANDARD_INPUT, _STANDARD_OUTPUT = 0, 1

_held: ContextVar[frozenset[Path]] = ContextVar("held", default=frozenset())


class Target(NamedTuple):
    """What a run writes: a file of one of these kinds, or else a folder's files with these suffixes."""

    path: Path
    kinds: Collection[str]
    suffixes: tuple[str, ...] = ()
    grows: bool = False  # it holds all of its earlier self, so it may be an input too

    def files(self) -> list[Path]:
        if self.path.is_dir():
            return [member for member in self.path.iterdir() if format_suffix(member) in self.suffixes]
        return [self.path] if is_stream(self.path) else [self.path, *resume_files(self.path)]


@contextmanager
def guarded(targets: Sequence[Target], inputs: Iterable[Path]) -> Iterator[None]:
    """Wrap the whole run. `inputs` are checked before any work; any other file is checked when it is opened."""
    for target, other in permutations(targets, 2):
        if not target.suffixes and _collides(target.path, other):
            name = "standard output" if target.path == STANDARD_STREAM else target.path
            raise HierdecodeError("two outputs would be written here; give each its own name", name)
    replaced = [target for target in targets if not is_stream(target.path)]
    outputs = {_identity(file) for target in targets if not target.grows for file in target.files()}
    try:
        with registering(outputs), ExitStack() as locks:
            for path in inputs:
                note_read(path, _STANDARD_INPUT if path == STANDARD_STREAM else None)
                _check_found(path, replaced)
            for target in replaced:
                _check_kind(target)
                if target.suffixes or not target.path.is_dir():  # runs may share a folder of subtitles
                    locks.enter_context(locked(target.path))
            yield
    except OutputReadError as error:
        raise HierdecodeError(OWN_INPUT, source_name(error.args[0])) from None


def _check_found(path: Path, targets: Sequence[Target]) -> None:
    """A batch goes on without a missing input, so it would replace a whole result by part of one."""
    if path != STANDARD_STREAM and not os.path.exists(path):  # noqa: PTH110 (never raises)
        for target in targets:
            if target.path.exists():
                raise HierdecodeError(f"no such file; check the path ({target.path} is left as it was)", path)


def _check_kind(target: Target) -> None:
    if (kind := file_kind(target.path)) and kind not in target.kinds:
        problem = f"is not an earlier output, so it is left as it was (its kind: {kind})"
        raise HierdecodeError(f"{problem}; name another output, or delete this file first", target.path)


def _identity(output: Path) -> Hashable:
    return identity(_STANDARD_OUTPUT if output == STANDARD_STREAM else output)


def _collides(file: Path, other: Target) -> bool:
    if other.suffixes and format_suffix(file) in other.suffixes and file.resolve().parent == other.path.resolve():
        return True
    return _same(file, other.path) and not (other.suffixes and not file.is_file())  # outputs may share a folder


def _same(path: Path, other: Path) -> bool:
    if key := _identity(path):
        return key == _identity(other)
    # Some file systems ignore case. A device such as /dev/null takes any number of outputs.
    return (path.is_dir() or not path.exists()) and str(path.resolve()).casefold() == str(other.resolve()).casefold()


@contextmanager
def locked(output: Path) -> Iterator[None]:
    """A second run is refused at once. The run that holds the lock may take it again."""
    import portalocker
    import xxhash

    real = output.resolve()
    with ExitStack() as stack:
        if real not in _held.get():
            file = real.parent / f".hierdecode-{xxhash.xxh3_64_hexdigest(bytes(Path(real.name)))}.lock"
            try:
                stack.enter_context(portalocker.TemporaryFileLock(file, timeout=0))
            except portalocker.AlreadyLocked:
                raise HierdecodeError(
                    "another run is writing this; wait for it, or name another output", output
                ) from None
            except (OSError, portalocker.LockException):
                pass  # the file system has no locks, or the write will fail too and say why
            stack.callback(_held.reset, _held.set(_held.get() | {real}))
        yield
