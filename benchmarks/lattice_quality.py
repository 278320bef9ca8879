"""How good the decoder's lattices are: oracle errors, a second n-gram pass, MBR, and the calibration of confidence.

Usage: python benchmarks/lattice_quality.py [--picture FILE.png]. The picture needs matplotlib.
"""

import argparse

import numpy as np
from measuring import SHARED
from rapidfuzz.distance import Levenshtein

from hierdecode import Decoder, LanguageModel, Lattice, Lexicon
from hierdecode.evidence.inputs import read_inputs
from hierdecode.io.transcripts import read_transcripts
from hierdecode.text.comparable import comparable_words
from hierdecode.text.word_errors import wer

REFERENCES = read_transcripts(SHARED / "speech/dev.ref.txt")
PHONEMES = "recognisers/dev.phonemes.txt"
BINS = 10
LEAST_PLOTTED_WORDS = 20


def lattices_of(source: str, **options: object) -> dict[str, Lattice]:
    decoder = Decoder(**options)
    return {item.id: decoder.decode(item.value, lattice=True).lattice for item in read_inputs([SHARED / source])}


def percent_wrong(sentences: dict[str, str]) -> float:
    return 100 * wer({name: REFERENCES[name] for name in sentences}, sentences).rate


def best_wer(lattices: dict[str, Lattice]) -> float:
    return percent_wrong({name: lattice.best().text for name, lattice in lattices.items()})


def report_oracle(title: str, lattices: dict[str, Lattice]) -> None:
    oracle = percent_wrong({name: lattice.oracle(REFERENCES[name]).text for name, lattice in lattices.items()})
    best = best_wer(lattices)
    print(f"{title} ({len(lattices)}): best path {best:.2f}, oracle {oracle:.2f}, ratio {oracle / best:.2f}")


def judged_words(lattices: dict[str, Lattice]) -> tuple[np.ndarray, np.ndarray]:
    """Each best word's confidence, and whether it is right."""
    confidences, verdicts = [], []
    for name, lattice in lattices.items():
        words = lattice.confidences()
        right = np.zeros(len(words), bool)
        found = [" ".join(comparable_words(each.word.text)) for each in words]
        for block in Levenshtein.opcodes(found, comparable_words(REFERENCES[name])):
            right[block.src_start : block.src_end] = block.tag == "equal"
        confidences += [each.confidence for each in words]
        verdicts += right.tolist()
    return np.array(confidences), np.array(verdicts)


def calibration(confidence: np.ndarray, right: np.ndarray) -> tuple[float, np.ndarray]:
    """The expected calibration error, and each bin's words, mean confidence and share of right words."""
    bins = np.minimum(confidence * BINS, BINS - 1).astype(int)
    curve = np.array(
        [[(at := bins == each).sum(), confidence[at].mean(), right[at].mean()] for each in np.unique(bins)]
    )
    return float(np.average(abs(curve[:, 1] - curve[:, 2]), weights=curve[:, 0])), curve


def draw(curves: dict[str, np.ndarray], path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4.4, 4.2), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="0.7", linestyle="--", label="perfect")
    for name, curve in curves.items():
        axes.plot(*curve[curve[:, 0] >= LEAST_PLOTTED_WORDS, 1:].T, marker="o", markersize=4, label=name)
    axes.set(xlabel="Confidence", ylabel="Share of words that are right", xlim=(0, 1.02), ylim=(0, 1.02))
    axes.legend(frameon=False)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--picture")
    options = parser.parse_args()

    lattices, lexicon, trigram = lattices_of(PHONEMES), Lexicon.load(), LanguageModel.load("trigram")
    words = sum(len(text.split()) for text in REFERENCES.values())
    print(f"{sum(lattice.arc_count for lattice in lattices.values()) / words:.1f} arcs for each reference word")
    report_oracle("All utterances", lattices)
    known = [name for name, text in REFERENCES.items() if all(word in lexicon for word in text.split())]
    report_oracle("With all words in the lexicon", {name: lattices[name] for name in known})
    bigram = lattices_of(PHONEMES, lm="bigram")
    rescored = {name: lattice.rescore(trigram) for name, lattice in bigram.items()}
    print(f"Bigram: {best_wer(bigram):.2f}, then trigram {best_wer(rescored):.2f}")

    kinds = {
        "phoneme strings": lattices,
        "phone posteriors": lattices_of("recognisers/dev.phones.npz", labels=SHARED / "recognisers/phones.labels"),
        "audio": lattices_of("speech/dev"),
    }
    curves = {}
    for kind, found in kinds.items():
        confidence, right = judged_words(found)
        error, curves[kind] = calibration(confidence, right)
        mbr = percent_wrong({name: lattice.mbr().text for name, lattice in found.items()})
        print(f"{kind}: WER {best_wer(found):.2f}, with MBR {mbr:.2f}; calibration error {error:.3f}", end=", ")
        print(f"mean confidence {confidence.mean():.3f}, right {right.mean():.3f}")
    if options.picture:
        draw(curves, options.picture)


if __name__ == "__main__":
    main()
