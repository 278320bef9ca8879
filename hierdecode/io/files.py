"""Reading text files within limits, and writing files atomically. The path `-` is standard input or output."""

import bz2
import gzip
import io
import lzma
import os
import stat
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

import webencodings

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.reads import identity, note_read
from hierdecode.io.spreadsheet import SEPARATORS, RowWriter

STANDARD_STREAM = Path("-")
MAX_LINE_CHARACTERS = 16_000_000
MAX_DECOMPRESSED_BYTES = 4 << 30
MAX_WHOLE_FILE_CHARACTERS = 500_000_000
_BLOCK_BYTES = 1 << 20
_COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def format_suffix(path: Path) -> str:
    """The lower-case suffix that names a file's format: `.slf` for `a.SLF.gz`."""
    return (path.with_suffix("") if path.suffix.lower() in _COMPRESSORS else path).suffix.lower()


def is_pipe(path: Path) -> bool:
    """Or a device: whatever can be read or written only once, and not replaced."""
    return path == STANDARD_STREAM or (path.exists() and not path.is_file() and not path.is_dir())


def is_stream(output: Path) -> bool:
    """Whether an output is added to, and not replaced."""
    return is_pipe(output) or _descriptor(output) is not None


def _descriptor(output: Path) -> int | None:
    """Of a file that the shell opened for us, by a name such as /dev/stdout or /dev/fd/3."""
    named = [int(output.name)] if output.name.isdecimal() and output.parent.name == "fd" else []
    key = identity(output)
    return next((number for number in (*named, 1, 2) if key and key == identity(number)), None)


def source_name(path: Path) -> str:
    return "standard input" if path == STANDARD_STREAM else str(path)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Registers the file as an input, and turns the ways in which opening or unpacking it fails into one line."""
    note_read(path)
    try:
        yield
    except FileNotFoundError:
        raise HierdecodeError("no such file; check the path", path) from None
    except IsADirectoryError:
        raise HierdecodeError("this is a folder; name a file", path) from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        reason = getattr(error, "strerror", None) or error
        raise HierdecodeError(f"cannot be read ({reason}); check that it is whole and readable", path) from None


def read_blocks(path: Path) -> Iterator[bytes]:
    """A file's bytes as they arrive, decompressed if its name ends in .gz, .bz2 or .xz."""
    if path == STANDARD_STREAM:
        note_read(path, descriptor=0)
        stdin: Any = sys.stdin  # held, or Python would close it at exit under a thread that waits here, and abort
        yield from iter(lambda: stdin.buffer.read1(_BLOCK_BYTES), b"")
        return
    decompressor = _COMPRESSORS.get(path.suffix.lower())
    with reading(path), (decompressor or open)(path, "rb") as stream:
        while block := stream.read1(_BLOCK_BYTES):
            if decompressor and stream.tell() > MAX_DECOMPRESSED_BYTES:
                raise HierdecodeError(f"unpacks to over {MAX_DECOMPRESSED_BYTES >> 30} GiB; unpack it first", path)
            yield block


def peek(path: Path) -> bytes:
    """The first bytes of a file or of standard input, which can still be read. None of any other pipe."""
    if path == STANDARD_STREAM:
        return sys.stdin.buffer.peek()  # type: ignore[union-attr]
    if not path.is_file():
        return b""
    with reading(path), _COMPRESSORS.get(path.suffix.lower(), open)(path, "rb") as stream:
        return stream.read(io.DEFAULT_BUFFER_SIZE)


@contextmanager
def spooled(blocks: Iterable[bytes], folder: Path | None = None) -> Iterator[IO[bytes]]:
    """The blocks as a temporary file without a name, which nothing can leave behind."""
    from tempfile import TemporaryFile

    with TemporaryFile(dir=folder) as stream:
        stream.writelines(blocks)
        stream.seek(0)
        yield stream


def open_seekable(path: Path) -> AbstractContextManager[IO[bytes]]:
    """A file, or a copy of all that a pipe brings or a compressed file holds."""
    is_plain = path != STANDARD_STREAM and path.is_file() and path.suffix.lower() not in _COMPRESSORS
    return path.open("rb") if is_plain else spooled(read_blocks(path))


def _read_texts(path: Path) -> Iterator[str]:
    """A text file in pieces, with each line end as a line feed. It is UTF-8, or UTF-16 with a byte order mark."""
    newlines, done = io.IncrementalNewlineDecoder(None, translate=True), 0
    try:
        for text in webencodings.iter_decode(read_blocks(path), "utf-8", errors="strict")[0]:
            if "\0" in text:
                raise HierdecodeError("holds binary data, not text; save it as UTF-8 text", source_name(path))
            yield (text := newlines.decode(text))
            done += text.count("\n")
    except UnicodeDecodeError as error:
        line = done + error.object.count(b"\n", 0, error.start) + 1
        raise HierdecodeError("not UTF-8 text; save the file as UTF-8", source_name(path), line) from None


def read_line_batches(path: Path) -> Iterator[list[str]]:
    """A text file's lines without their ends, many at a time."""
    unfinished, done = "", 0
    for text in _read_texts(path):
        lines = (unfinished + text).split("\n")
        if len(lines[0]) > MAX_LINE_CHARACTERS:
            problem = f"over {MAX_LINE_CHARACTERS:,} characters in one line; split it"
            raise HierdecodeError(problem, source_name(path), done + 1)
        unfinished = lines.pop()
        done += len(lines)
        yield lines
    if unfinished:
        yield [unfinished]


def read_lines(path: Path) -> Iterator[str]:
    """Every line, blank ones too, so that `enumerate(..., 1)` gives line numbers."""
    return chain.from_iterable(read_line_batches(path))


def read_text(path: Path) -> str:
    """With a line feed after its last line."""
    parts, size = [], 0
    for text in _read_texts(path):
        parts.append(text)
        if (size := size + len(text)) > MAX_WHOLE_FILE_CHARACTERS:
            raise HierdecodeError(f"over {MAX_WHOLE_FILE_CHARACTERS:,} characters; split it", source_name(path))
    text = "".join(parts)
    return f"{text}\n" if text and not text.endswith("\n") else text


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failed write into a one-line error."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        problem = f"cannot be written ({error.strerror or error}); check the folder, its rights and its free space"
        raise HierdecodeError(problem, path) from None


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    if is_stream(path) or path.is_dir():
        descriptor = _descriptor(path)  # opening it again by name would wipe it
        with path.open("wb") if descriptor is None else os.fdopen(os.dup(descriptor), "wb") as stream:
            yield stream
        return
    target = path.resolve()
    draft = target.with_name(f".hierdecode-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def write_bytes(path: Path) -> Iterator[IO[bytes]]:
    """A stream whose bytes replace `path` only once all are written, compressed as its name says."""
    if path == STANDARD_STREAM:
        yield sys.stdout.buffer
        return
    with writing(path), _replacing(path) as stream:
        if compressor := _COMPRESSORS.get(path.suffix.lower()):
            with compressor(stream, "wb") as compressed:
                yield compressed
        else:
            yield stream


@contextmanager
def write_text(path: Path, verbatim: bool = False) -> Iterator[IO[str]]:
    """`write_bytes` for UTF-8 text. In a .csv or .tsv file, unless `verbatim`, what stands between tabs is a cell."""
    separator = None if verbatim else SEPARATORS.get(format_suffix(path))
    options: dict[str, Any] = {"encoding": "utf-8", "errors": "backslashreplace", "newline": "\n"}
    with write_bytes(path) as stream:
        text = RowWriter(stream, separator, **options) if separator else io.TextIOWrapper(stream, **options)
        try:
            yield text
        finally:
            text.detach()


def resume_files(path: Path) -> tuple[Path, Path]:
    """Where a batch keeps its results so far, and its note of how much of them is whole."""
    return path.with_name(f"{path.name}.partial"), path.with_name(f"{path.name}.progress")
