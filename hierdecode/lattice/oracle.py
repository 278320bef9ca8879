"""The path of a lattice that is closest to the right words."""

from dataclasses import dataclass

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.lattice import _edit
from hierdecode.lattice.data import LatticeData
from hierdecode.lattice.hypothesis import Hypothesis
from hierdecode.lattice.paths import hypothesis_of
from hierdecode.lattice.splitting import one_label_an_arc
from hierdecode.text.comparable import comparable_words

MAX_CELLS = 250_000_000  # nodes times reference words, at 4 bytes each


@dataclass(frozen=True)
class Oracle:
    hypothesis: Hypothesis
    errors: int
    reference_words: int

    @property
    def text(self) -> str:
        return self.hypothesis.text


def oracle(lattice: LatticeData, reference: str) -> Oracle:
    right = comparable_words(reference)
    if lattice.node_count * len(right) > MAX_CELLS:
        raise HierdecodeError(f"nodes times reference words exceed {MAX_CELLS:,}; prune or split the lattice")
    number = {text: index for index, text in enumerate(right)}
    labels = [[number.get(part, len(right)) for part in comparable_words(text)] for text in lattice.words]
    source, target, label, arc, _ = one_label_an_arc(lattice, labels)
    wanted = np.array([number[text] for text in right], np.int32)
    errors, path = _edit.closest_path(source, target, label, int(target.max()) + 1, wanted)
    return Oracle(hypothesis_of(lattice, np.unique(arc[path])), errors, len(right))
