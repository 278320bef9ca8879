"""The path of a lattice that is closest to the right words."""

from dataclasses import dataclass

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.lattice import _edit, _graph
from hierdecode.lattice.bare import BareLattice
from hierdecode.lattice.canonical import NO_WORD
from hierdecode.lattice.hypothesis import Hypothesis
from hierdecode.lattice.paths import hypothesis_of
from hierdecode.text.word_errors import comparable_words

MAX_CELLS = 250_000_000  # nodes times reference words, at 4 bytes each


@dataclass(frozen=True)
class Oracle:
    hypothesis: Hypothesis
    errors: int
    reference_words: int

    @property
    def text(self) -> str:
        return self.hypothesis.text


def oracle(lattice: BareLattice, reference: str) -> Oracle:
    right = comparable_words(reference)
    if lattice.node_count * len(right) > MAX_CELLS:
        raise HierdecodeError(f"nodes times reference words exceed {MAX_CELLS:,}; prune or split the lattice")
    number = {text: index for index, text in enumerate(right)}
    labels = [[number.get(part, len(right)) for part in comparable_words(text)] for text in lattice.words]
    source, target, label, arc = _one_label_an_arc(lattice, [each or [NO_WORD] for each in [*labels, []]])
    wanted = np.array([number[text] for text in right], np.int32)
    errors, path = _edit.closest_path(source, target, label, int(target.max()) + 1, wanted)
    return Oracle(hypothesis_of(lattice, np.unique(arc[path])), errors, len(right))


def _one_label_an_arc(lattice: BareLattice, labels: list[list[int]]) -> list[np.ndarray]:
    """Sources, targets, labels and original arcs, where a word such as "42" or "worn-out" becomes a chain of arcs."""
    sizes = np.array([len(each) for each in labels])
    arc = np.repeat(np.arange(lattice.arc_count), sizes[lattice.word])
    place = np.arange(len(arc)) - np.searchsorted(arc, arc)
    label = np.concatenate(labels)[(np.cumsum(sizes) - sizes)[lattice.word[arc]] + place]
    # A chain's inner nodes are numbered just after its source, so that arcs still lead upwards.
    nodes, origin, is_inner = np.arange(lattice.node_count), lattice.source[arc], place > 0
    renumbered = nodes + np.searchsorted(origin[is_inner], nodes)
    source = np.where(is_inner, origin + np.cumsum(is_inner), renumbered[origin]).astype(np.int32)
    target = np.where(np.roll(is_inner, -1), np.roll(source, -1), renumbered[lattice.target[arc]])
    order, _ = _graph.group_by(source, int(renumbered[-1]))
    return [column[order].astype(np.int32) for column in (source, target, label, arc)]
