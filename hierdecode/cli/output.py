"""Where a batch's results go: a stream, a file that can be resumed, or a file for each utterance."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import xxhash

from hierdecode.cli.reporting import report_error
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import STANDARD_STREAM, FileNames, resume_files, write_bytes, write_text, writing

DOCUMENT_SUFFIXES = {"textgrid": ".TextGrid", "srt": ".srt", "vtt": ".vtt"}  # formats that hold one recording
_JOURNAL_VERSION = 1


class Output:
    """Takes one `write` or `skip` for each item of the batch, in order."""

    done = 0  # items that an earlier run finished
    failures: tuple[str, ...] = ()  # its errors

    def __init__(self, stream: IO[bytes]):
        self._stream = stream

    def write(self, name: str, text: str) -> None:
        self._stream.write(text.encode(errors="backslashreplace"))
        self._stream.flush()

    def skip(self, error: HierdecodeError) -> None:
        report_error(error)


class _Journalled(Output):
    """Results go to FILE.partial, and FILE.progress says how much of that is whole. FILE changes only at the end."""

    def __init__(self, stream: IO[bytes], journal: IO[bytes], entries: list[Any]):
        super().__init__(stream)
        self._journal = journal
        self.done, self.failures = len(entries), tuple(error for _, error in entries if error)
        self.delivered = self.done > len(self.failures)
        self.failed = bool(self.failures)

    def write(self, name: str, text: str) -> None:
        super().write(name, text)
        self.delivered = True
        self.note([self._stream.tell(), None])

    def skip(self, error: HierdecodeError) -> None:
        super().skip(error)
        self.failed = True
        self.note([self._stream.tell(), str(error)])

    def note(self, entry: Any) -> None:
        self._journal.write(json.dumps(entry).encode() + b"\n")
        self._journal.flush()


class _Folder(Output):
    def __init__(self, folder: Path, suffix: str):
        self._names, self._suffix = FileNames(folder), suffix

    def write(self, name: str, text: str) -> None:
        with write_text(self._names.path_for(name, self._suffix)) as stream:
            stream.write(text)


@contextmanager
def open_output(
    path: Path, output_format: str, several: bool, job: Any = None, resume: bool = False
) -> Iterator[Output]:
    """`several` says that more than one utterance will come. `job` is what must be the same to resume."""
    suffix = DOCUMENT_SUFFIXES.get(output_format)
    to_folder = suffix and (several or path.is_dir())
    to_stream = path == STANDARD_STREAM or (path.exists() and not path.is_file())
    if resume and (to_folder or to_stream):
        raise HierdecodeError("--resume continues one output file; name it with -o, in text, json or ctm")
    if suffix and to_folder:
        if path == STANDARD_STREAM or path.is_file():
            raise HierdecodeError(f"each recording needs its own {suffix} file; name a folder with -o")
        yield _Folder(path, suffix)
    elif to_stream:
        with write_bytes(path) as stream:
            yield Output(stream)
    else:
        digest = xxhash.xxh3_128_hexdigest(ascii(job).encode())
        with writing(path), _journalled(path, [_JOURNAL_VERSION, digest], resume) as output:
            yield output


@contextmanager
def _journalled(path: Path, job: Any, resume: bool) -> Iterator[Output]:
    partial, progress = resume_files(path)
    entries = _finished_entries(partial, progress, job) if resume and partial.exists() and progress.exists() else []
    partial.touch(0o600 if path.exists() else 0o666)
    with write_text(progress) as stream:
        stream.writelines(f"{json.dumps(entry)}\n" for entry in [job, *entries])
    with ExitStack() as stack, partial.open("ab+") as results, progress.open("ab") as journal:
        if path.exists():  # results as private as the file that they will replace
            for draft in (partial, progress):
                draft.chmod(path.stat().st_mode | 0o600)
        results.truncate(entries[-1][0] if entries else 0)
        results.seek(0, os.SEEK_END)
        output = _Journalled(results, journal, entries)
        try:
            yield output
        except HierdecodeError:
            if not output.delivered:
                stack.callback(_remove, partial, progress)
            raise
        if output.delivered or not output.failed:  # a run that gave only errors leaves the old file alone
            results.seek(0)
            with write_text(path) as stream:
                stream.writelines(line.decode() for line in results)
        stack.callback(_remove, partial, progress)


def _remove(*paths: Path) -> None:
    for path in paths:
        path.unlink()


def _finished_entries(partial: Path, progress: Path, job: Any) -> list[Any]:
    entries: list[Any] = []
    size = partial.stat().st_size
    with progress.open("rb") as journal, suppress(json.JSONDecodeError, UnicodeDecodeError, TypeError):  # a torn line
        if json.loads(journal.readline()) != job:
            raise HierdecodeError(
                "the run was begun with other inputs or options; drop --resume to start over", progress
            )
        for line in journal:
            end, error = json.loads(line)
            if end > size:
                break
            entries.append([end, error])
    return entries
