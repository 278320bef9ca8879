"""`hierdecode decode --raw`: follows samples as they arrive, and prints each utterance when a pause ends it."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from hierdecode.batch.output import Output, open_output
from hierdecode.cli.reporting import report_error
from hierdecode.cli.signals import Stopped, signals_deferred
from hierdecode.decoding.streaming import Partial, Stream
from hierdecode.export.records import ResultFormat, partial_line
from hierdecode.io.files import read_blocks, source_name

_BLOCK_BYTES = 1 << 13  # about a quarter of a second, which bounds the wait for a partial result and after Ctrl-C
_CLEAR_LINE = "\r\x1b[K"


def follow(stream: Stream, form: ResultFormat, source: Path, output: Path, writes_partials: bool) -> None:
    name, written = Path(source_name(source)).stem, Partial((), ())
    with open_output(output, form.name, False, report_error) as results:
        try:
            for block in _short_blocks(source):
                with signals_deferred():  # a stream that is stopped within a chunk cannot be finished
                    stream.feed(block)
                    _deliver(stream, form, name, results)
                if writes_partials or sys.stderr.isatty():
                    _show(partial := stream.partial())
                    if writes_partials and partial.words and _changed(partial, written):
                        results.write(name, partial_line(partial))
                    written = partial
        except Stopped as stopped:  # the usual way to stop a microphone: keep what was said
            stopped.is_heeded = True
        stream.finish()
        _deliver(stream, form, name, results)


def _changed(partial: Partial, before: Partial) -> bool:
    return (partial.text, len(partial.settled)) != (before.text, len(before.settled))


def _short_blocks(source: Path) -> Iterator[bytes]:
    for block in read_blocks(source):
        yield from (block[first : first + _BLOCK_BYTES] for first in range(0, len(block), _BLOCK_BYTES))


def _deliver(stream: Stream, form: ResultFormat, name: str, results: Output) -> None:
    while stream.utterances:  # taken out, so that a day of listening needs no more memory than a minute
        _show(Partial((), ()))
        results.write(name, form.render(stream.utterances.pop(0), name))


def _show(partial: Partial) -> None:
    if sys.stderr.isatty():
        settled, tentative = (" ".join(word.text for word in words) for words in (partial.settled, partial.tentative))
        line = f"{settled} [{tentative}]".strip() if tentative else settled
        click.echo(_CLEAR_LINE + line[1 - shutil.get_terminal_size().columns :], err=True, nl=False)
