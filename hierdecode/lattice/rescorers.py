"""The kinds of model that can rescore a lattice."""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol, TypeAlias, runtime_checkable

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.hub import PREFIX
from hierdecode.language.neural.contexts import Context, Done, Job
from hierdecode.language.neural.prose import Prose
from hierdecode.language.ngram.loading import load_mixture
from hierdecode.language.ngram.model import LanguageModel


@runtime_checkable
class WordModel(Protocol):
    """A model that goes word by word. Scores are natural logs. Paths with equal states merge, so keep states small."""

    def start(self) -> Hashable: ...

    def step(self, state: Any, word: str) -> tuple[float, Hashable]:
        """The word's score, and the state after it."""

    def finish(self, state: Any) -> float:
        """The score of ending the sentence."""


@runtime_checkable
class BatchModel(Protocol):
    """A `NeuralLanguageModel`, as the second pass uses it."""

    prose: Prose
    can_search: bool

    def run(self, jobs: Sequence[Callable[[Context], Job[Done]]]) -> list[Done]: ...

    def score_sentences(self, sentences: Sequence[str], start: Context) -> Job[list[float]]: ...


# Gives each of a batch of sentences a natural-log score.
SentenceScorer: TypeAlias = Callable[[list[str]], Sequence[float]]
Rescorer: TypeAlias = LanguageModel | WordModel | SentenceScorer | str | Path


def load_rescorer(*names: str | Path) -> LanguageModel | SentenceScorer:
    """`hf:` and a Hugging Face model's name or folder; or n-gram models to mix, each `NAME|FILE[:WEIGHT]`."""
    if len(names) == 1 and isinstance(names[0], Path):
        return LanguageModel.load(names[0])
    specs = [str(name) for name in names]
    if not any(spec.startswith(PREFIX) for spec in specs):
        return load_mixture(specs)
    if len(specs) > 1:
        raise HierdecodeError("a neural model cannot be mixed with others; rescore twice, keeping lattices in between")
    folder = Path(specs[0].removeprefix(PREFIX))
    return _neural_model(specs[0], max((file.stat().st_mtime_ns for file in folder.glob("*.*")), default=0))


@lru_cache(maxsize=1)
def _neural_model(name: str, _changed: int) -> SentenceScorer:
    """The latest stays loaded, so that naming it in a loop costs nothing."""
    from hierdecode.language.neural.model import NeuralLanguageModel

    return NeuralLanguageModel(name)
