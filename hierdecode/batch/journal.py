"""What lets a batch be resumed. Results go to FILE.partial, and FILE.progress says how much of that is whole."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import xxhash

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import resume_files, write_text

_VERSION = 1


class Journal:
    def __init__(self, results: IO[bytes], progress: IO[bytes], entries: list[Any]):
        self.results, self._progress = results, progress
        self.earlier: list[str | None] = [error for _, error in entries]  # for each item that an earlier run did
        self.delivered, self.failed = None in self.earlier, any(self.earlier)

    def note(self, error: HierdecodeError | None) -> None:
        """One more item is done, and all that it gave is written."""
        self.delivered, self.failed = self.delivered or not error, self.failed or bool(error)
        self._progress.write(json.dumps([self.results.tell(), error and str(error)]).encode() + b"\n")
        self._progress.flush()


def described(value: Any) -> Any:
    """An option as it is compared between runs: a file by size and date, a model in memory only by its type."""
    if isinstance(value, Mapping):
        return [(key, described(each)) for key, each in value.items()]
    if isinstance(value, list | tuple):
        return [described(each) for each in value]
    if isinstance(value, str | Path) and os.path.isfile(value):  # noqa: PTH113 (never raises)
        status = Path(value).stat()
        return str(value), status.st_size, status.st_mtime_ns
    return str(value) if isinstance(value, str | Path | int | float) else type(value).__name__


@contextmanager
def journalled(path: Path, job: Any, resume: bool) -> Iterator[Journal]:
    """`path` changes only at the end. `job` is what must be the same to resume."""
    partial, progress = resume_files(path)
    heading = [_VERSION, xxhash.xxh3_128_hexdigest(ascii(job).encode())]
    entries = _finished_entries(partial, progress, heading) if resume and partial.exists() and progress.exists() else []
    journal, finished = None, False
    try:
        partial.touch(0o600 if path.exists() else 0o666)
        with write_text(progress) as stream:
            stream.writelines(f"{json.dumps(entry)}\n" for entry in [heading, *entries])
        with partial.open("ab+") as results, progress.open("ab") as notes:
            if path.exists():  # results as private as the file that they will replace
                for draft in (partial, progress):
                    draft.chmod(path.stat().st_mode | 0o600)
            results.truncate(entries[-1][0] if entries else 0)
            results.seek(0, os.SEEK_END)
            yield (journal := Journal(results, notes, entries))
            if journal.delivered or not journal.failed:  # a run that gave only errors leaves the old file alone
                results.seek(0)
                with write_text(path) as stream:
                    stream.writelines(line.decode() for line in results)
            finished = True
    finally:
        if finished or not (entries or (journal and journal.delivered)):  # there is nothing to resume
            for draft in (partial, progress):
                draft.unlink(missing_ok=True)


def _finished_entries(partial: Path, progress: Path, heading: Any) -> list[Any]:
    entries: list[Any] = []
    size = partial.stat().st_size
    with progress.open("rb") as journal, suppress(json.JSONDecodeError, UnicodeDecodeError, TypeError):  # a torn line
        if json.loads(journal.readline()) != heading:
            raise HierdecodeError(
                "the run was begun with other inputs or options; drop --resume to start over", progress
            )
        for line in journal:
            end, error = json.loads(line)
            if end > size:
                break
            entries.append([end, error])
    return entries
