"""The kinds of model that can rescore a lattice."""

from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeAlias, runtime_checkable

from hierdecode.language.model import LanguageModel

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


def load_rescorer(name: str | Path) -> LanguageModel | SentenceScorer:
    """`trigram`, `bigram`, an n-gram model's file, or `hf:` and a Hugging Face model's name or folder."""
    if isinstance(name, str) and name.startswith(NEURAL_PREFIX):
        from hierdecode.lattice.neural import NeuralScorer

        return NeuralScorer(name.removeprefix(NEURAL_PREFIX))
    return LanguageModel.load(name)
