"""A word lattice: the sentences that a recogniser weighed, as an acyclic graph."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.lattice import confusion_network, paths, posteriors
from hierdecode.lattice.confusion_network import Consensus, Slot
from hierdecode.lattice.data import LatticeData
from hierdecode.lattice.hypothesis import Hypothesis, Keyword, Word, WordConfidence
from hierdecode.lattice.weights import Config

if TYPE_CHECKING:
    from hierdecode.io.diagram import Diagram
    from hierdecode.language.ngram.model import LanguageModel
    from hierdecode.lattice.oracle import Oracle
    from hierdecode.lattice.rescorers import Rescorer


class Lattice(LatticeData):
    """An immutable graph of rival sentences, with each tier's scores kept apart as natural logs."""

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
        for lattice in read_lattices([Path(path)], words, frame_seconds):
            if isinstance(lattice, HierdecodeError):
                raise lattice
            yield lattice

    def write(self, path: Path | str, words: Path | str | None = None) -> None:
        """The name gives the format: .slf, .lat or .ark (Kaldi), .json, .tsv (n-best) or .fst.txt, plus .gz."""
        Lattice.write_all([self], path, words)

    @staticmethod
    def write_all(
        lattices: Iterable["Lattice"], path: Path | str, words: Path | str | None = None, overwrite: bool = False
    ) -> None:
        """Many lattices to one archive, named as for `write`; or to a folder that exists, as an SLF file each.

        A file in that folder is replaced only with `overwrite`.
        """
        from hierdecode.lattice.formats.writing import write_lattices

        write_lattices(lattices, path, words, overwrite)

    @staticmethod
    def combine(lattices: "Iterable[Lattice | str]", weights: Sequence[float] | None = None) -> "Lattice":
        """Several recognisers' lattices or sentences for one utterance, as a confusion network.

        Its best path is the sentence with the fewest expected errors. A tie goes to the earlier recogniser.
        """
        from hierdecode.lattice.combination import combine

        given = [lattices] if isinstance(lattices, str) else lattices
        return combine([_as_lattice(each) for each in given], weights)

    def best(self) -> Hypothesis:
        return paths.hypothesis_of(self, paths.best_path(self))

    def hypotheses(self) -> Iterator[Hypothesis]:
        """Every distinct word sequence with its best path's scores, best first. Each is found when asked for."""
        return paths.hypotheses(self)

    def nbest(self, n: int) -> list[Hypothesis]:
        if n < 1:
            raise HierdecodeError(f"cannot list the {n} best; ask for at least 1")
        return list(islice(self.hypotheses(), n))

    def rescore(
        self,
        model: "Rescorer | None" = None,
        lm_weight: float | None = None,
        word_penalty: float | None = None,
        *,
        interpolation: float | None = None,
        old_model: "LanguageModel | str | Path | None" = None,
        beam: float | None = None,
        max_arcs: int | None = None,
        sentences: int | None = None,
    ) -> "Lattice":
        """A lattice with `model`'s language scores; with no model, the same lattice with other weights.

        `interpolation` is the new model's share of them: 1 replaces the old ones. `old_model` is taken out of
        scores that hold more than a language model, as Kaldi's do. A model that goes word by word is applied
        exactly, unless `beam` drops histories that far behind the best at their node. A neural model searches the
        lattice within `beam`. A function of whole sentences is applied to the best `sentences`, as a neural model is
        if that is given. The new lattice holds only what was scored.
        """
        from hierdecode.lattice.second_pass import SecondPass

        config = Config(lm_weight, word_penalty, interpolation)
        if model is not None:
            return SecondPass(model, config, old_model, beam, sentences, max_arcs)([self])[0]
        if any(option is not None for option in (interpolation, old_model, beam, max_arcs, sentences)):
            raise HierdecodeError("without a model only lm_weight and word_penalty apply; name a model")
        return self._unchecked(weights=self.weights.overridden(lm_weight, word_penalty))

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

    def search(self, keywords: str | Iterable[str], threshold: float = 0.5) -> list[Keyword[Word]]:
        """Each place where one of these words or phrases has a probability of `threshold` or more."""
        from hierdecode.lattice.keywords import KeywordList

        return KeywordList(keywords, threshold).search(self)

    def draw(self, max_arcs: int = 60) -> "Diagram":
        """A picture with the best path marked. A larger lattice is cut to its likeliest arcs."""
        from hierdecode.lattice.drawing import draw

        return draw(self, max_arcs)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, str]:
        return self.draw()._repr_mimebundle_()


def _as_lattice(given: Lattice | str) -> Lattice:
    if isinstance(given, Lattice):
        return given
    if not isinstance(given, str):
        raise HierdecodeError(f"a {type(given).__name__} cannot be combined; give a sentence, or a result's .lattice")
    return linear_lattice(given.split())


def linear_lattice(words: Sequence[str], **fields: Any) -> Lattice:
    """These words as the only path, without scores."""
    nodes = np.arange(len(words) + 1)
    return Lattice(words, nodes[:-1], nodes[1:], nodes[:-1], np.zeros(len(words)), **fields)


def read_lattices(
    paths: Iterable[Path], words: Path | str | None = None, frame_seconds: float | None = None
) -> Iterator[Lattice | HierdecodeError]:
    """Every lattice in order, with an error in the place of each lattice or file that cannot be read."""
    from hierdecode.lattice.formats.reading import read_lattice_data

    for item in read_lattice_data(paths, words, frame_seconds):
        yield item if isinstance(item, HierdecodeError) else Lattice._of(vars(item))
