"""Telling kinds of evidence apart, as values and as files and folders."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hierdecode.evidence.audio.files.formats import RECORDING_START, RECORDING_SUFFIXES
from hierdecode.evidence.audio.sound import Audio, read_audio, read_piped_audio
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import STANDARD_STREAM, format_suffix, peek, read_blocks, source_name
from hierdecode.phones.phonemes import Phonemes

MATRIX_SUFFIXES = frozenset({".npy", ".npz"})
_MATRIX_STARTS = {".npy": rb"\x93NUMPY", ".npz": rb"PK\x03\x04.{26}[^\0]+?\.npy", ".json": rb"\W*\[\s*\[[\s\[]*[-\d]"}
_FILE_SUFFIXES = {".txt", *RECORDING_SUFFIXES, *MATRIX_SUFFIXES}
_LATTICE_SUFFIXES = (".slf", ".lat")


class Item(NamedTuple):
    """One utterance. Audio is left in its file, which may be long."""

    id: str | None
    value: Any  # Phonemes, a matrix, Audio, or an audio file's Path
    source: str
    place: int | None = None  # its line

    def name(self, number: int) -> str:
        """For outputs that need a name where there is no id; `number` is its place in the batch."""
        return self.id or (str(number) if self.place else Path(self.source).stem)


def kind_of(value: Any) -> str:
    if isinstance(value, Audio | Path):
        return "audio"
    if isinstance(value, str | Phonemes):
        return "phonemes"
    if (
        value.ndim == 1
        if isinstance(value, np.ndarray)
        else isinstance(value, list | tuple) and np.ndim(value[:1]) == 1
    ):
        if all(isinstance(symbol, str) for symbol in value):
            return "phonemes"
        raise HierdecodeError("one row of numbers is not evidence; give Audio(samples, rate), or frames by labels")
    if isinstance(value, list | tuple) or hasattr(value, "shape"):
        return "posteriors"
    raise HierdecodeError(f"{type(value).__name__} is not evidence; give phonemes, posteriors, Audio or a Path")


def single_value(evidence: Any, notation: str | None) -> Any:
    """Phonemes, a matrix, Audio, or an audio file's Path."""
    if isinstance(evidence, Path):
        values = list(islice(values_of(read_inputs([evidence], notation)), 2))
        if len(values) != 1:
            raise HierdecodeError("does not hold exactly one utterance; give one, or use decode_many", evidence)
        return values[0]
    if kind_of(evidence) != "phonemes" or isinstance(evidence, Phonemes):
        return evidence
    from hierdecode.phones.notation import parse_phonemes

    if isinstance(evidence, str) and Path(evidence[-20:]).suffix.lower() in _FILE_SUFFIXES:
        raise HierdecodeError(f"a string is read as phonemes; for a file, give Path({evidence!r})")
    return parse_phonemes(evidence, notation)


def portable(evidence: Any, notation: str | None) -> Any:
    """Evidence that needs no file, for a machine that may not see ours."""
    value = single_value(evidence, notation)
    return read_audio(value) if isinstance(value, Path) else value


def values_of(items: Iterable[Item | HierdecodeError]) -> Iterator[Any]:
    for item in items:
        if isinstance(item, HierdecodeError):
            raise item
        yield item.value


def read_inputs(
    paths: Sequence[Path], notation: str | None = None, column: str | None = None, audio_only: bool = False
) -> Iterator[Item | HierdecodeError]:
    """Each utterance in order, or what is wrong with it. Among several files, one utterance's id is its file's stem."""
    found = [(path, recordings_in(path) if path.is_dir() else [path]) for path in paths]
    files = [file for _, files in found for file in files]
    stems = Counter(file.stem for file in files)
    for path, files in found:
        if not files:
            yield HierdecodeError("the folder has no audio, .npy or .npz files; name a file of phonemes itself", path)
        for file in files:
            name = None
            if path.is_dir() or len(paths) > 1:
                name = file.stem if stems[file.stem] == 1 else file.as_posix()
            try:
                if audio_only or file.suffix.lower() in RECORDING_SUFFIXES or RECORDING_START.match(peek(file)):
                    is_pipe = file == STANDARD_STREAM or (file.exists() and not file.is_file())
                    yield Item(name, read_piped_audio(file) if is_pipe else file, source_name(file))
                else:
                    yield from _read_file(file, name, notation, column)
            except HierdecodeError as error:
                yield error


def recordings_in(folder: Path) -> list[Path]:
    """At any depth, but not hidden ones such as macOS's `._` files."""
    return sorted(
        file
        for file in folder.rglob("*")
        if file.suffix.lower() in RECORDING_SUFFIXES | MATRIX_SUFFIXES
        and not file.is_dir()
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
    )


def _read_file(
    path: Path, name: str | None, notation: str | None, column: str | None
) -> Iterator[Item | HierdecodeError]:
    if format_suffix(path) in _LATTICE_SUFFIXES:
        raise HierdecodeError("this is a lattice, not evidence; use `hierdecode rescore`", path)
    head, source = peek(path)[:1000], source_name(path)
    suffix = next((suffix for suffix, start in _MATRIX_STARTS.items() if re.match(start, head, re.DOTALL)), None)
    if path.suffix.lower() in (*MATRIX_SUFFIXES, suffix):
        yield from _read_matrices(path, name, source)
    elif suffix:  # piped, compressed or misnamed
        from tempfile import TemporaryDirectory

        with TemporaryDirectory(prefix="hierdecode-", ignore_cleanup_errors=True) as folder:
            with (copy := Path(folder, f"copy{suffix}")).open("wb") as stream:
                stream.writelines(read_blocks(path))
            yield from _read_matrices(copy, name, source)
    else:
        yield from _read_phonemes(path, notation, column)


def _read_matrices(path: Path, name: str | None, source: str) -> Iterator[Item | HierdecodeError]:
    from hierdecode.evidence.ctc.matrices import read_matrices

    try:
        for key, matrix in read_matrices(path):
            where = source if key is None else f"{source}, key {key}"
            yield matrix.at(where) if isinstance(matrix, HierdecodeError) else Item(key or name, matrix, where)
    except HierdecodeError as error:
        raise HierdecodeError(error.problem, source, error.place) from None


def _read_phonemes(path: Path, notation: str | None, column: str | None) -> Iterator[Item | HierdecodeError]:
    from hierdecode.phones.phoneme_files import read_phoneme_file

    line, source = None, source_name(path)
    for line in read_phoneme_file(path, notation, column):
        yield line if isinstance(line, HierdecodeError) else Item(line.id, line.phonemes, source, line.line)
    if line is None:
        raise HierdecodeError("holds no phonemes; give one utterance a line", source)
