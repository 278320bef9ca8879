"""The kinds of model that can rescore a lattice."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias, runtime_checkable

from hierdecode.io.errors import HierdecodeError, SetupError
from hierdecode.io.hub import PREFIX
from hierdecode.language.ngram.loading import load_mixture
from hierdecode.language.ngram.model import LanguageModel

if TYPE_CHECKING:
    from hierdecode.language.neural.contexts import Context, Done, Job
    from hierdecode.language.neural.prose import Prose


@runtime_checkable
class WordModel(Protocol):
    """A model that goes word by word. Scores are natural logs. Paths with equal states merge, so keep states small."""

    def start(self) -> Hashable: ...

    def step(self, state: Any, word: str) -> tuple[float, Hashable]:
        """The word's score, and the state after it."""

    def finish(self, state: Any) -> float:
        """The score of ending the sentence."""


@runtime_checkable
class NeuralModel(Protocol):
    """A `NeuralLanguageModel`, as the second pass uses it."""

    prose: "Prose"
    can_search: bool

    def run(self, jobs: "Sequence[Callable[[Context], Job[Done]]]") -> "list[Done]": ...

    def score_sentences(
        self, sentences: Sequence[str], context: Sequence[str], start: "Context"
    ) -> "Job[list[float]]": ...

    def __call__(self, sentences: Sequence[str], context: Sequence[str] = ()) -> list[float]: ...


class Candidates(NamedTuple):
    """One utterance's best sentences."""

    id: str | None
    context: tuple[str, ...]  # the sentences before it, the latest last
    sentences: list[str]


@dataclass(frozen=True)
class Batched:
    """Wraps a function that takes up to `size` utterances, and gives a list of natural-log scores for each."""

    function: Callable[[list[Candidates]], Iterable[Iterable[float]]]
    size: int = 64

    def __post_init__(self) -> None:
        if not callable(self.function) or self.size < 1:
            raise HierdecodeError("Batched takes a function of a list of utterances, and a size from 1 up")

    def __call__(self, utterances: list[Candidates]) -> list[Iterable[float]]:
        scores = list(self.function(utterances))
        if len(scores) != len(utterances) or not all(isinstance(each, Iterable) for each in scores):
            problem = f"the model did not give {len(utterances)} lists for {len(utterances)} utterances"
            raise SetupError(f"{problem}; return a list for each, with a score for each of its sentences")
        return scores


# Gives each of one utterance's sentences a natural-log score.
SentenceScorer: TypeAlias = Callable[[list[str]], Sequence[float]]
Rescorer: TypeAlias = LanguageModel | WordModel | Batched | SentenceScorer | str | Path | tuple[str, ...] | list[str]


def load_rescorer(model: Rescorer, mixture: Sequence[float] | None = None) -> Any:
    """Names are `hf:` and a Hugging Face model or folder; or n-gram models to mix, each `NAME|FILE[:WEIGHT]`."""
    specs = [str(name) for name in model] if isinstance(model, tuple | list) else [model] * isinstance(model, str)
    if not any(str(spec).startswith(PREFIX) for spec in specs):
        if isinstance(model, LanguageModel | str | Path | tuple | list):
            return load_mixture(model, mixture)
        if not (isinstance(model, WordModel) or callable(model)):
            raise HierdecodeError(
                f"a {type(model).__name__} cannot rescore; give a LanguageModel, an object with start, step and "
                "finish, or a function that scores a list of sentences"
            )
        return model
    if len(specs) > 1:
        raise HierdecodeError("a neural model cannot be mixed with others; rescore twice, keeping lattices in between")
    folder = Path(str(specs[0]).removeprefix(PREFIX))
    return _neural_model(str(specs[0]), max((file.stat().st_mtime_ns for file in folder.glob("*.*")), default=0))


@lru_cache(maxsize=1)
def _neural_model(name: str, _changed: int) -> SentenceScorer:
    """The latest stays loaded, so that naming it in a loop costs nothing."""
    from hierdecode.language.neural.model import NeuralLanguageModel

    return NeuralLanguageModel(name)
