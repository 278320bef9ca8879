"""A request to stop unwinds the command as Ctrl-C does, so that no temporary file is left."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Timer
from typing import Any

_STOPPING = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_RESENDING_SECONDS = 0.05


class Stopped(KeyboardInterrupt):
    def __init__(self, number: int):
        self.number, self.status, self.is_heeded = number, 128 + number, False

    def __del__(self) -> None:
        """Finalisers and the imports of compiled modules swallow exceptions, so an unheeded signal is sent again."""
        if not (self.is_heeded or sys.is_finalizing()):
            timer = Timer(_RESENDING_SECONDS, os.kill, (os.getpid(), self.number))
            timer.daemon = True
            timer.start()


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
