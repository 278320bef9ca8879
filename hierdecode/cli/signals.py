"""A request to stop unwinds the command as Ctrl-C does, so that no temporary file is left."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_STOPPING = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_RESENDING_SECONDS = 0.05


class Stopped(KeyboardInterrupt):
    def __init__(self, number: int):
        self.status = 128 + number


def heed_signals() -> None:
    _handle(_stop)
    sys.unraisablehook = _stop_later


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


def _stop_later(unraisable: Any) -> None:
    """Python ignores an exception in a finaliser or a callback, so a signal that lands in one is sent again."""
    if isinstance(stopped := unraisable.exc_value, Stopped):
        from threading import Timer

        Timer(_RESENDING_SECONDS, os.kill, (os.getpid(), stopped.status - 128)).start()
    else:
        sys.__unraisablehook__(unraisable)


def _handle(handler: Any) -> dict[int, Any]:
    """What is ignored, as under nohup, stays so."""
    return {each: signal.signal(each, handler) for each in _STOPPING if signal.getsignal(each) != signal.SIG_IGN}
