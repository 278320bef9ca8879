"""Token histories, and the jobs that ask a model about them."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

_KEPT_AT_RESTART = 16  # tokens
_EMPTY = np.zeros(0, int)

Done = TypeVar("Done")


class Context:
    """A node in a tree of token histories, so that the model reads each shared beginning once.

    It does not refer to its parent, so a branch is freed as soon as the search has left it.
    """

    __slots__ = ("_children", "is_opening", "scores", "slots", "tokens", "window")

    def __init__(self, tokens: tuple[int, ...], window: int, slots: np.ndarray = _EMPTY):
        self.tokens, self.window = tokens, window
        self.slots = slots  # where the keys and values are kept, of the tokens that the model has read
        self.scores = _EMPTY  # each next token's natural-log probability
        self.is_opening = False  # the sentence's first word comes next
        self._children: dict[int, Context] = {}

    @property
    def is_read(self) -> bool:
        return len(self.slots) == len(self.tokens)

    def after(self, token: int) -> "Context":
        """A full window starts anew, with the start token and the latest few."""
        child = self._children.get(token)
        if child is None or not child.is_read:
            tokens, slots = (*self.tokens, token), self.slots
            if len(tokens) > self.window:
                tokens, slots = tokens[:1] + tokens[-min(_KEPT_AT_RESTART, self.window // 2) :], slots[:1]
            child = self._children.setdefault(token, Context(tokens, self.window))
            child.slots = slots
        return child

    def along(self, tokens: Iterable[int]) -> Iterator["Context"]:
        """The context after each."""
        context = self
        for token in tokens:
            yield (context := context.after(token))

    def copy(self) -> "Context":
        """The root of another tree."""
        root = Context(self.tokens, self.window, self.slots)
        root.scores, root.is_opening = self.scores, self.is_opening
        return root


class Request(NamedTuple):
    needed: Sequence[Context]
    likely: Iterable[Context] = ()  # to be needed soon, the likeliest first; reading them changes only the speed


# Work that goes on once the contexts which it needs have been read. Many jobs share each run of the model.
Job: TypeAlias = Generator[Request, None, Done]


def score_tokens(start: Context, rows: Sequence[Sequence[int]]) -> Job[list[float]]:
    """Each row's log probability."""
    scores, contexts = [0.0] * len(rows), dict.fromkeys(range(len(rows)), start.copy())
    for place in range(max(map(len, rows), default=0)):
        contexts = {row: context for row, context in contexts.items() if place < len(rows[row])}
        ahead = zip_longest(*(context.along(rows[row][place:-1]) for row, context in contexts.items()))
        yield Request(list(contexts.values()), filter(None, chain.from_iterable(ahead)))
        for row in contexts:
            scores[row] += contexts[row].scores.item(rows[row][place])
            contexts[row] = contexts[row].after(rows[row][place])
    return scores
