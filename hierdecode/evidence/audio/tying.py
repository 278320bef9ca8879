"""Decision trees that give each state of a phone in context its column."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

STATES = 3
WORD_INITIAL, WORD_FINAL = 1, 2  # bits of a phone's position in its word
POSITIONS = 4
LEFT, RIGHT, POSITION, LEAF = range(4)  # what a node asks about


@dataclass(frozen=True, eq=False)
class Tying:
    """Node `phone * STATES + state` is a root, and silence is the last phone. Columns are in the order of the roots."""

    asks: np.ndarray  # uint8: LEFT, RIGHT, POSITION or LEAF
    members: np.ndarray  # uint8[nodes, bytes]: a bit for each value that answers yes, the lowest first
    targets: np.ndarray  # int32: the node for no, which the node for yes follows; or a leaf's column

    def __post_init__(self) -> None:
        inner = np.flatnonzero(self.asks != LEAF)
        children = np.sort(np.concatenate([self.targets[inner], self.targets[inner] + 1]))
        columns = np.sort(self.targets[self.asks == LEAF])
        sound = (
            (self.asks.dtype, self.members.dtype, self.targets.dtype) == (np.uint8, np.uint8, np.int32)
            and self.asks.shape == self.members.shape[:-1] == self.targets.shape
            and 0 < self.models <= 8 * self.members.shape[1]
            and self.asks.max() <= LEAF
            and (self.targets[inner] > inner).all()
            and np.array_equal(children, np.arange(self.models * STATES, len(self.asks)))
            and np.array_equal(columns, np.arange(len(columns)))
        )
        if not sound:
            raise ValueError("the decision trees' arrays do not fit together")

    @classmethod
    def monophones(cls, phones: int) -> "Tying":
        roots = (phones + 1) * STATES
        members = np.zeros((roots, phones // 8 + 1), np.uint8)
        return cls(np.full(roots, LEAF, np.uint8), members, np.arange(roots, dtype=np.int32))

    @cached_property
    def models(self) -> int:
        """The phones and silence."""
        return (len(self.asks) - 2 * int(np.count_nonzero(self.asks != LEAF))) // STATES

    @property
    def silence(self) -> int:
        return self.models - 1

    @cached_property
    def column_roots(self) -> np.ndarray:
        leaves = self.asks == LEAF
        return self._node_roots[leaves][np.argsort(self.targets[leaves])]

    @cached_property
    def _node_roots(self) -> np.ndarray:
        roots = np.arange(len(self.asks))
        inner = np.flatnonzero(self.asks != LEAF)
        for node, child in zip(inner.tolist(), self.targets[inner].tolist(), strict=True):
            roots[child : child + 2] = roots[node]
        return roots

    def columns(self, phone: ArrayLike, left: ArrayLike, right: ArrayLike, position: ArrayLike) -> np.ndarray:
        """int32[..., STATES] for arguments that broadcast."""
        phones, *context = np.broadcast_arrays(phone, left, right, position)
        answers = np.stack(context).reshape(len(context), -1).astype(np.int64)
        nodes = (phones.reshape(-1, 1).astype(np.int64) * STATES + np.arange(STATES)).ravel()
        moving = np.arange(len(nodes))
        while len(moving := moving[self.asks[nodes[moving]] != LEAF]):
            at = nodes[moving]
            values = answers[self.asks[at], moving // STATES]
            nodes[moving] = self.targets[at] + (self.members[at, values >> 3] >> (values & 7) & 1)
        return self.targets[nodes].reshape(*phones.shape, STATES)

    def left_classes(self, phone: int) -> tuple[np.ndarray, np.ndarray]:
        """One of each class of left neighbours that a phone's trees cannot tell apart, and every neighbour's class."""
        questions = self.members[(self.asks == LEFT) & (self._node_roots // STATES == phone)]
        answers = np.unpackbits(questions, axis=1, count=self.models, bitorder="little")
        if not len(answers):
            return np.zeros(1, int), np.zeros(self.models, int)
        _, examples, classes = np.unique(answers, axis=1, return_index=True, return_inverse=True)
        return examples, classes.ravel()
