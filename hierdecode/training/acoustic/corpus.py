"""Finding recordings and transcripts: LibriSpeech folders, Kaldi data folders, and audio beside its transcripts."""

import math
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from hierdecode.alignment.transcript import SUFFIXES, Transcript
from hierdecode.evidence.audio.files.formats import RECORDING_SUFFIXES
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import read_lines

_CHAPTER_SUFFIX = ".trans.txt"


@dataclass(frozen=True)
class Utterance:
    name: str  # for messages
    audio: Path
    text: str
    start: float = 0.0  # seconds
    end: float = math.inf


Found = Utterance | HierdecodeError


def find_utterances(folders: Iterable[Path]) -> Iterator[Found]:
    """Every utterance in and under the folders, once, or the reason why it cannot be used."""
    visited = set()
    for top in folders:
        if not top.is_dir():
            raise HierdecodeError("not a folder; name a folder of recordings and transcripts", top)
        for name, subfolders, names in os.walk(top, followlinks=True):
            folder = Path(name)
            files = [folder / name for name in sorted(names) if not name.startswith(".")]
            subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
            if folder.resolve() in visited:
                subfolders.clear()
            elif "wav.scp" in names:
                subfolders.clear()  # Kaldi keeps split copies of the same lists there
                yield from _kaldi_folder(folder)
            else:
                yield from _audio_folder(files)
            visited.add(folder.resolve())


def _keyed_lines(path: Path) -> dict[str, str]:
    entries: dict[str, str] = {}
    for number, line in enumerate(read_lines(path), 1):
        if fields := line.split(maxsplit=1):
            key, rest = fields[0], "".join(fields[1:]).strip()
            if entries.setdefault(key, rest) != rest:
                raise HierdecodeError(f"the id '{key}' has two different lines; keep one", path, number)
    return entries


def _audio_folder(files: list[Path]) -> Iterator[Found]:
    chapters: dict[str, str] = {}
    for path in files:
        if path.name.lower().endswith(_CHAPTER_SUFFIX):
            chapters |= _keyed_lines(path)
    beside = {path.stem: path for suffix in reversed(SUFFIXES) for path in files if path.suffix.lower() == suffix}
    recordings = {path.stem: path for path in files if path.suffix.lower() in RECORDING_SUFFIXES}
    for stem, audio in recordings.items():
        try:
            if stem not in chapters and stem not in beside:
                raise HierdecodeError(f"has no transcript; put {stem}.txt beside it", audio)
            if stem in chapters:
                yield Utterance(str(audio), audio, chapters[stem])
                continue
            for lines, start, end, speaker in Transcript.of(beside[stem]).turns:
                name = str(audio) if speaker is None else f"{audio}, {speaker} at {start:g} s"
                yield Utterance(name, audio, " ".join(lines), start, end)
        except HierdecodeError as error:
            yield error
    for stem in sorted(chapters.keys() - recordings.keys()):
        yield HierdecodeError("has a transcript but no recording; add the audio file", files[0].parent / stem)


def _kaldi_folder(folder: Path) -> Iterator[Found]:
    recordings, texts = _keyed_lines(folder / "wav.scp"), _keyed_lines(folder / "text")
    has_segments = (folder / "segments").exists()
    segments = _keyed_lines(folder / "segments") if has_segments else {}
    for key in sorted({*texts, *(segments or recordings)}, key=lambda key: (segments.get(key, ""), key)):
        name = f"{folder}, utterance {key}"
        try:
            recording, start, end = _segment(segments.get(key, "")) if has_segments else (key, 0.0, math.inf)
            if key not in texts or recording not in recordings:
                raise HierdecodeError(f"has no line in {'wav.scp' if key in texts else 'text'}; add one")
            yield Utterance(name, _recording_path(recordings[recording], folder), texts[key], start, end)
        except HierdecodeError as error:
            yield error.at(name)


def _segment(line: str) -> tuple[str, float, float]:
    problem = HierdecodeError("has no usable line in segments; write: utterance, recording, start, end")
    try:
        recording, first, last = line.split()
        start, end = float(first), float(last)
    except ValueError:
        raise problem from None
    end = math.inf if end == -1 else end  # Kaldi's way to say "to the end"
    if not 0 <= start < end:
        raise problem
    return recording, start, end


def _recording_path(entry: str, folder: Path) -> Path:
    if entry.endswith("|"):
        words = entry[:-1].split()
        if words[:1] != ["flac"] or sorted(words[1:-1]) != ["-c", "-d", "-s"]:  # as Kaldi's LibriSpeech recipe has it
            raise HierdecodeError("wav.scp gives a command, and commands are not run; name an audio file")
        entry = words[-1]
    # Kaldi's paths are relative to the recipe, which is usually the data folder's grandparent.
    places = [base / entry for base in (folder, folder.resolve().parent.parent, Path())]
    return next((path for path in places if os.path.isfile(path)), places[0])  # noqa: PTH113 (never raises)
