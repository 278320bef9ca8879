"""Three simulated recognisers with independent phone errors, combined by hierdecode and by SCTK's ROVER.

Needs `sctk` on the PATH. ROVER gets each word's time and confidence, and the best of several settings.
"""

import subprocess
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
from corruption import everyday_utterances

from hierdecode import Decoder, Lattice, Result, wer

ERROR_RATE, SENTENCES, RECOGNISERS = 0.15, 1000, 3
SECONDS_PER_SYMBOL = 0.1


def rover(systems: list[list[Result]], *options: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        inputs = []
        for number, results in enumerate(systems):
            with Path(folder, f"{number}.ctm").open("w") as ctm:
                for at, result in enumerate(results):
                    print(f"u{at:05} A 0.00 0.01 <start> 1.0", file=ctm)  # ROVER needs every id in every file
                    for each in result.confidences():
                        start, end = (SECONDS_PER_SYMBOL * time for time in (each.word.start, each.word.end))
                        times = f"{start + 0.01:.2f} {max(end - start, 0.01):.2f}"
                        print(f"u{at:05} A {times} {each.word.text} {each.confidence:.4f}", file=ctm)
            inputs += ["-h", ctm.name, "ctm"]
        output = Path(folder, "rover.ctm")
        subprocess.run(["sctk", "rover", *inputs, "-o", output, *options], check=True, capture_output=True)
        words: list[list[str]] = [[] for _ in systems[0]]
        for name, _, _, _, word, *_ in map(str.split, output.read_text().splitlines()):
            words[int(name[1:])] += [word] * (word != "<start>")
    return [" ".join(sentence) for sentence in words]


def as_list(result: Result, folder: str) -> Lattice:
    rows = (f"u\t{rank}\t{each.total}\t{each.text}\n" for rank, each in enumerate(result.nbest(10), 1))
    (table := Path(folder, "list.tsv")).write_text("".join(rows))
    return Lattice.read(table)


def main() -> None:
    decoder = Decoder()
    heard = [everyday_utterances(ERROR_RATE, SENTENCES, seed) for seed in range(RECOGNISERS)]
    right = [sentence for _, sentence, _ in heard[0]]
    systems = [decoder.decode_many([phonemes for *_, phonemes in each], lattice=True) for each in heard]
    rates = [wer(right, results).rate for results in systems]
    mean, by_utterance = np.mean(rates), list(zip(*systems, strict=True))
    print(f"{wer(right, systems[0]).words:,} words; each recogniser:", ", ".join(f"{rate:.2%}" for rate in rates))

    def show(name: str, rate: float) -> None:
        print(f"| {name} | {100 * rate:.2f} | {rate / mean:.2f} |", flush=True)

    with tempfile.TemporaryDirectory() as folder:
        kinds = {
            "lattices": lambda result: result.lattice,
            "10-best lists": lambda result: as_list(result, folder),
            "transcripts": lambda result: result.text,
        }
        for name, answer in kinds.items():
            combined = [Lattice.combine(map(answer, results)).best() for results in by_utterance]
            show(f"hierdecode, {name}", wer(right, combined).rate)
    show("ROVER, votes alone", wer(right, rover(systems, "-m", "meth1", "-a", "1", "-c", "0")).rate)
    settings = product(("avgconf", "maxconf"), ("0.2", "0.5", "0.8"), ("0.3", "0.7"))
    tried = (rover(systems, "-m", method, "-a", alpha, "-c", null) for method, alpha, null in settings)
    show("ROVER, with confidences", min(wer(right, each).rate for each in tried))


if __name__ == "__main__":
    main()
