"""Many utterances: finding the transcript of each, and aligning those of one speaker together."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cache, partial
from itertools import chain, groupby, islice
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from hierdecode.alignment.aligner import Draft, TranscriptAligner
from hierdecode.alignment.results import Alignment
from hierdecode.alignment.transcript import SUFFIXES
from hierdecode.batch.mapping import map_in_order
from hierdecode.evidence.inputs import MATRIX_SUFFIXES, RECORDING_SUFFIXES, Item
from hierdecode.evidence.scorer import Evidence
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.failures import attempt, with_good_items
from hierdecode.io.files import STANDARD_STREAM, read_text, source_name
from hierdecode.io.transcripts import read_transcripts

Transcripts = Path | Mapping[str, str | Path] | Sequence[str | Path] | None
Finder = Callable[[Item, str], str | Path]

_ADAPTED_TOGETHER = 20  # recordings


class Pair(NamedTuple):
    item: Item
    name: str
    transcript: str | Path
    path: PurePath | None = None  # of a recording inside the folder that was named, without its suffix

    @property
    def id(self) -> str:
        return self.name

    @property
    def source(self) -> str:
        return self.item.source

    @property
    def place(self) -> int | None:
        return self.item.place

    @property
    def speaker(self) -> PurePath | None:
        """The subfolder that it is in."""
        return self.path.parent if self.path and self.path.parent.name else None


class Aligned(NamedTuple):
    pair: Pair
    evidence: Evidence
    alignment: Alignment


def align_pairs(
    aligner: TranscriptAligner, prepare: Callable[[Item], Evidence], pairs: Iterable[Pair | HierdecodeError], jobs: int
) -> Iterator[Aligned | HierdecodeError]:
    """In order, with an error in the place of each bad pair."""
    return chain.from_iterable(map_in_order(partial(_align_speaker, aligner, prepare), _by_speaker(pairs), jobs))


def _by_speaker(pairs: Iterable[Pair | HierdecodeError]) -> Iterator[list[Pair | HierdecodeError]]:
    speaker = None

    def speaker_of(pair: Pair | HierdecodeError) -> PurePath | None:
        nonlocal speaker
        speaker = pair.speaker if isinstance(pair, Pair) else speaker
        return speaker

    for folder, group in groupby(pairs, speaker_of):
        while some := list(islice(group, _ADAPTED_TOGETHER if folder else 1)):
            yield some


def _align_speaker(
    aligner: TranscriptAligner, prepare: Callable[[Item], Evidence], pairs: Sequence[Pair | HierdecodeError]
) -> list[Aligned | HierdecodeError]:
    def draft(pair: Pair) -> tuple[Pair, Draft]:
        return pair, aligner.draft(prepare(pair.item), pair.transcript, files)

    def finish(draft: Draft, pair: Pair) -> Aligned:
        return Aligned(pair, draft.evidence, aligner.finish(draft))

    def adapt_and_finish(drafts: list[tuple[Pair, Draft]]) -> list[Aligned | HierdecodeError]:
        aligner.adapt([draft for _, draft in drafts])
        return [attempt(partial(finish, draft), pair) for pair, draft in drafts]

    with ExitStack() as files:
        return with_good_items(adapt_and_finish, [attempt(draft, pair) for pair in pairs])


def read_pairs(
    evidence: Iterable[Any] | Path,
    transcripts: Transcripts,
    read: Callable[[Iterable[Any] | Path], Iterator[Item | HierdecodeError]],
) -> tuple[Iterator[Pair | HierdecodeError], bool]:
    """The pairs, and whether there are several."""
    if isinstance(evidence, str) or isinstance(transcripts, str):
        raise HierdecodeError("a batch takes lists, mappings or Paths; use align for one utterance")
    if isinstance(transcripts, Path) and transcripts.suffix.lower() in RECORDING_SUFFIXES | MATRIX_SUFFIXES:
        raise HierdecodeError("this is not a transcript; name the recording first, then its transcript", transcripts)
    named = evidence if isinstance(evidence, Path) else None
    if named == STANDARD_STREAM and transcripts in (None, STANDARD_STREAM):
        raise HierdecodeError("standard input holds the evidence; name a file with the transcript")
    items = read(evidence)
    opening = list(islice(items, 2))
    if named and not opening:
        raise HierdecodeError("holds nothing to align; name audio, posteriors or phonemes", source_name(named))
    find = _finder(named, transcripts, opening)
    return map(partial(attempt, partial(_paired, named, find)), chain(opening, items)), len(opening) > 1


def _finder(evidence: Path | None, transcripts: Transcripts, opening: Sequence[Item | HierdecodeError]) -> Finder:
    if isinstance(transcripts, Mapping):
        return partial(_by_name, transcripts, "the mapping")
    if isinstance(transcripts, Sequence):
        numbered = {str(number): transcript for number, transcript in enumerate(transcripts, 1)}
        return lambda item, name: _by_name(numbered, "the list", item, str(item.number))
    if transcripts is None or transcripts.is_dir():
        return _file_finder(evidence, transcripts)
    if len(opening) == 1:
        return lambda item, name: transcripts
    known_ids = [item.id for item in opening if isinstance(item, Item) and item.id]
    return partial(_by_name, read_transcripts(transcripts, known_ids), source_name(transcripts))


def _paired(evidence: Path | None, find: Finder, item: Item) -> Pair:
    found, file = find(item, name := item.name()), Path(item.source)
    path = file.relative_to(evidence).with_suffix("") if evidence and evidence.is_dir() and file.is_file() else None
    return Pair(item, name, _own_line(found, name) if isinstance(found, Path) else found, path)


def _own_line(transcript: Path, name: str) -> str | Path:
    """The whole file, unless one line starts with the name. With letters and digits in it, that is an id."""
    is_plain = transcript.is_file() and transcript.suffix.lower() not in SUFFIXES[2:]
    if not is_plain or name.isdigit() or not any(map(str.isdigit, name)):
        return transcript
    named = [fields for line in read_text(transcript).splitlines() if (fields := line.split(maxsplit=1))[:1] == [name]]
    return "".join(named[0][1:]) if len(named) == 1 else transcript


def _by_name(transcripts: Mapping[str, str | Path], source: str, item: Item, name: str) -> str | Path:
    if name not in transcripts:
        raise HierdecodeError(f"{source} has no line for '{name}'; add its id and its words")
    return transcripts[name]


def _file_finder(evidence: Path | None, folder: Path | None) -> Callable[[Item, str], Path]:
    @cache
    def transcripts_in(place: Path) -> dict[str, list[Path]]:
        found = defaultdict(list)
        files = (file for file in place.glob("*") if file.suffix.lower() in SUFFIXES)
        for file in sorted(files, key=lambda file: (SUFFIXES.index(file.suffix.lower()), file)):
            found[file.stem].append(file)
        return found

    def find(item: Item, name: str) -> Path:
        source = Path(item.source)
        if folder is None:
            places = [source.parent]
        else:
            places = (
                [folder / source.parent.relative_to(evidence), folder] if evidence and evidence.is_dir() else [folder]
            )
        stem = source.stem if source.is_file() and not item.place else name
        files = [file for place in places for file in transcripts_in(place).get(stem, ()) if file != source]
        if not files:
            if not isinstance(item.value, Path) or source.exists():
                raise HierdecodeError(f"found no {stem}.txt or {stem}.lab; add one, or name the transcript")
            raise HierdecodeError("no such file; check the path")
        return files[0]

    return find
