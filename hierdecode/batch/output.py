"""Where a batch's results go: a stream, a file that can be resumed, or a file for each utterance."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, Any

from hierdecode.batch.journal import Journal, journalled
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.failures import Report
from hierdecode.io.files import STANDARD_STREAM, is_stream, write_bytes, writing
from hierdecode.io.folders import FileNames, add_file

SUBTITLE_FORMATS = ("srt", "vtt", "ass", "ssa")
DOCUMENT_SUFFIXES = {"textgrid": ".TextGrid"} | {name: f".{name}" for name in SUBTITLE_FORMATS}  # one recording each


class Output:
    """Takes one `write` or `skip` for each item of the batch, in order."""

    earlier: Sequence[str | None] = ()  # for each item that an interrupted run finished, its error if it had one

    def __init__(self, stream: IO[bytes], report: Report):
        self._stream, self._report = stream, report

    def write(self, name: str | PurePath, text: str) -> None:
        """In a folder, `name` names the file. A relative path may lead into subfolders."""
        self._put(name, text.encode(errors="backslashreplace"), None)

    def skip(self, error: HierdecodeError, placeholder: str = "") -> None:
        self._report(error)
        self._put("", placeholder.encode(errors="backslashreplace"), error)

    def _put(self, name: str | PurePath, data: bytes, error: HierdecodeError | None) -> None:
        self._stream.write(data)
        self._stream.flush()


class _Journalled(Output):
    def __init__(self, journal: Journal, report: Report):
        self._journal, self.earlier, self._report = journal, journal.earlier, report

    def _put(self, name: str | PurePath, data: bytes, error: HierdecodeError | None) -> None:
        self._journal.add(data, error)


class _Folder(Output):
    def __init__(self, folder: Path, suffix: str, overwrite: bool, report: Report):
        self._names, self._suffix, self._overwrite, self._report = FileNames(folder), suffix, overwrite, report

    def _put(self, name: str | PurePath, data: bytes, error: HierdecodeError | None) -> None:
        if not error:
            try:
                add_file(self._names.path_for(name, self._suffix), data, self._overwrite)
            except HierdecodeError as refusal:
                self._report(refusal)


@contextmanager
def open_output(
    path: Path,
    output_format: str,
    several: bool,
    report: Report,
    job: Any = None,
    resume: bool = False,
    overwrite: bool = False,
) -> Iterator[Output]:
    """`several` says that more than one utterance will come. `job` is what must be the same to resume."""
    suffix = DOCUMENT_SUFFIXES.get(output_format)
    to_folder = suffix and (several or path.is_dir())
    to_stream = is_stream(path) or path.is_dir()
    if resume and (to_folder or to_stream):
        raise HierdecodeError("--resume continues one output file; name it with -o, in text, json or ctm")
    if suffix and to_folder:
        if path == STANDARD_STREAM or path.is_file() or path.suffix.lower() == suffix.lower():
            raise HierdecodeError(f"each recording needs its own {suffix} file; name a folder with -o")
        yield _Folder(path, suffix, overwrite, report)
    elif to_stream:
        with write_bytes(path) as stream:
            yield Output(stream, report)
    else:
        with writing(path), journalled(path, job, resume) as journal:
            yield _Journalled(journal, report)
