"""A request to stop unwinds the command as Ctrl-C does, so that no temporary file is left."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_STOPPING = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Stopped(KeyboardInterrupt):
    def __init__(self, number: int):
        self.status = 128 + number


def heed_signals() -> None:
    _handle(_stop)


@contextmanager
def signals_deferred() -> Iterator[None]:
    received: list[int] = []
    usual = _handle(lambda number, _: received.append(number))
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
    if received:
        raise Stopped(received[0])


def _stop(number: int, frame: Any) -> None:
    raise Stopped(number)


def _handle(handler: Any) -> dict[int, Any]:
    """What is ignored, as under nohup, stays so."""
    return {each: signal.signal(each, handler) for each in _STOPPING if signal.getsignal(each) != signal.SIG_IGN}
