"""How well `align` marks wrong transcripts, whether it keeps its way through an hour, and what a report costs.

python benchmarks/alignment.py mistakes
python benchmarks/alignment.py long [MINUTES]
python benchmarks/alignment.py report
"""

import json
import random
import sys
import tempfile
from collections import Counter
from itertools import cycle
from pathlib import Path

import numpy as np
import soundfile
from measuring import HIERDECODE, SHARED, run_timed

from hierdecode import Decoder
from hierdecode.io.transcripts import read_transcripts

REFERENCES = read_transcripts(SHARED / "speech/dev.ref.txt")
RECORDINGS = sorted((SHARED / "speech/dev").iterdir())
SLACK_SECONDS = 0.1


def mistakes() -> None:
    """Every third utterance with its right transcript, then with a word changed, one added and one left out."""
    recognisers = SHARED / "recognisers"
    sources = {
        "audio": (Decoder(), {file.stem: file for file in RECORDINGS}),
        "phone posteriors": (Decoder(labels=recognisers / "phones.labels"), np.load(recognisers / "dev.phones.npz")),
        "letter posteriors": (Decoder(labels=recognisers / "letters.labels"), np.load(recognisers / "dev.letters.npz")),
        "phonemes": (Decoder(), read_transcripts(recognisers / "dev.phonemes.txt")),
    }
    pool = " ".join(REFERENCES.values()).split()
    print("| Evidence | Doubts per 100 right words | Changed word marked | Added word marked | Missing word marked |")
    for kind, (decoder, evidence) in sources.items():
        chance, counts = random.Random(1), Counter[str]()
        for name in sorted(REFERENCES)[2::3]:
            words, right = REFERENCES[name].split(), decoder.align(evidence[name], REFERENCES[name])
            counts.update(words=len(words), doubts=len(right.doubts))
            if len(words) < 9:
                continue
            middle, missing = len(words) // 2, right.words[-2]
            changed, added = chance.sample([word for word in pool if word not in words], 2)
            edited = [words[0], changed, *words[2:middle], added, *words[middle:-2], words[-1]]
            wrong = decoder.align(evidence[name], " ".join(edited))
            counts.update(
                edits=1,
                changed=int(wrong.words[1].doubt is not None),
                added=int(wrong.words[middle].doubt is not None),
                missing=int(any(doubt.start < missing.end and doubt.end > missing.start for doubt in wrong.doubts)),
            )
        found = " | ".join(f"{counts[edit]} of {counts['edits']}" for edit in ("changed", "added", "missing"))
        print(f"| {kind} | {100 * counts['doubts'] / counts['words']:.1f} of {counts['words']} | {found} |", flush=True)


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
    {"mistakes": mistakes, "long": long, "report": report}[sys.argv[1]](*sys.argv[2:])
