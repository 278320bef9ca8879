"""Telling kinds of evidence apart, as values and as files and folders."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hierdecode.evidence.audio.files.formats import RECORDING_START, RECORDING_SUFFIXES
from hierdecode.evidence.audio.sound import Audio, read_audio, read_piped_audio
from hierdecode.io.errors import HierdecodeError, SetupError
from hierdecode.io.failures import attempt, good_items
from hierdecode.io.files import format_suffix, is_pipe, peek, read_blocks, source_name
from hierdecode.language.cache import read_context
from hierdecode.phones.phone_set import CMUDICT, PhoneSet
from hierdecode.phones.phonemes import Phonemes

MATRIX_SUFFIXES = frozenset({".npy", ".npz"})
_MATRIX_STARTS = {".npy": rb"\x93NUMPY", ".npz": rb"PK\x03\x04.{26}[^\0]+?\.npy", ".json": rb"\W*\[\s*\[[\s\[]*[-\d]"}
_FILE_SUFFIXES = {".txt", *RECORDING_SUFFIXES, *MATRIX_SUFFIXES}
_BLANK_LINE = rb"(?:\xef\xbb\xbf|\xff\xfe)?[ \t]*[\r\n]"
_LATTICE_SUFFIXES = (".slf", ".lat")


class Item(NamedTuple):
    """One utterance. Audio is left in its file, which may be long."""

    id: str | None
    value: Any  # Phonemes, a matrix, Audio, or an audio file's Path
    source: str
    place: int | None = None  # its line
    blanks: int = 0  # lines before it that hold no utterance
    number: int = 1  # its place in the batch, bad items included
    context: tuple[str, ...] = ()  # earlier sentences, for it alone

    def name(self, number: int | None = None) -> str:
        """For outputs that need a name where there is no id."""
        return self.id or (str(number or self.number) if self.place else Path(self.source).stem)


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


def possible_kinds(evidence: Any) -> set[str]:
    """Without reading a file. None for what is no evidence."""
    if isinstance(value := evidence.value if isinstance(evidence, Item) else evidence, Path):
        suffix, kinds = value.suffix.lower(), {"phonemes", "posteriors", "audio"}
        return {"audio"} if suffix in RECORDING_SUFFIXES else {"posteriors"} if suffix in MATRIX_SUFFIXES else kinds
    return set() if isinstance(kind := attempt(kind_of, value), HierdecodeError) else {kind}


def single_value(evidence: Any, notation: str | None, phone_set: PhoneSet = CMUDICT) -> Any:
    """Phonemes, a matrix, Audio, or an audio file's Path."""
    if isinstance(evidence, Path):
        values = [item.value for item in islice(good_items(read_inputs([evidence], notation, phone_set=phone_set)), 2)]
        if len(values) != 1:
            raise HierdecodeError("does not hold exactly one utterance; give one, or use decode_many", evidence)
        return values[0]
    if kind_of(evidence) != "phonemes" or isinstance(evidence, Phonemes):
        return evidence
    from hierdecode.phones.notation import parse_phonemes

    if isinstance(evidence, str) and Path(evidence[-20:]).suffix.lower() in _FILE_SUFFIXES:
        raise HierdecodeError(f"a string is read as phonemes; for a file, give Path({evidence!r})")
    return parse_phonemes(evidence, notation, phone_set=phone_set)


def portable(evidence: Any, notation: str | None, phone_set: PhoneSet) -> Any:
    """Evidence that needs no file, for a machine that may not see ours."""
    value = single_value(evidence, notation, phone_set)
    return read_audio(value) if isinstance(value, Path) else value


def items_of(values: Iterable[Any]) -> Iterator[Item | HierdecodeError]:
    """A batch's utterances, numbered: of a mapping from ids, or one for each of a list of evidence or of items."""
    if isinstance(values, str):
        raise HierdecodeError("a batch takes a list of evidence, or a Path; use decode for one utterance")
    if isinstance(values, Mapping):
        values = (Item(str(key), value, str(key)) for key, value in values.items())
    return (_numbered(number, value) for number, value in enumerate(values, 1))


def _numbered(number: int, value: Any) -> Item | HierdecodeError:
    if isinstance(value, HierdecodeError):
        return value
    if not isinstance(value, Item):
        value = Item(value.stem, value, str(value)) if isinstance(value, Path) else Item(None, value, f"item {number}")
    return value._replace(number=number)


def read_inputs(
    paths: Sequence[Path],
    notation: str | None = None,
    column: str | None = None,
    audio_only: bool = False,
    phone_set: PhoneSet = CMUDICT,
) -> Iterator[Item | HierdecodeError]:
    """Each utterance in order, or what is wrong with it. Among several files, one utterance's id is its file's stem."""
    found = [(path, recordings_in(path) if path.is_dir() else [path]) for path in paths]
    files = [file for _, files in found for file in files]
    if column and files and all(file.suffix.lower() in RECORDING_SUFFIXES | MATRIX_SUFFIXES for file in files):
        raise SetupError("--column is for tables of phonemes; leave it out")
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
                    yield Item(name, read_piped_audio(file) if is_pipe(file) else file, source_name(file))
                else:
                    yield from _read_file(file, name, notation, column, phone_set)
            except HierdecodeError as error:
                yield error.at(None, id=name)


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
    path: Path, name: str | None, notation: str | None, column: str | None, phone_set: PhoneSet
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
            items = list(_read_matrices(copy, name, source))
        yield from items
    else:
        yield from _read_phonemes(path, notation, column, phone_set, opens_blank=bool(re.match(_BLANK_LINE, head)))


def _read_matrices(path: Path, name: str | None, source: str) -> Iterator[Item | HierdecodeError]:
    from hierdecode.evidence.ctc.matrices import read_matrices

    try:
        for key, matrix in read_matrices(path):
            where = source if key is None else f"{source}, key {key}"
            yield (
                matrix.at(where, id=key or name)
                if isinstance(matrix, HierdecodeError)
                else Item(key or name, matrix, where)
            )
    except HierdecodeError as error:
        raise HierdecodeError(error.problem, source, error.place) from None


def _read_phonemes(
    path: Path, notation: str | None, column: str | None, phone_set: PhoneSet, opens_blank: bool
) -> Iterator[Item | HierdecodeError]:
    from hierdecode.phones.phoneme_files import read_phoneme_file

    line, source, done = None, source_name(path), 0 if opens_blank else None  # a title or a header is not counted
    for line in read_phoneme_file(path, notation, column, phone_set):
        if isinstance(line, HierdecodeError):
            done = done + 1 if done is not None else line.place if isinstance(line.place, int) else None
            yield line
        else:
            blanks = 0 if done is None or getattr(line.phonemes, "edges", None) is not None else line.line - done - 1
            done = line.line
            yield Item(line.id, line.phonemes, source, line.line, blanks, context=read_context(line.context))
    if line is None:
        raise HierdecodeError("holds no phonemes; give one utterance a line", source)
