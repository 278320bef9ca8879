"""The path of a lattice that is closest to the right words."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.transcripts import comparable_words
from hierdecode.lattice import _edit
from hierdecode.lattice.canonical import NO_WORD
from hierdecode.lattice.hypothesis import Hypothesis
from hierdecode.lattice.paths import hypothesis_of

if TYPE_CHECKING:
    from hierdecode.lattice.lattice import Lattice

MAX_CELLS = 250_000_000  # nodes times reference words, at 4 bytes each


@dataclass(frozen=True)
class Oracle:
    hypothesis: Hypothesis
    errors: int
    reference_words: int

    @property
    def text(self) -> str:
        return self.hypothesis.text


def oracle(lattice: "Lattice", reference: str) -> Oracle:
    right = comparable_words(reference)
    if lattice.node_count * len(right) > MAX_CELLS:
        raise HierdecodeError(f"nodes times reference words exceed {MAX_CELLS:,}; prune or split the lattice")
    number = {text: index for index, text in enumerate(right)}
    labels = [number.get(" ".join(comparable_words(text)), len(right)) for text in lattice.words]
    word = np.array([*labels, NO_WORD], np.int32)[lattice.word]
    wanted = np.array([number[text] for text in right], np.int32)
    errors, path = _edit.closest_path(lattice.source, lattice.target, word, lattice.node_count, wanted)
    return Oracle(hypothesis_of(lattice, path), errors, len(right))
