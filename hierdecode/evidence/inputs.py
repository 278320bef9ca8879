"""Telling kinds of evidence apart, as values and as files and folders."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hierdecode.evidence.audio.sound import AUDIO_SUFFIXES, Audio, read_audio
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import format_suffix, read_blocks, source_name
from hierdecode.phones.phonemes import Phonemes

MATRIX_SUFFIXES = frozenset({".npy", ".npz"})
# Taken for audio too, so that they are refused by name rather than passed over.
RECORDING_SUFFIXES = AUDIO_SUFFIXES | {".m4a", ".mp4", ".aac", ".wma", ".webm", ".amr"}
_LATTICE_SUFFIXES = (".slf", ".lat")


class Item(NamedTuple):
    """One utterance. Audio is left in its file, which may be long."""

    id: str | None
    value: Any  # Phonemes, a matrix, or an audio file's Path
    source: str
    place: int | None = None  # its line
    more_at_hand: bool = False  # another line of its file can be read without waiting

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

    if isinstance(evidence, str) and Path(evidence[-20:]).suffix.lower() in {".txt", *AUDIO_SUFFIXES, *MATRIX_SUFFIXES}:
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
                if audio_only or file.suffix.lower() in RECORDING_SUFFIXES:
                    yield Item(name, file, source_name(file))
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


def _holds_numbers(path: Path) -> bool:
    """JSON may also be a list of phonemes."""
    return bool(re.match(rb"\W*\[\s*\[[\s\[]*[-\d]", next(read_blocks(path), b"")[:1000]))


def _read_file(
    path: Path, name: str | None, notation: str | None, column: str | None
) -> Iterator[Item | HierdecodeError]:
    source, suffix = source_name(path), path.suffix.lower()
    if format_suffix(path) in _LATTICE_SUFFIXES:
        raise HierdecodeError("this is a lattice, not evidence; use `hierdecode rescore`", path)
    if suffix in MATRIX_SUFFIXES or (suffix == ".json" and _holds_numbers(path)):
        from hierdecode.evidence.ctc.matrices import read_matrices

        for key, matrix in read_matrices(path):
            where = source if key is None else f"{source}, key {key}"
            yield matrix.at(where) if isinstance(matrix, HierdecodeError) else Item(key or name, matrix, where)
    else:
        from hierdecode.phones.phoneme_files import read_phoneme_file

        line, is_file = None, path.is_file()
        for line in read_phoneme_file(path, notation, column):
            if isinstance(line, HierdecodeError):
                yield line
            else:
                yield Item(line.id, line.phonemes, source, line.line, is_file or line.more_at_hand)
        if line is None:
            raise HierdecodeError("holds no phonemes; give one utterance a line", source)
