"""The second pass: a better language model, applied to many lattices at once."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any, Generic, NamedTuple

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.failures import attempt, good_items
from hierdecode.language.neural.contexts import Context, Job
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.lattice.bare import AnyLattice
from hierdecode.lattice.canonical import MAX_ARCS
from hierdecode.lattice.config import Config, read_config
from hierdecode.lattice.neural_search import RARE_COST, NeuralSearch
from hierdecode.lattice.rescorers import BatchModel, Rescorer, WordModel, load_rescorer
from hierdecode.lattice.rescoring import (
    Expansion,
    best_sentences,
    reweighted,
    split_nodes,
    weights_for,
    with_sentence_scores,
)
from hierdecode.lattice.steppers import spelt_words
from hierdecode.lattice.weights import Weights

DEFAULT_MAX_ARCS = 10_000_000
DEFAULT_SENTENCES = 30
_BATCH_SIZE = 256
# Tuned with SmolLM2-135M on half of the real phoneme strings in docs/benchmarks/lattices.md.
_NEURAL_SHARE = 0.8  # of the language score; the two models make different errors
_NEURAL_BEAM = 4.0  # times the language weight
_NEURAL_WEIGHT = 1.4  # times a phoneme string's weights: the better model may overrule more of its symbols
_WIDENING = 1.4


class _Prepared(NamedTuple, Generic[AnyLattice]):
    lattice: AnyLattice
    weights: Weights
    share: float
    spelt: set[str]
    context: Sequence[str] = ()

    @property
    def length(self) -> float:
        return self.lattice.arc_count if self.lattice.times is None else self.lattice.times[-1] - self.lattice.times[0]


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
        self._named, self._is_thorough = (model, old_model), True
        self.config = config if isinstance(config, Config) else read_config(config)
        self.beam, self.sentences, self.max_arcs = beam, sentences, min(max_arcs or DEFAULT_MAX_ARCS, MAX_ARCS)
        self.model = load_rescorer(model) if isinstance(model, str | Path) else model
        self.old_model = LanguageModel.load(old_model) if isinstance(old_model, str | Path) else old_model
        self._batched = self.model if isinstance(self.model, BatchModel) and self.model.can_search else None
        if not (isinstance(self.model, LanguageModel | WordModel) or callable(self.model)):
            raise HierdecodeError(
                f"a {type(model).__name__} cannot rescore; give a LanguageModel, an object with start, step and "
                "finish, or a function that scores a list of sentences"
            )

    def __reduce__(self) -> tuple[Any, ...]:
        """Models that were named travel as their names."""
        model, old_model = self._named
        return SecondPass, (model, self.config, old_model, self.beam, self.sentences, self.max_arcs)

    def configured(self, config: Config, is_thorough: bool = True) -> "SecondPass":
        """The same models, with other weights. Unless it is thorough, a neural model skips what is not in doubt."""
        other = object.__new__(SecondPass)
        vars(other).update(vars(self), config=config, _is_thorough=is_thorough)
        return other

    @property
    def widening(self) -> float:
        """By how much the first pass should widen its beams, so that its lattices hold what this model would choose."""
        return 1.0 if isinstance(self.model, LanguageModel) else _WIDENING

    @property
    def batch_size(self) -> int:
        """How many lattices it takes at once to run at full speed."""
        return _BATCH_SIZE if self._batched else 1

    def weights_of(self, lattice: AnyLattice) -> Weights:
        """Those that it will have afterwards."""
        return self._prepare((), lattice).weights

    def __call__(self, lattices: Sequence[AnyLattice], contexts: Iterable[Sequence[str]] = ()) -> list[AnyLattice]:
        """A neural model takes each lattice's context, which is earlier sentences, as its prompt."""
        return list(good_items(attempt(Expansion.lattice, each) for each in self.expansions(lattices, contexts)))

    def outcomes(self, lattices: Iterable[AnyLattice | HierdecodeError]) -> Iterator[AnyLattice | HierdecodeError]:
        """In order, with an error in the place of each that fails. Errors among the lattices pass through."""
        return (attempt(Expansion.lattice, each) for each in self.expansions(lattices))

    def expansions(
        self, lattices: Iterable[AnyLattice | HierdecodeError], contexts: Iterable[Sequence[str]] = ()
    ) -> Iterator[Expansion[AnyLattice] | HierdecodeError]:
        """As `outcomes`, with the old and the new scores still apart."""
        pairs = zip(lattices, chain(contexts, repeat(())), strict=False)
        prepared = (attempt(partial(self._prepare, context), lattice) for lattice, context in pairs)
        if self._batched is None:
            yield from (attempt(self._expand, each) for each in prepared)
            return
        while batch := list(islice(prepared, _BATCH_SIZE)):
            good = [each for each in batch if not isinstance(each, HierdecodeError)]
            good.sort(key=lambda each: each.length, reverse=True)
            done = self._batched.run([partial(self._job, self._batched, each) for each in good])
            outcomes = dict(zip(map(id, good), done, strict=True))
            yield from (outcomes.get(id(each), each) for each in batch)

    def _prepare(self, context: Sequence[str], lattice: AnyLattice) -> _Prepared[AnyLattice]:
        spelt, is_neural = spelt_words(lattice), isinstance(self.model, BatchModel)
        if is_neural and lattice.rescoring_weights and lattice.times is not None:
            (lattice,) = SecondPass("trigram", max_arcs=self.max_arcs)([lattice])  # to guide it among acoustic scores
        if is_neural and lattice.time_unit == "symbols" and self.config.lm_weight is None:
            lattice = reweighted(lattice, _NEURAL_WEIGHT, RARE_COST)
        weights = weights_for(lattice, self.config)
        if self.old_model is not None:
            old = split_nodes(lattice, self.old_model, lattice.weights, 0, None, self.max_arcs, spelt)
            lattice = old.with_rest_kept()
        share = self.config.interpolation
        if share is None:
            share = _NEURAL_SHARE if is_neural and lattice.language.any() else 1.0
        return _Prepared(lattice, weights, share, spelt, context)

    def _expand(self, prepared: _Prepared[AnyLattice]) -> Expansion[AnyLattice]:
        lattice, weights, share, spelt, _ = prepared
        if isinstance(self.model, LanguageModel | WordModel):
            return split_nodes(lattice, self.model, weights, share, self.beam, self.max_arcs, spelt)
        paths, texts = best_sentences(lattice, self.sentences or DEFAULT_SENTENCES, self.max_arcs)
        return with_sentence_scores(lattice, paths, self.model(texts), weights, share)

    def _job(
        self, model: BatchModel, prepared: _Prepared[AnyLattice], start: Context
    ) -> Job[Expansion[AnyLattice] | HierdecodeError]:
        lattice, weights, share, spelt, context = prepared
        try:
            if self.sentences is None and lattice.times is not None:
                beam = _NEURAL_BEAM * weights.lm_weight if self.beam is None else self.beam
                search = NeuralSearch(lattice, model.prose, weights, share, beam, spelt)
                return (yield from search.run(start, context, self._is_thorough))
            paths, texts = best_sentences(lattice, self.sentences or DEFAULT_SENTENCES, self.max_arcs)
            return with_sentence_scores(
                lattice, paths, (yield from model.score_sentences(texts, start)), weights, share
            )
        except HierdecodeError as error:
            return error
