"""CPU time of each lattice operation at ten thousand to a million arcs."""

import tempfile
import time
from pathlib import Path

import numpy as np

from hierdecode.language.ngram.model import LanguageModel
from hierdecode.lattice.lattice import Lattice

ARCS_PER_NODE = 4
SIZES = (10_000, 100_000, 1_000_000)


def random_lattice(arc_count: int, words: list[str]) -> Lattice:
    """Each node has arcs to the next three, so the utterance grows longer with the number of arcs."""
    rng = np.random.default_rng(0)
    last = arc_count // ARCS_PER_NODE
    source = np.arange(arc_count) // ARCS_PER_NODE
    target = np.minimum(source + 1 + np.arange(arc_count) % ARCS_PER_NODE % 3, last)
    acoustic, language = (-5 * rng.random((2, arc_count)) * (target - source)).round(3)
    word = rng.integers(len(words), size=arc_count)
    return Lattice(words, source, target, word, acoustic, language, times=np.arange(last + 1) / 100)


def measure(arc_count: int, model: LanguageModel, folder: Path) -> dict[str, float]:
    common = np.argsort(model.unigram_costs)[:5000]
    lattice = random_lattice(arc_count, [word for index in common if (word := model.vocabulary[index]).isalpha()])
    operations = {
        "Best path and posteriors": lambda: (lattice.best(), lattice.posteriors()),
        "Exact trigram rescoring": lambda: lattice.rescore(model),
        "10 best": lambda: lattice.nbest(10),
        "Word confidences": lattice.confidences,
        "Writing SLF": lambda: lattice.write(folder / "lattice.slf"),
        "Reading SLF": lambda: Lattice.read(folder / "lattice.slf"),
    }
    seconds = {}
    for name, operation in operations.items():
        started = time.process_time()
        operation()
        seconds[name] = time.process_time() - started
    return seconds


def main() -> None:
    model = LanguageModel.load("trigram")
    with tempfile.TemporaryDirectory() as folder:
        columns = [measure(size, model, Path(folder)) for size in SIZES]
    print("| CPU seconds |", " | ".join(f"{size:,} arcs" for size in SIZES), "|")
    print("|---" * (len(SIZES) + 1) + "|")
    for name in columns[0]:
        print(f"| {name} |", " | ".join(f"{column[name]:.3f}" for column in columns), "|")


if __name__ == "__main__":
    main()
