"""The types of parameters that name files. Each says what is read or written, which is all that the guard needs."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import click
from click.shell_completion import CompletionItem

from hierdecode.io.files import STANDARD_STREAM, resume_files
from hierdecode.io.guard import Target


class _Named(click.ParamType):
    name = "path"
    value_type: type = Path

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return self.value_type(value)

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem]:
        return [CompletionItem(incomplete, type="file")]


class Read(_Named):
    """`files` lists all that is read on account of one value, which the command gets as a `value_type`."""

    def __init__(self, files: Callable[[Any], Iterable[Path]], value_type: type = Path):
        self.files, self.value_type = files, value_type


class Written(_Named):
    """A file; or with `suffixes`, a folder in which files of those kinds are written."""

    def __init__(self, *suffixes: str):
        self.suffixes = suffixes


_Kind = TypeVar("_Kind", Read, Written)


def files_read(context: click.Context) -> Iterator[Path]:
    for kind, value in _given(context, Read):
        yield from kind.files(value)


def targets(context: click.Context) -> Iterator[Target]:
    for kind, path in _given(context, Written):
        yield Target(path, kind.suffixes)
        if not kind.suffixes and path != STANDARD_STREAM and path.name:
            yield from map(Target, resume_files(path))


def _given(context: click.Context, wanted: type[_Kind]) -> Iterator[tuple[_Kind, Any]]:
    for parameter in context.command.params:
        if isinstance(parameter.type, wanted) and (given := context.params.get(parameter.name or "")) is not None:
            yield from ((parameter.type, value) for value in (given if isinstance(given, tuple) else [given]))


def _everything(path: Path) -> Iterable[Path]:
    return [path, *path.rglob("*")] if path.is_dir() else [path]


def _recordings(path: Path) -> list[Path]:
    from hierdecode.evidence.inputs import recordings_in

    return recordings_in(path) if path.is_dir() else [path]


def _transcripts(path: Path) -> list[Path]:
    from hierdecode.io.transcripts import TRANSCRIPT_SUFFIXES

    return [file for file in path.rglob("*") if file.suffix.lower() in TRANSCRIPT_SUFFIXES] if path.is_dir() else [path]


def _transcribed(path: Path) -> list[Path]:
    from hierdecode.io.transcripts import TRANSCRIPT_SUFFIXES

    recordings = _recordings(path)
    stems = {file.with_suffix("") for file in recordings}
    near = (file for folder in {stem.parent for stem in stems} for file in folder.glob("*"))
    return recordings + [f for f in near if f.suffix.lower() in TRANSCRIPT_SUFFIXES and f.with_suffix("") in stems]


def _corpus(folder: Path) -> Iterator[Path]:
    from hierdecode.training.acoustic.corpus import Utterance, find_utterances

    yield from _transcribed(folder)
    for pattern in ("wav.scp", "text", "segments", "*.trans.txt"):
        yield from folder.rglob(pattern)
    listed = find_utterances([folder] if folder.is_dir() else [])
    yield from (each.audio for each in listed if isinstance(each, Utterance) and each.audio.exists())


def _lattices(path: Path) -> list[Path]:
    from hierdecode.lattice.formats.reading import is_lattice_file

    return [path, *filter(is_lattice_file, filter(Path.is_file, path.glob("*")))]


def _weighted(spec: str) -> list[Path]:
    from hierdecode.language.ngram.loading import split_weight

    return [Path(split_weight(spec)[0])]


def _model(spec: str) -> Iterable[Path]:
    """A name that is no file is left to its loader, which knows what else it could be."""
    from hierdecode.io.shipped import shipped_model

    (path,) = _weighted(spec.removeprefix("hf:"))
    return _everything(path) if path.exists() else filter(Path.exists, [shipped_model(str(path))])


def _labels(spec: str) -> Iterable[Path]:
    from hierdecode.evidence.ctc.label_files import split_language

    return _everything(Path(split_language(spec)[0]))


def _acoustic(spec: str) -> Iterable[Path]:
    from hierdecode.io.shipped import shipped_model

    if spec in (shipped := {"neural": "neural", "gaussian": "acoustic"}):
        return [shipped_model(shipped[spec])]
    return filter(Path.exists, _labels(spec[3:]) if spec.startswith("hf:") else _everything(Path(spec)))


def _grammar(path: Path) -> list[Path]:
    return [path, *path.parent.glob("*.gram")]  # any of which it may import


def _boosts(argument: str) -> list[Path]:
    from hierdecode.decoding.boosts import word_or_file

    return [found] if isinstance(found := word_or_file(argument), Path) else []


FILE = Read(_everything)  # or a folder that is read whole
RECORDINGS = Read(_recordings)  # evidence of any kind, or a folder of it
TRANSCRIBED = Read(_transcribed)  # the same, with the transcripts that lie beside it
TRANSCRIPTS = Read(_transcripts)
CORPUS = Read(_corpus)
LATTICES = Read(_lattices)
RECORDINGS_OR_LATTICES = Read(lambda path: [*_recordings(path), *_lattices(path)])
GRAMMAR = Read(_grammar)
WEIGHTED_FILE = Read(_weighted, str)  # FILE[:WEIGHT]
MODEL = Read(_model, str)  # NAME, FILE, FOLDER or hf:MODEL, with or without :WEIGHT
LABELS = Read(_labels, str)  # FILE, with or without :LANGUAGE
ACOUSTIC = Read(_acoustic, str)  # NAME, FILE, or hf:MODEL with or without :LANGUAGE
BOOST = Read(_boosts, str)
OUTPUT = Written()
LATTICE_OUTPUT = Written(".slf", ".lat")  # a folder, or one file
