"""Decision trees that give each state of a phone in context its column."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from hierdecode.phones.inventory import PHONES

SILENCE = len(PHONES)
MODELS = SILENCE + 1
STATES = 3
WORD_INITIAL, WORD_FINAL = 1, 2  # bits of a phone's position in its word
POSITIONS = 4
LEFT, RIGHT, POSITION, LEAF = range(4)  # what a node asks about
ROOTS = MODELS * STATES


@dataclass(frozen=True, eq=False)
class Tying:
    """Node `phone * STATES + state` is a root. Columns are numbered in the order of their roots."""

    asks: np.ndarray  # uint8: LEFT, RIGHT, POSITION or LEAF
    members: np.ndarray  # int64: a bit for each value that answers yes
    targets: np.ndarray  # int32: the node for no, which the node for yes follows; or a leaf's column

    def __post_init__(self) -> None:
        inner = np.flatnonzero(self.asks != LEAF)
        children = np.sort(np.concatenate([self.targets[inner], self.targets[inner] + 1]))
        columns = np.sort(self.targets[self.asks == LEAF])
        sound = (
            (self.asks.dtype, self.members.dtype, self.targets.dtype) == (np.uint8, np.int64, np.int32)
            and self.asks.shape == self.members.shape == self.targets.shape == (ROOTS + len(children),)
            and self.asks.max() <= LEAF
            and (self.targets[inner] > inner).all()
            and np.array_equal(children, np.arange(ROOTS, len(self.asks)))
            and np.array_equal(columns, np.arange(len(columns)))
        )
        if not sound:
            raise ValueError("the decision trees' arrays do not fit together")

    @classmethod
    def monophones(cls) -> "Tying":
        return cls(np.full(ROOTS, LEAF, np.uint8), np.zeros(ROOTS, np.int64), np.arange(ROOTS, dtype=np.int32))

    @cached_property
    def column_roots(self) -> np.ndarray:
        roots = np.arange(len(self.asks))
        inner = np.flatnonzero(self.asks != LEAF)
        for node, child in zip(inner.tolist(), self.targets[inner].tolist(), strict=True):
            roots[child : child + 2] = roots[node]
        leaves = self.asks == LEAF
        return roots[leaves][np.argsort(self.targets[leaves])]

    def columns(self, phone: ArrayLike, left: ArrayLike, right: ArrayLike, position: ArrayLike) -> np.ndarray:
        """int32[..., STATES] for arguments that broadcast."""
        phones, *context = np.broadcast_arrays(phone, left, right, position)
        answers = np.stack(context).reshape(len(context), -1).astype(np.int64)
        nodes = (phones.reshape(-1, 1).astype(np.int64) * STATES + np.arange(STATES)).ravel()
        moving = np.arange(len(nodes))
        while len(moving := moving[self.asks[nodes[moving]] != LEAF]):
            at = nodes[moving]
            nodes[moving] = self.targets[at] + (self.members[at] >> answers[self.asks[at], moving // STATES] & 1)
        return self.targets[nodes].reshape(*phones.shape, STATES)

    @cached_property
    def table(self) -> np.ndarray:
        """`columns` of everything, indexed by phone, left, right, position and state."""
        return self.columns(*np.ix_(*(np.arange(size) for size in (MODELS, MODELS, MODELS, POSITIONS))))
