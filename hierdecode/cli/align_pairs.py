"""Finding the transcript of each utterance that `hierdecode align` was given."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from hierdecode.evidence.inputs import MATRIX_SUFFIXES, RECORDING_SUFFIXES, Item, read_inputs
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.failures import attempt
from hierdecode.io.files import STANDARD_STREAM, read_text, source_name
from hierdecode.io.transcripts import TRANSCRIPT_SUFFIXES, read_transcripts

Finder = Callable[[Item, str], str | Path]


class Pair(NamedTuple):
    item: Item
    name: str
    transcript: str | Path

    @property
    def source(self) -> str:
        return self.item.source

    @property
    def place(self) -> int | None:
        return self.item.place


def read_pairs(
    evidence: Path, transcript: Path | None, notation: str | None, column: str | None
) -> tuple[Iterator[Pair | HierdecodeError], bool]:
    """The pairs, and whether there are several."""
    if transcript and transcript.suffix.lower() in RECORDING_SUFFIXES | MATRIX_SUFFIXES:
        raise HierdecodeError("this is not a transcript; name the recording first, then its transcript", transcript)
    if evidence == STANDARD_STREAM and transcript in (None, STANDARD_STREAM):
        raise HierdecodeError("standard input holds the phonemes; name a file with the transcript")
    items = read_inputs([evidence], notation, column)
    opening = list(islice(items, 2))
    if not opening:
        raise HierdecodeError("holds nothing to align; name audio, posteriors or phonemes", source_name(evidence))
    if transcript is None or transcript.is_dir():
        find = _file_finder(evidence, transcript)
    elif len(opening) > 1:
        find = _line_finder(transcript, [item.id for item in opening if isinstance(item, Item) and item.id])
    else:
        return iter([_paired(opening[0], 1, lambda item, name: transcript)]), False
    return (_paired(item, number, find) for number, item in enumerate(chain(opening, items), 1)), len(opening) > 1


def _paired(item: Item | HierdecodeError, number: int, find: Finder) -> Pair | HierdecodeError:
    def pair(item: Item) -> Pair:
        found = find(item, name := item.name(number))
        return Pair(item, name, _own_line(found, name) if isinstance(found, Path) else found)

    return attempt(pair, item)


def _own_line(transcript: Path, name: str) -> str | Path:
    """The whole file, unless one line starts with the name. With letters and digits in it, that is an id."""
    if not transcript.is_file() or name.isdigit() or not any(map(str.isdigit, name)):
        return transcript
    named = [fields for line in read_text(transcript).splitlines() if (fields := line.split(maxsplit=1))[:1] == [name]]
    return "".join(named[0][1:]) if len(named) == 1 else transcript


def _line_finder(transcript: Path, known_ids: list[str]) -> Finder:
    sentences = read_transcripts(transcript, known_ids)

    def find(item: Item, name: str) -> str:
        if name not in sentences:
            raise HierdecodeError(
                f"{source_name(transcript)} has no line for '{name}'; add its id, a tab and its words"
            )
        return sentences[name]

    return find


def _file_finder(evidence: Path, folder: Path | None) -> Finder:
    @cache
    def transcripts_in(place: Path) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for file in sorted(place.glob("*")):
            if file.suffix.lower() in TRANSCRIPT_SUFFIXES:
                found[file.stem].append(file)
        return found

    def find(item: Item, name: str) -> Path:
        source = Path(item.source)
        if folder is None:
            places = [source.parent]
        else:
            places = [folder / source.parent.relative_to(evidence), folder] if evidence.is_dir() else [folder]
        stem = source.stem if source.is_file() and not item.place else name
        files = [file for place in places for file in transcripts_in(place).get(stem, ()) if file != source]
        if not files:
            if not isinstance(item.value, Path) or source.exists():
                raise HierdecodeError(f"found no {stem}.txt or {stem}.lab; add one, or name the transcript")
            raise HierdecodeError("no such file; check the path")
        return files[0]

    return find
