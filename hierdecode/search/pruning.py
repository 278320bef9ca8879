"""How hard the search prunes. Beams and costs are in the units of the total score."""

from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np

# Each scorer has one tuned beam. These are the factors for the searches that need another.
QUICK = 0.7  # a rough answer will do: before adapting to a speaker, or to find anchors and rivals in alignment
STREAMED = 1.12  # makes up for the lack of look-ahead
RESCORED = 1.4  # the lattice should hold what a better language model would choose
WIDE = 2.5  # for a grammar, which has no way back from a wrong path, and after a search that found no sentence

_WORTH_PREVIEWING = 1.8


@dataclass(frozen=True)
class Preview:
    """A quick search runs ahead of the real one, which narrows its beam wherever the quick one met no trouble.

    A hypothesis that trails can only win if the leader is about to pay more than usual.
    """

    beam: float  # the quick search's
    least_beam: float  # the real one's
    usual_unit_cost: float  # what the words may cost for each phone or letter, before that counts as trouble
    most_word_cost: float = np.inf  # if a word of the answer costs more, the quick search may have hidden a better one

    def __post_init__(self) -> None:
        if not (self.beam > 0 and self.least_beam > 0 and self.usual_unit_cost >= 0):
            raise ValueError("a preview's beams and cost must be positive")


@dataclass(frozen=True)
class Pruning:
    beam: float = np.inf
    word_beam: float = np.inf  # for word ends, which are many and seldom win from behind
    max_tokens: int = 1_000_000
    lattice_beam: float = np.inf  # if the lattice should hold less than `word_beam` lets through
    cache_bytes: int = 50 << 20  # of the network that is kept; it changes the speed, and no result
    preview: Preview | None = None
    lookahead_weight: float = 1.0  # of the acoustic look-ahead; above 1 where one error makes more likely

    @property
    def useful_preview(self) -> Preview | None:
        """It takes time too, which a narrow beam cannot win back."""
        return self.preview if self.preview and _WORTH_PREVIEWING * self.preview.beam < self.beam < np.inf else None

    def rescaled(self, scale: float) -> "Pruning":
        """For costs that are so many times as large."""
        preview = self.preview and Preview(*(scale * cost for cost in astuple(self.preview)))
        return replace(self, **self._beams_times(scale), preview=preview)

    def widened(self, factor: float) -> "Pruning":
        tokens = min(self.max_tokens * min(factor, 100) ** 3, Pruning.max_tokens)
        preview = self.preview and replace(self.preview, least_beam=self.preview.least_beam * max(factor, 1))
        return replace(self, **self._beams_times(factor), max_tokens=max(round(tokens), 20), preview=preview)

    def _beams_times(self, factor: float) -> dict[str, Any]:
        return {name: getattr(self, name) * factor for name in ("beam", "word_beam", "lattice_beam")}


EXACT = Pruning(max_tokens=5000)  # for one given sentence, which has fewer states
