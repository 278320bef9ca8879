"""How well `align` marks wrong transcripts, whether it keeps its way through an hour, and what a report costs.

python benchmarks/alignment.py mistakes [KIND...]
python benchmarks/alignment.py swaps [KIND...]
python benchmarks/alignment.py long [MINUTES]
python benchmarks/alignment.py subtitles [MINUTES] [FILMS]
python benchmarks/alignment.py report
"""

import json
import random
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from measuring import HIERDECODE, SHARED, run_timed
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from hierdecode import Audio, Decoder, HierdecodeError, Lexicon
from hierdecode.alignment.subtitle_files import Cue, Subtitles, composed
from hierdecode.export.subtitles import cues as subtitle_cues
from hierdecode.export.textgrid import Interval
from hierdecode.export.timed import render_alignment
from hierdecode.io.transcripts import read_transcripts

REFERENCES = read_transcripts(SHARED / "speech/dev.ref.txt")
RECORDINGS = sorted((SHARED / "speech/dev").iterdir())
HELD_OUT = 2  # the first of every few utterances; tuning took those from 0
SLACK_SECONDS = 0.1


def sources(kinds: tuple[str, ...]) -> Iterator[tuple[str, Decoder, Mapping[str, Any], dict[str, str]]]:
    """Each kind of evidence, with a quarter of its utterances on which nothing was tuned."""
    recognisers, voices = SHARED / "recognisers", SHARED / "speech/voices"
    held_out = dict(sorted(REFERENCES.items())[HELD_OUT::4])
    found = {
        "audio": (None, {file.stem: file for file in RECORDINGS}, held_out),
        "voices": (
            None,
            {file.stem: file for file in voices.iterdir()},
            dict(sorted(read_transcripts(voices.with_suffix(".ref.txt")).items())[HELD_OUT::7]),
        ),
        "phones": (recognisers / "phones.labels", np.load(recognisers / "dev.phones.npz"), held_out),
        "letters": (recognisers / "letters.labels", np.load(recognisers / "dev.letters.npz"), held_out),
        "phonemes": (None, read_transcripts(recognisers / "dev.phonemes.txt"), held_out),
    }
    for kind in kinds or found:
        labels, evidence, references = found[kind]
        yield kind, Decoder(labels=labels), evidence, references


def mistakes(*kinds: str) -> None:
    """Each utterance with its right transcript, then with a word changed, one added and one left out."""
    pool = " ".join(REFERENCES.values()).split()
    print("| Evidence | Right words | Mismatches | Not spoken | Changed | Added | Called not spoken | Missing | Of |")
    for kind, decoder, evidence, references in sources(kinds):
        chance, counts = random.Random(1), Counter[str]()
        for name, text in references.items():
            words, right = text.split(), decoder.align(evidence[name], text)
            unspoken = sum(word.doubt == "not spoken" for word in right.words)
            counts.update(words=len(words), doubts=len(right.doubts), unspoken=unspoken)
            if len(words) < 9:
                continue
            middle, missing = len(words) // 2, right.words[-2]
            changed, added = chance.sample([word for word in pool if word not in words], 2)
            edited = [words[0], changed, *words[2:middle], added, *words[middle:-2], words[-1]]
            wrong = decoder.align(evidence[name], " ".join(edited))
            counts.update(
                changed=int(wrong.words[1].doubt is not None),
                added=int(wrong.words[middle].doubt is not None),
                skipped=int(wrong.words[middle].doubt == "not spoken"),
                missing=int(any(doubt.start < missing.end and doubt.end > missing.start for doubt in wrong.doubts)),
                edits=1,
            )
        print(f"| {kind} | {' | '.join(map(str, counts.values()))} |", flush=True)


class Swapper:
    """Draws a word of dev-clean at a given distance in phones from another, common words more often."""

    def __init__(self) -> None:
        self._lexicon, self._chance = Lexicon.load(), random.Random(1)
        texts = read_transcripts(SHARED / "speech/dev-clean-all.ref.txt").values()
        counts = Counter(word for text in texts for word in text.lower().split() if word in self._lexicon)
        rows = [(word, variant.phones) for word in counts for variant in self._lexicon.pronunciations(word)]
        self._words, self._weights = list(counts), np.sqrt(list(counts.values()))
        self._phones = [phones for _, phones in rows]
        self._firsts = np.flatnonzero([at == 0 or row[0] != rows[at - 1][0] for at, row in enumerate(rows)])

    def swap(self, word: str, distance: int) -> str | None:
        """3 stands for any greater distance too. The nearest variants of the two words count."""
        if not (own := [variant.phones for variant in self._lexicon.pronunciations(word.strip(".,?!").lower())]):
            return None
        distances = np.minimum.reduceat(cdist(own, self._phones, scorer=Levenshtein.distance).min(0), self._firsts)
        weights = self._weights * (np.minimum(distances, 3) == distance)
        return self._chance.choices(self._words, weights)[0] if weights.any() else None


def swaps(*kinds: str) -> None:
    """Every twelfth word is swapped, three times over. Right words are those of the unchanged transcripts."""
    print("| Evidence | Marked: right | neighbour | 1 | 2 | 3+ | At 2%: 1 | 2 | 3+ | goodness | Counts |")
    for kind, decoder, evidence, references in sources(kinds):
        swapper, fits = Swapper(), defaultdict(list)
        for number, (name, text) in enumerate(references.items()):
            for offset in (None, 1, 5, 9):
                words, classes = text.split(), {}
                for at in range(offset or len(words), len(words), 12):
                    distance = (1, 2, 2, 3)[(number + at // 4) % 4]
                    if other := swapper.swap(words[at], distance):
                        words[at], classes = other, classes | {at - 1: "neighbour", at: distance, at + 1: "neighbour"}
                for at, word in enumerate(
                    decoder.align(evidence[name], " ".join(words)).words if classes or not offset else ()
                ):
                    if word.spoken:
                        fits[classes.get(at) if offset else "right"].append((bool(word.doubt), word.goodness or 0))
        table = {key: np.array(fits[key]) for key in ("right", "neighbour", 1, 2, 3)}
        threshold = np.quantile(table["right"][:, 1], 0.02, method="lower")
        shares = [
            *(rows[:, 0].mean() for rows in table.values()),
            *((table[n][:, 1] < threshold).mean() for n in (1, 2, 3)),
        ]
        sizes = " ".join(str(len(rows)) for rows in table.values())
        print(f"| {kind} | {' | '.join(f'{share:.1%}' for share in shares)} | {threshold:.2f} | {sizes} |", flush=True)


def long(minutes: str = "60") -> None:
    """The dev recordings end to end. The transcript lacks runs of their sentences, and has runs of others."""
    unspoken = (
        text
        for name, text in read_transcripts(SHARED / "speech/dev-clean-all.ref.txt").items()
        if name not in REFERENCES
    )
    left_out, put_in = {5, *range(20, 30), *range(200, 240)}, {12: 1, 38: 20, 150: 100, 240: 10}
    words, bounds, seconds = [], [], 0.0
    with tempfile.TemporaryDirectory() as folder:
        audio, transcript = Path(folder, "long.wav"), Path(folder, "long.txt")
        with soundfile.SoundFile(audio, "w", 16_000, 1) as sound:
            for number, file in enumerate(cycle(RECORDINGS)):
                if seconds >= 60 * float(minutes):
                    break
                sound.write(soundfile.read(file)[0])
                start, seconds = seconds, sound.frames / sound.samplerate
                added = [word for _ in range(put_in.get(number, 0)) for word in next(unspoken).split()]
                spoken = [] if number in left_out else REFERENCES[file.stem].split()
                words += added + spoken
                bounds += [None] * len(added) + [(start - SLACK_SECONDS, seconds + SLACK_SECONDS)] * len(spoken)
        transcript.write_text(" ".join(words))
        run = run_timed(HIERDECODE, "align", audio, transcript, "--format", "json")
    counts = Counter[str]()
    for word, limits in zip(json.loads(run.stdout)["words"], bounds, strict=True):
        if limits is None:
            counts["unspoken, marked" if word["doubt"] else "unspoken, not marked"] += 1
        elif word["doubt"] == "not spoken":
            counts["spoken, marked as not spoken"] += 1
        else:
            inside = limits[0] <= word["start"] and word["end"] <= limits[1]
            counts["spoken, inside its recording" if inside else "spoken, elsewhere"] += 1
    print(f"{seconds / 60:.1f} minutes: {run.cpu_seconds:.0f} s of CPU, {run.peak_megabytes:.0f} MB")
    print(*(f"{count:6} {outcome}" for outcome, count in sorted(counts.items())), sep="\n")


def subtitles(minutes: str = "3", films: str = "4") -> None:
    """Dev recordings with pauses between them. Their cues are mistimed, and their words changed in several ways."""
    decoder, errors, refused = Decoder(), defaultdict(list), Counter[str]()
    others = " ".join(REFERENCES.values()).lower().split()
    for film in range(int(films)):
        chance = random.Random(film)
        audio, cues = _film(decoder, chance, 60 * float(minutes))
        rate, shift = chance.choice([1, 25 / 23.976, 23.976 / 25, 1.013]), chance.uniform(2, 40)
        for name, change in _changes(chance, others).items():
            source = _film(decoder, chance, 60 * float(minutes))[1] if name == "Another film's" else cues
            given = [Cue(rate * start + shift, rate * end + shift, change(text.split())) for start, end, text in source]
            try:
                retimed = render_alignment("srt", "", decoder.align(audio, composed(given, "srt")))
                errors[name] += [
                    abs(new.start - old.start) for new, old in zip(Subtitles.parse(retimed).cues, source, strict=True)
                ]
            except HierdecodeError:
                refused[name] += 1
    print("| Subtitles | Films refused | Median error, s | Within 0.5 s | Worst, s |\n|---|---|---|---|---|")
    for name in _changes(chance, others):
        found = np.array(errors[name])
        figures = f"{np.median(found):.2f} | {np.mean(found <= 0.5):.1%} | {found.max():.2f}" if len(found) else "| |"
        print(f"| {name} | {refused[name]} of {films} | {figures} |")


def _film(decoder: Decoder, chance: random.Random, seconds: float) -> tuple[Audio, list[Cue]]:
    parts, cues, reached = [], [], 0.0
    for file in chance.sample(RECORDINGS * 3, 3 * len(RECORDINGS)):
        if reached < seconds:
            words = decoder.align(file, REFERENCES[file.stem].lower(), trust=True).words
            spans = subtitle_cues([Interval(word.start, word.end, word.text) for word in words])
            cues += [Cue(reached + start, reached + end, text) for start, end, text in spans]
            parts += [soundfile.read(file, dtype="float32")[0], np.zeros(chance.randrange(32_000), np.float32)]
            reached = sum(map(len, parts)) / 16_000
    return Audio(np.concatenate(parts), 16_000), cues


def _changes(chance: random.Random, others: list[str]) -> dict[str, Any]:
    def reworded(share: float) -> Any:
        return lambda words: " ".join(chance.choice(others) if chance.random() < share else word for word in words)

    cyrillic = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопярстувшщыз")
    return {
        "Verbatim": " ".join,
        "A third of the words left out": lambda words: " ".join([w for w in words if chance.random() > 1 / 3] or words),
        "Half the words changed": reworded(0.5),
        "Half the cues changed whole": lambda words: reworded(chance.randrange(2))(words),
        "All words changed": reworded(1),
        "Another script": lambda words: " ".join(words).translate(cyrillic),
        "Another film's": " ".join,
    }


def report() -> None:
    """What `decode --report` adds to a batch."""
    batches = {"every 8th recording": RECORDINGS[::8], "all phoneme strings": [SHARED / "recognisers/dev.phonemes.txt"]}
    print(f"{len(RECORDINGS[::8])} recordings, {sum(soundfile.info(file).duration for file in RECORDINGS[::8]):.0f} s")
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "report.html")
        for name, inputs in batches.items():
            plain, reported = (run_timed(HIERDECODE, "decode", *inputs, *more) for more in ([], ["--report", page]))
            seconds = f"{plain.cpu_seconds:.1f} s | {reported.cpu_seconds:.1f} s"
            print(f"| {name} | {seconds} | {page.stat().st_size / 1e6:.1f} MB |")


if __name__ == "__main__":
    {"mistakes": mistakes, "swaps": swaps, "long": long, "subtitles": subtitles, "report": report}[sys.argv[1]](
        *sys.argv[2:]
    )
