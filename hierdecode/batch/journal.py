"""What lets a batch be resumed. Results go to FILE.partial, and FILE.progress says how much of that is whole."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import xxhash

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import resume_files, spooled, write_text

_VERSION = 1
_Entry = tuple[int, str | None]  # where an item's results end, and its error


class Journal:
    """A run that starts over keeps its results aside until it has more of them than the saved progress."""

    def __init__(self, path: Path, job: Any, resume: bool, files: ExitStack):
        self._path, self._files = path, files
        self._notes: IO[str] | None = None
        self._heading = [_VERSION, xxhash.xxh3_128_hexdigest(ascii(job).encode())]
        partial, progress = resume_files(path)
        heading, saved = _saved(partial, progress)
        if resume and saved and heading != self._heading:
            problem = "the run was begun with other inputs or options; drop --resume to start over"
            raise HierdecodeError(problem, progress)
        self._entries = saved if resume else []
        self.earlier = [error for _, error in self._entries]  # for each item that an earlier run did
        self._good, self._saved_good = self.earlier.count(None), sum(not error for _, error in saved)
        self._failed = any(self.earlier)
        self._results: IO[bytes] = files.enter_context(partial.open("rb+") if self._entries else spooled([]))
        if self._entries:
            self._results.truncate(self._results.seek(self._entries[-1][0]))
            self._start_notes()

    def add(self, data: bytes, error: HierdecodeError | None) -> None:
        """All that one more item gave."""
        self._good, self._failed = self._good + (not error), self._failed or bool(error)
        self._results.write(data)
        self._results.flush()
        entry = (self._results.tell(), str(error) if error else None)
        if self._notes:
            self._notes.write(f"{json.dumps(entry)}\n")
            self._notes.flush()
        else:
            self._entries.append(entry)
            if self._good > self._saved_good:
                self._take_over()

    def finish(self) -> None:
        if self._good or not self._failed:  # a run that gave only errors leaves the old files alone
            self._results.seek(0)
            with write_text(self._path) as stream:
                stream.writelines(line.decode() for line in self._results)
            self._files.close()
            for draft in resume_files(self._path):
                draft.unlink(missing_ok=True)

    def _take_over(self) -> None:
        partial, progress = resume_files(self._path)
        progress.unlink(missing_ok=True)
        aside, self._results = self._results, self._files.enter_context(self._private(partial).open("wb+"))
        aside.seek(0)
        shutil.copyfileobj(aside, self._results)
        self._results.flush()
        self._start_notes()

    def _start_notes(self) -> None:
        progress = self._private(resume_files(self._path)[1])
        with write_text(progress) as stream:
            stream.writelines(f"{json.dumps(entry)}\n" for entry in [self._heading, *self._entries])
        self._notes = self._files.enter_context(progress.open("a", encoding="utf-8"))

    def _private(self, draft: Path) -> Path:
        """As private as the file that it will replace."""
        draft.touch(0o600 if self._path.exists() else 0o666)
        if self._path.exists():
            draft.chmod(self._path.stat().st_mode | 0o600)
        return draft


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
    with ExitStack() as files:
        with spooled([], path.parent):  # fails now, not after the work, if the folder cannot be written
            journal = Journal(path, job, resume, files)
        yield journal
        journal.finish()


def _saved(partial: Path, progress: Path) -> tuple[Any, list[_Entry]]:
    """The heading, and the entries whose results are whole. The last line may be torn."""
    heading, entries = None, []
    with suppress(FileNotFoundError, ValueError, TypeError), progress.open("rb") as lines:
        heading, size = json.loads(lines.readline()), partial.stat().st_size
        for end, error in map(json.loads, lines):
            if end > size:
                break
            entries.append((end, error))
    return heading, entries
