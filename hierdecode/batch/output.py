"""Where a batch's results go: a stream, a file that can be resumed, or a file for each utterance."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, Any

import xxhash

from hierdecode.batch.journal import Journal, journalled
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.failures import Report
from hierdecode.io.files import STANDARD_STREAM, FileNames, is_pipe, reading, write_bytes, writing

DOCUMENT_SUFFIXES = {"textgrid": ".TextGrid", "srt": ".srt", "vtt": ".vtt"}  # formats that hold one recording
_SECOND, _MICROSECOND = 10**9, 10**3  # in nanoseconds


class Output:
    """Takes one `write` or `skip` for each item of the batch, in order."""

    earlier: Sequence[str | None] = ()  # for each item that an interrupted run finished, its error if it had one

    def __init__(self, stream: IO[bytes], report: Report):
        self._stream, self._report = stream, report

    def write(self, name: str | PurePath, text: str) -> None:
        """In a folder, `name` names the file. A relative path may lead into subfolders."""
        self._put(text)

    def skip(self, error: HierdecodeError, placeholder: str = "") -> None:
        self._report(error)
        self._put(placeholder)

    def _put(self, text: str) -> None:
        self._stream.write(text.encode(errors="backslashreplace"))
        self._stream.flush()


class _Journalled(Output):
    def __init__(self, journal: Journal, report: Report):
        super().__init__(journal.results, report)
        self._journal, self.earlier = journal, journal.earlier

    def write(self, name: str | PurePath, text: str) -> None:
        super().write(name, text)
        self._journal.note(None)

    def skip(self, error: HierdecodeError, placeholder: str = "") -> None:
        super().skip(error, placeholder)
        self._journal.note(error)


class _Folder(Output):
    """The user did not name these files, so one is replaced only if it is still as we wrote it."""

    def __init__(self, folder: Path, suffix: str, report: Report):
        self._names, self._suffix, self._report = FileNames(folder), suffix, report

    def write(self, name: str | PurePath, text: str) -> None:
        path, data = self._names.path_for(name, self._suffix), text.encode(errors="backslashreplace")
        with reading(path):
            old = path.read_bytes() if path.is_file() else data
        if old != data and path.stat().st_mtime_ns % _SECOND != _signature(old):
            problem = "hierdecode did not write this file, or it was edited; move it away, or name another folder"
            self._report(HierdecodeError(problem, path))
            return
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            with write_bytes(path) as stream:
                stream.write(data)
            now = time.time_ns()
            os.utime(path, ns=(now, now - (now - _signature(data)) % _SECOND))

    def skip(self, error: HierdecodeError, placeholder: str = "") -> None:
        self._report(error)


def _signature(data: bytes) -> int:
    """Kept as the fraction of a second in the file's date, since SRT and TextGrid have no room for a mark."""
    return (1 + xxhash.xxh32_intdigest(data) % (_SECOND // _MICROSECOND - 1)) * _MICROSECOND


@contextmanager
def open_output(
    path: Path, output_format: str, several: bool, report: Report, job: Any = None, resume: bool = False
) -> Iterator[Output]:
    """`several` says that more than one utterance will come. `job` is what must be the same to resume."""
    suffix = DOCUMENT_SUFFIXES.get(output_format)
    to_folder = suffix and (several or path.is_dir())
    to_stream = is_pipe(path) or path.is_dir()
    if resume and (to_folder or to_stream):
        raise HierdecodeError("--resume continues one output file; name it with -o, in text, json or ctm")
    if suffix and to_folder:
        if path == STANDARD_STREAM or path.is_file() or path.suffix.lower() == suffix.lower():
            raise HierdecodeError(f"each recording needs its own {suffix} file; name a folder with -o")
        yield _Folder(path, suffix, report)
    elif to_stream:
        with write_bytes(path) as stream:
            yield Output(stream, report)
    else:
        with writing(path), journalled(path, job, resume) as journal:
            yield _Journalled(journal, report)
