"""The kinds of model that can rescore a lattice."""

from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeAlias, runtime_checkable

from hierdecode.io.errors import HierdecodeError
from hierdecode.language.ngram.loading import load_mixture
from hierdecode.language.ngram.model import LanguageModel

NEURAL_PREFIX = "hf:"


@runtime_checkable
class WordModel(Protocol):
    """A model that goes word by word. Scores are natural logs. Paths with equal states merge, so keep states small."""

    def start(self) -> Hashable: ...

    def step(self, state: Any, word: str) -> tuple[float, Hashable]:
        """The word's score, and the state after it."""

    def finish(self, state: Any) -> float:
        """The score of ending the sentence."""


# Gives each of a batch of sentences a natural-log score.
SentenceScorer: TypeAlias = Callable[[list[str]], Sequence[float]]
Rescorer: TypeAlias = LanguageModel | WordModel | SentenceScorer | str | Path


def load_rescorer(*names: str | Path) -> LanguageModel | SentenceScorer:
    """`hf:` and a Hugging Face model's name or folder; or n-gram models to mix, each `NAME|FILE[:WEIGHT]`."""
    if len(names) == 1 and isinstance(names[0], Path):
        return LanguageModel.load(names[0])
    specs = [str(name) for name in names]
    if not any(spec.startswith(NEURAL_PREFIX) for spec in specs):
        return load_mixture(specs)
    if len(specs) > 1:
        raise HierdecodeError("a neural model cannot be mixed with others; rescore twice, keeping lattices in between")
    from hierdecode.lattice.neural import NeuralScorer

    return NeuralScorer(specs[0].removeprefix(NEURAL_PREFIX))
