"""What decoding gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from hierdecode.io.errors import HierdecodeError
from hierdecode.lattice.hypothesis import Hypothesis, Word
from hierdecode.search.search import Statistics

if TYPE_CHECKING:
    from hierdecode.lattice.lattice import Lattice
    from hierdecode.lattice.rescorers import Rescorer


@dataclass(frozen=True)
class DecodedWord(Word):
    phones: tuple[str, ...] = ()  # the pronunciation that won; letters, if the evidence was letters
    guessed: bool = False  # it matched no known word, and was spelt from its sound


@dataclass(frozen=True)
class Rivalry:
    """A lattice, and what it cannot store of its words."""

    lattice: "Lattice"
    words: Mapping[str, DecodedWord]


@dataclass(frozen=True, repr=False)
class Result(Hypothesis):
    """The best sentence, with its scores by tier."""

    words: tuple[DecodedWord, ...]
    duration: float = 0.0
    time_unit: str = "seconds"
    matched: bool = True  # False if a grammar allows nothing like the evidence
    statistics: Statistics = field(default_factory=Statistics, compare=False)
    find_rivals: Callable[[], Rivalry] = field(kw_only=True, compare=False)

    @cached_property
    def rivalry(self) -> Rivalry:
        return self.find_rivals()

    @property
    def lattice(self) -> "Lattice":
        """Unless it was asked for beforehand, the first use runs the search again to record it."""
        return self.rivalry.lattice

    def nbest(self, n: int) -> list[Hypothesis]:
        return self.lattice.nbest(n)

    def rescore(self, model: "Rescorer", **options: Any) -> "Result":
        """The result after a second pass. The options are those of `Lattice.rescore`."""
        if not self.matched:
            return self
        rivalry = replace(self.rivalry, lattice=self.lattice.rescore(model, **options))
        best = rivalry.lattice.best()
        words = tuple(replace(rivalry.words[word.text], start=word.start, end=word.end) for word in best.words)
        changes: dict[str, Any] = vars(best) | {"words": words}
        return replace(self, **changes, find_rivals=Known(rivalry))

    def __getstate__(self) -> dict[str, Any]:
        """A copy for another process takes a lattice that exists, but not the search that would make one."""
        state = dict(vars(self))
        if not isinstance(self.find_rivals, Known):
            state["find_rivals"] = no_lattice
        return state

    def __repr__(self) -> str:
        return f"<Result {self.text!r}>" if self.matched else "<Result: no match>"


@dataclass(frozen=True)
class Known:
    """Unlike a closure, it can be sent to another process."""

    rivalry: Rivalry

    def __call__(self) -> Rivalry:
        return self.rivalry


def no_lattice() -> Rivalry:
    raise HierdecodeError("no lattice was kept; ask for one with lattice=True")


def joined(parts: Sequence[Result], find_rivals: Callable[[], Rivalry]) -> Result:
    """The sentences of one recording, end to end."""
    return Result(
        tuple(word for part in parts for word in part.words),
        sum(part.acoustic for part in parts),
        sum(part.pronunciation for part in parts),
        sum(part.language for part in parts),
        sum(part.total for part in parts),
        parts[-1].duration,
        parts[0].time_unit,
        any(part.matched for part in parts),
        sum((part.statistics for part in parts), Statistics()),
        find_rivals=find_rivals,
    )
