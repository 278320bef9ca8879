"""The second pass: a better language model, applied to many lattices at once."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.failures import attempt, good_items
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.lattice.bare import AnyLattice
from hierdecode.lattice.canonical import MAX_ARCS
from hierdecode.lattice.config import Config, read_config
from hierdecode.lattice.rescorers import Rescorer, WordModel, load_rescorer
from hierdecode.lattice.rescoring import Expansion, best_sentences, split_nodes, weights_for, with_sentence_scores
from hierdecode.lattice.steppers import spelt_words

DEFAULT_MAX_ARCS = 10_000_000
DEFAULT_SENTENCES = 30


class SecondPass:
    """Loads its models once, and may be called from several threads. The options are those of `Lattice.rescore`."""

    def __init__(
        self,
        model: Rescorer,
        config: Config | Path | str | None = None,
        old_model: LanguageModel | str | Path | None = None,
        beam: float | None = None,
        sentences: int | None = None,
        max_arcs: int | None = None,
    ):
        if beam is not None and not beam >= 0:
            raise HierdecodeError(f"the beam is {beam}; give a number from 0 up")
        if any(limit is not None and limit < 1 for limit in (max_arcs, sentences)):
            raise HierdecodeError("a limit on arcs or sentences is below 1; raise it")
        self._named = (model, old_model)
        self.config = config if isinstance(config, Config) else read_config(config)
        self.beam, self.sentences, self.max_arcs = beam, sentences, min(max_arcs or DEFAULT_MAX_ARCS, MAX_ARCS)
        self.model = load_rescorer(model) if isinstance(model, str | Path) else model
        self.old_model = LanguageModel.load(old_model) if isinstance(old_model, str | Path) else old_model
        if not (isinstance(self.model, LanguageModel | WordModel) or callable(self.model)):
            raise HierdecodeError(
                f"a {type(model).__name__} cannot rescore; give a LanguageModel, an object with start, step and "
                "finish, or a function that scores a list of sentences"
            )

    def __reduce__(self) -> tuple[Any, ...]:
        """Models that were named travel as their names."""
        model, old_model = self._named
        return SecondPass, (model, self.config, old_model, self.beam, self.sentences, self.max_arcs)

    def configured(self, config: Config) -> "SecondPass":
        """The same models, with other weights."""
        other = object.__new__(SecondPass)
        vars(other).update(vars(self), config=config)
        return other

    @property
    def widening(self) -> float:
        """By how much the first pass should widen its beams, so that its lattices hold what this model would choose."""
        return 1.0 if isinstance(self.model, LanguageModel) else 1.5

    @property
    def batch_size(self) -> int:
        """How many lattices it takes at once to run at full speed."""
        return 1

    def __call__(self, lattices: Sequence[AnyLattice]) -> list[AnyLattice]:
        return list(good_items(self.outcomes(lattices)))

    def outcomes(self, lattices: Iterable[AnyLattice | HierdecodeError]) -> Iterator[AnyLattice | HierdecodeError]:
        """In order, with an error in the place of each that fails. Errors among the lattices pass through."""
        return (attempt(Expansion.lattice, each) for each in self.expansions(lattices))

    def expansions(
        self, lattices: Iterable[AnyLattice | HierdecodeError]
    ) -> Iterator[Expansion[AnyLattice] | HierdecodeError]:
        """As `outcomes`, with the old and the new scores still apart."""
        return (attempt(self._expand, lattice) for lattice in lattices)

    def _expand(self, lattice: AnyLattice) -> Expansion[AnyLattice]:
        model, spelt = self.model, spelt_words(lattice)
        if (selector := getattr(model, "selector", None)) and lattice.rescoring_weights and lattice.times is not None:
            (lattice,) = SecondPass(selector, beam=self.beam, max_arcs=self.max_arcs)([lattice])
        weights = weights_for(lattice, self.config)
        if self.old_model is not None:
            old = split_nodes(lattice, self.old_model, lattice.weights, 0, None, self.max_arcs, spelt)
            lattice = old.with_rest_kept()
        share = self.config.interpolation
        if share is None:
            share = getattr(model, "interpolation", 1.0) if lattice.language.any() else 1.0
        if isinstance(model, LanguageModel | WordModel):
            return split_nodes(lattice, model, weights, share, self.beam, self.max_arcs, spelt)
        paths, texts = best_sentences(lattice, self.sentences or DEFAULT_SENTENCES, self.max_arcs)
        return with_sentence_scores(lattice, paths, model(texts), weights, share)
