"""A word lattice: the sentences that a recogniser weighed, as an acyclic graph."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hierdecode.io.errors import HierdecodeError
from hierdecode.lattice import confusion_network, paths, posteriors
from hierdecode.lattice.canonical import NO_WORD, canonical_fields
from hierdecode.lattice.config import Config
from hierdecode.lattice.confusion_network import Consensus, Slot
from hierdecode.lattice.hypothesis import Hypothesis, WordConfidence
from hierdecode.lattice.weights import MAX_WEIGHT, Weights

if TYPE_CHECKING:
    from hierdecode.io.diagram import Diagram
    from hierdecode.language.ngram.model import LanguageModel
    from hierdecode.lattice.oracle import Oracle
    from hierdecode.lattice.rescorers import Rescorer

TIME_UNITS = ("seconds", "symbols", "frames")
_UNWEIGHTED = Weights()


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Lattice:
    """An immutable value. Scores are natural logs, higher is better, and are kept apart and unweighted.

    The constructor takes nodes and arcs in any order, and drops what lies on no complete path. Afterwards nodes are
    numbered so that arcs lead upwards, from `start` (0) to `end`, and arcs are sorted by source.
    """

    words: tuple[str, ...]
    source: np.ndarray
    target: np.ndarray
    word: np.ndarray  # an index into `words`, or -1 for no word
    acoustic: np.ndarray
    language: np.ndarray
    pronunciation: np.ndarray
    times: np.ndarray | None  # per node
    start: int
    end: int
    weights: Weights
    id: str | None
    time_unit: str
    posterior_scale: float | None  # multiplies totals before they become probabilities; None means 1 / lm_weight
    rescoring_weights: Weights | None  # for a lattice without language scores: what suits it once it has some

    def __init__(
        self,
        words: Sequence[str],
        source: ArrayLike,
        target: ArrayLike,
        word: ArrayLike,
        acoustic: ArrayLike,
        language: ArrayLike | None = None,
        pronunciation: ArrayLike | None = None,
        times: ArrayLike | None = None,
        start: int = 0,
        end: int | None = None,
        weights: Weights = _UNWEIGHTED,
        id: str | None = None,
        time_unit: str = "seconds",
        posterior_scale: float | None = None,
        rescoring_weights: Weights | None = None,
    ):
        if time_unit not in TIME_UNITS:
            raise HierdecodeError(f"'{time_unit}' is not a unit of time; use one of {', '.join(TIME_UNITS)}")
        if posterior_scale is not None and not 0 < posterior_scale <= MAX_WEIGHT:
            raise HierdecodeError(f"the posterior scale is {posterior_scale}; give a positive number, usually up to 1")
        scores = {"acoustic": acoustic, "language": language, "pronunciation": pronunciation}
        self.__setstate__(
            canonical_fields(words, source, target, word, scores, times, start, end)
            | {"weights": weights, "id": id, "time_unit": time_unit}
            | {"posterior_scale": posterior_scale, "rescoring_weights": rescoring_weights}
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        for value in state.values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False
        vars(self).update(state)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Lattice):
            return NotImplemented
        pairs = ((getattr(self, field.name), getattr(other, field.name)) for field in fields(self))
        return all(np.array_equal(ours, theirs) for ours, theirs in pairs)

    def __hash__(self) -> int:
        return hash((self.id, self.words, self.arc_count))

    def __repr__(self) -> str:
        return f"<Lattice {self.id!r}: {self.node_count} nodes, {self.arc_count} arcs, {len(self.words)} words>"

    @property
    def node_count(self) -> int:
        return self.end + 1

    @property
    def arc_count(self) -> int:
        return len(self.word)

    def named(self, id: str | None) -> "Lattice":
        """The same lattice with another id."""
        return self._unchecked(id=id)

    def _unchecked(self, **changes: Any) -> "Lattice":
        """For changes that are known to keep the constructor's form."""
        twin = object.__new__(Lattice)
        twin.__setstate__(vars(self) | changes)
        return twin

    @staticmethod
    def concatenate(lattices: Sequence["Lattice"]) -> "Lattice":
        """One after another, each ending at the node where the next begins. Times stay as they are.

        Arcs keep their order. The weights and the id are the first lattice's, the posterior scale the largest's.
        """
        first, last = lattices[0], lattices[-1]
        words = sorted({text for lattice in lattices for text in lattice.words})
        number = {text: index for index, text in enumerate(words)}
        columns: dict[str, list[np.ndarray]] = {name: [] for name in posteriors.ARC_COLUMNS}
        end = 0
        for lattice in lattices:
            word = np.array([*map(number.get, lattice.words), NO_WORD], np.int32)[lattice.word]
            moved = vars(lattice) | {"source": lattice.source + end, "target": lattice.target + end, "word": word}
            for name, column in columns.items():
                column.append(moved[name])
            end += lattice.end
        times = [lattice.times[:-1] for lattice in lattices if lattice.times is not None]
        is_timed = last.times is not None and len(times) == len(lattices)
        return first._unchecked(
            **{name: np.concatenate(column) for name, column in columns.items()},
            words=tuple(words),
            times=np.concatenate([*times, np.asarray(last.times)[-1:]]) if is_timed else None,
            end=end,
            posterior_scale=max(lattices, key=lambda lattice: lattice.arc_count).posterior_scale,
        )

    def totals(self) -> np.ndarray:
        """Each arc's weighted score."""
        totals = self.acoustic - self.weights.word_penalty * (self.word != NO_WORD)
        if self.weights.lm_weight:  # zero times minus infinity is NaN
            totals += self.weights.lm_weight * (self.language + self.pronunciation)
        return totals

    @staticmethod
    def read(path: Path | str, words: Path | str | None = None, frame_seconds: float | None = None) -> "Lattice":
        """The one lattice in a file. For Kaldi's, `words` is the symbol table and `frame_seconds` the frame shift."""
        first, *others = islice(Lattice.read_all(path, words, frame_seconds), 2)
        if others:
            raise HierdecodeError("holds several lattices; use Lattice.read_all", path)
        return first

    @staticmethod
    def read_all(
        path: Path | str, words: Path | str | None = None, frame_seconds: float | None = None
    ) -> Iterator["Lattice"]:
        """The lattices of a file or a folder, one at a time."""
        from hierdecode.lattice.formats.reading import read_lattices

        for lattice in read_lattices([Path(path)], words, frame_seconds):
            if isinstance(lattice, HierdecodeError):
                raise lattice
            yield lattice

    def write(self, path: Path | str, words: Path | str | None = None) -> None:
        """The name gives the format: .slf, .lat or .ark (Kaldi), .json, .tsv (n-best) or .fst.txt, plus .gz."""
        from hierdecode.lattice.formats.writing import write_lattices

        write_lattices([self], path, words)

    def best(self) -> Hypothesis:
        return paths.hypothesis_of(self, paths.best_path(self))

    def hypotheses(self) -> Iterator[Hypothesis]:
        """Every distinct word sequence with its best path's scores, best first. Each is found when asked for."""
        return (paths.hypothesis_of(self, path) for path in paths.distinct_paths(self))

    def nbest(self, n: int) -> list[Hypothesis]:
        if n < 1:
            raise HierdecodeError(f"cannot list the {n} best; ask for at least 1")
        return list(islice(self.hypotheses(), n))

    def rescore(
        self,
        model: "Rescorer",
        lm_weight: float | None = None,
        word_penalty: float | None = None,
        *,
        interpolation: float | None = None,
        old_model: "LanguageModel | None" = None,
        beam: float | None = None,
        max_arcs: int | None = None,
        sentences: int | None = None,
    ) -> "Lattice":
        """A lattice with `model`'s language scores.

        `interpolation` is the new model's share of them: 1 replaces the old ones. `old_model` is taken out of
        scores that hold more than a language model, as Kaldi's do. A model that goes word by word is applied
        exactly, unless `beam` drops histories that far behind the best at their node. A function of whole sentences
        is applied to the best `sentences`, and the new lattice holds only those.
        """
        from hierdecode.lattice.rescoring import expand

        config = Config(lm_weight, word_penalty, interpolation)
        return expand(self, model, config, old_model, beam, max_arcs, sentences).lattice()

    def posteriors(self) -> np.ndarray:
        """For each arc, the probability that the right path goes through it."""
        return posteriors.arc_posteriors(self)

    def prune(self, beam: float) -> "Lattice":
        """Only the arcs on paths whose total is within `beam` of the best."""
        return posteriors.pruned(self, beam)

    def confidences(self, hypothesis: Hypothesis | None = None) -> list[WordConfidence]:
        """For each word of the best path, or of `hypothesis`, the probability that it is right, and its rivals."""
        return confusion_network.confidences(self, hypothesis or self.best())

    def confusion_network(self) -> list[Slot]:
        """The lattice as a row of slots, each a choice among words."""
        return confusion_network.confusion_network(self)

    def mbr(self) -> Consensus:
        """The words with the fewest expected errors (minimum Bayes risk). They need not be a path."""
        return confusion_network.consensus(self)

    def oracle(self, reference: str | Iterable[str]) -> "Oracle":
        """The path with the fewest word errors against `reference`, whatever its score."""
        from hierdecode.lattice.oracle import oracle

        return oracle(self, reference if isinstance(reference, str) else " ".join(reference))

    def draw(self, max_arcs: int = 60) -> "Diagram":
        """A picture with the best path marked. A larger lattice is cut to its likeliest arcs."""
        from hierdecode.lattice.drawing import draw

        return draw(self, max_arcs)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, str]:
        return self.draw()._repr_mimebundle_()
