"""Trigram rescoring beside Kaldi's lattice-lmrescore-const-arpa, on the same lattices with the same model.

Usage: python benchmarks/lattice_kaldi.py [LATTICES...], with Kaldi's programs on the PATH.
Kaldi first determinises the lattices, untimed, as its own decoders would have.
"""

import math
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import median

from measuring import HIERDECODE, SHARED, run_timed

from hierdecode.io.transcripts import read_transcripts
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.lattice.formats.writing import write_lattices
from hierdecode.lattice.lattice import Lattice

DEFAULT_INPUTS = (SHARED / "formats/kaldi-lattice/ami/1.lat", SHARED / "formats/slf/pocketsphinx")
SIZES = (100_000, 1_000_000)  # in arcs; smaller inputs are repeated
RUNS = 5  # of each whole command, taken in turn; the median counts


def compile_model(model: LanguageModel, folder: Path) -> dict[str, int]:
    """Writes Kaldi's form of the model, which takes words as integers. Returns those."""
    label = {word: number for number, word in enumerate(model.vocabulary, 1)}
    model.save(folder / "words.arpa")
    with (folder / "words.arpa").open() as source, (folder / "labels.arpa").open("w") as target:
        for line in source:
            fields = line.rstrip("\n").split("\t")
            if len(fields) > 1:
                fields[1] = " ".join(str(label[word]) for word in fields[1].split())
            print(*fields, sep="\t", file=target)
    marks = [f"--{name}-symbol={label[word]}" for name, word in (("bos", "<s>"), ("eos", "</s>"), ("unk", "<unk>"))]
    run_timed("arpa-to-const-arpa", *marks, folder / "labels.arpa", folder / "model.carpa")
    (folder / "words.txt").write_text("<eps> 0\n" + "".join(f"{word} {number}\n" for word, number in label.items()))
    return label


def prepared(lattice: Lattice, label: dict[str, int]) -> Lattice:
    """Without its old language scores, and with the words that the model lacks as a rare one that it has."""
    words = [word.lower() if word.lower() in label else "aardvark" for word in lattice.words]
    return replace(lattice, words=words, language=None, weights=lattice.rescoring_weights or lattice.weights)


def compare(source: Path, least_arcs: int, model: LanguageModel, label: dict[str, int], folder: Path) -> str:
    words, text, binary, carpa = (folder / name for name in ("words.txt", "in.lat", "in.ark", "model.carpa"))
    originals = [prepared(lattice, label) for lattice in Lattice.read_all(source)]
    repeated = originals * math.ceil(least_arcs / sum(lattice.arc_count for lattice in originals))
    write_lattices((replace(each, id=f"u{number}") for number, each in enumerate(repeated)), folder / "raw.lat", words)
    run_timed("lattice-determinize-pruned", "--beam=20", f"ark:{folder}/raw.lat", f"ark:{binary}")
    run_timed("lattice-copy", f"ark:{binary}", f"ark,t:{text}")

    rescore = "lattice-lmrescore-const-arpa"
    (folder / "tiny.lat").write_text("tiny\n0 1 0 0,0,\n1\n\n")
    loading = run_timed(rescore, f"ark:{folder}/tiny.lat", carpa, f"ark:{folder}/out.ark")
    kaldi = run_timed(rescore, f"ark:{binary}", carpa, f"ark:{folder}/out.ark")
    pipelines = [
        [(HIERDECODE, "rescore", text, "--words", words)],
        [
            (rescore, f"ark:{text}", carpa, f"ark:{folder}/out.ark"),
            ("lattice-best-path", f"ark:{folder}/out.ark", f"ark,t:{folder}/kaldi.txt"),
        ],
    ]
    runs = [[sum(run_timed(*step).cpu_seconds for step in steps) for steps in pipelines] for _ in range(RUNS)]
    whole, from_text = map(median, zip(*runs, strict=True))
    lattices = list(Lattice.read_all(text, words))
    started = time.process_time()
    rescored = [lattice.rescore(model) for lattice in lattices]
    ours, theirs = time.process_time() - started, kaldi.cpu_seconds - loading.cpu_seconds

    answers = read_transcripts(folder / "kaldi.txt")
    same = sum(answers[each.id].split() == [str(label[word.text]) for word in each.best().words] for each in rescored)
    size = f"{len(lattices)} lattices, {sum(lattice.arc_count for lattice in lattices):,} arcs"
    times = f"{ours:.2f} | {theirs:.2f} | {theirs / ours:.1f} | {whole:.2f} | {from_text:.2f} | {from_text / whole:.1f}"
    return f"| {source.name} | {size} | {times} | {same} |"


def main() -> None:
    model = LanguageModel.load("trigram")
    with tempfile.TemporaryDirectory() as name:
        label = compile_model(model, Path(name))
        print("| Input | Size | Rescoring | Kaldi | Ratio | Whole command | Kaldi | Ratio | Same best path |")
        print("|---" * 9 + "|")
        for source in [*DEFAULT_INPUTS, *map(Path, sys.argv[1:])]:
            for size in SIZES[:1] if source in DEFAULT_INPUTS else SIZES:
                print(compare(source, size, model, label, Path(name)), flush=True)


if __name__ == "__main__":
    main()
