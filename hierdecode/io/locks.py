"""One run at a time for each output."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from pathlib import Path

from hierdecode.io.errors import HierdecodeError

_held: ContextVar[frozenset[Path]] = ContextVar("held", default=frozenset())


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
