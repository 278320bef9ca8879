"""`hierdecode decode --raw`: follows samples as they arrive, and prints each utterance when a pause ends it."""

import shutil
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
import numpy as np

from hierdecode.cli.decode_task import DecodeTask
from hierdecode.cli.output import Output, open_output
from hierdecode.decoding.streaming import Partial, Stream
from hierdecode.io.files import read_blocks, source_name

_BLOCK_BYTES = 1 << 15  # a second or so, which bounds the wait after Ctrl-C
_CLEAR_LINE = "\r\x1b[K"


def follow(task: DecodeTask, source: Path, rate: int, output: Path) -> None:
    stream = task.decoder.stream(
        rate, boost={" ".join(words): weight for words, weight in task.boosts}, lattice=task.needs_lattice
    )
    name, odd_byte = Path(source_name(source)).stem, b""
    with open_output(output, task.output_format, several=False) as results:
        try:
            for block in _short_blocks(source):
                data = odd_byte + block
                odd_byte = data[len(data) // 2 * 2 :]
                with _ctrl_c_deferred():
                    stream.feed(np.frombuffer(data, "<i2", len(data) // 2))
                    _deliver(stream, task, name, results)
                _show(stream.partial())
        except KeyboardInterrupt:  # the usual way to stop a microphone: keep what was said
            pass
        stream.finish()
        _deliver(stream, task, name, results)


def _short_blocks(source: Path) -> Iterator[bytes]:
    for block in read_blocks(source):
        yield from (block[first : first + _BLOCK_BYTES] for first in range(0, len(block), _BLOCK_BYTES))


@contextmanager
def _ctrl_c_deferred() -> Iterator[None]:
    """A stream that is stopped in the middle of a chunk cannot be finished."""
    pressed: list[int] = []
    usual = signal.signal(signal.SIGINT, lambda number, _: pressed.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if pressed:
        raise KeyboardInterrupt


def _deliver(stream: Stream, task: DecodeTask, name: str, results: Output) -> None:
    while stream.utterances:  # taken out, so that a day of listening needs no more memory than a minute
        _show(Partial((), ()))
        results.write(name, task.render(None, name, task.second_pass(stream.utterances.pop(0))))


def _show(partial: Partial) -> None:
    if sys.stderr.isatty():
        settled, tentative = (" ".join(word.text for word in words) for words in (partial.settled, partial.tentative))
        line = f"{settled} [{tentative}]".strip() if tentative else settled
        click.echo(_CLEAR_LINE + line[1 - shutil.get_terminal_size().columns :], err=True, nl=False)
