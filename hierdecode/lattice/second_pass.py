"""The second pass: a better language model, applied to many lattices at once."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.failures import attempt, good_items, with_good_items
from hierdecode.io.storage import opened
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.lattice.canonical import MAX_ARCS
from hierdecode.lattice.data import AnyLattice
from hierdecode.lattice.paths import best_path, text_of
from hierdecode.lattice.rescorers import Batched, Candidates, NeuralModel, Rescorer, WordModel, load_rescorer
from hierdecode.lattice.rescoring import (
    Expansion,
    best_sentences,
    checked_scores,
    for_neural_model,
    split_nodes,
    weights_for,
    with_sentence_scores,
)
from hierdecode.lattice.steppers import spelt_words
from hierdecode.lattice.weights import Config, Weights, read_config

if TYPE_CHECKING:
    from hierdecode.language.neural.contexts import Context, Job

DEFAULT_MAX_ARCS = 10_000_000
DEFAULT_SENTENCES = 30
_BATCH_SIZE = 256
# Tuned with SmolLM2-135M on half of the real phoneme strings in docs/benchmarks/lattices.md.
_SHARE = 0.8  # of the language score, for a model of whole sentences; the two models make different errors
_NEURAL_BEAM = 4.0  # times the language weight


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
        self.model = load_rescorer(model, self.config.mixture)
        self.old_model = opened(LanguageModel, old_model)
        self._is_neural = isinstance(self.model, NeuralModel)
        self._searcher = self.model if self._is_neural and self.model.can_search else None
        self._is_stepwise = isinstance(self.model, LanguageModel | WordModel)
        if self.config.mixture and not isinstance(self.model, LanguageModel):
            raise HierdecodeError("the config has a mixture's weights, and this model is no mixture; tune again")
        if sentences is not None and self._is_stepwise:
            raise HierdecodeError("this model scores the whole lattice, not some sentences; leave out --sentences")
        if beam is not None and not (self._is_stepwise or (self._searcher and sentences is None)):
            raise HierdecodeError("a beam does nothing where whole sentences are scored; leave it out")

    def __reduce__(self) -> tuple[Any, ...]:
        """Models that were named travel as their names."""
        model, old_model = self._named
        return SecondPass, (model, self.config, old_model, self.beam, self.sentences, self.max_arcs)

    def configured(self, config: Config, is_thorough: bool = True) -> "SecondPass":
        """The same models, with other weights. Unless it is thorough, a neural model skips what has no close rival."""
        other = object.__new__(SecondPass)
        vars(other).update(vars(self), config=config, _is_thorough=is_thorough)
        if config.mixture != self.config.mixture:
            other.model = load_rescorer(self.model, config.mixture)
        return other

    @property
    def batch_size(self) -> int:
        """How many lattices it takes at once to run at full speed."""
        return _BATCH_SIZE if self._searcher else self.model.size if isinstance(self.model, Batched) else 1

    def weights_of(self, lattice: AnyLattice) -> Weights:
        """Those that it will have afterwards."""
        return self._prepare((), lattice).weights

    def __call__(self, lattices: Sequence[AnyLattice], contexts: Iterable[Sequence[str]] = ()) -> list[AnyLattice]:
        """A neural model takes each lattice's context, which is earlier sentences, as its prompt."""
        return list(good_items(attempt(Expansion.lattice, each) for each in self.expansions(lattices, contexts)))

    def of_rivals(self, paths: Sequence[AnyLattice], context: Sequence[str] = ()) -> list[AnyLattice]:
        """For one utterance's sentences, a lattice each. A function of sentences gets them all in one call."""
        if self._is_stepwise or self._searcher:
            return self(paths, [context] * len(paths))
        prepared = [self._prepare(context, path) for path in paths]
        arcs = [best_path(each.lattice) for each in prepared]
        texts = [text_of(each.lattice, path) for each, path in zip(prepared, arcs, strict=True)]
        (scores,) = self._sentence_scores([Candidates(paths[0].id, tuple(context), texts)])
        return [
            with_sentence_scores(each.lattice, [path], [score], each.weights, each.share).lattice()
            for each, path, score in zip(prepared, arcs, checked_scores(scores, len(texts)), strict=True)
        ]

    def outcomes(self, lattices: Iterable[AnyLattice | HierdecodeError]) -> Iterator[AnyLattice | HierdecodeError]:
        """In order, with an error in the place of each that fails. Errors among the lattices pass through."""
        return (attempt(Expansion.lattice, each) for each in self.expansions(lattices))

    def expansions(
        self, lattices: Iterable[AnyLattice | HierdecodeError], contexts: Iterable[Sequence[str]] = ()
    ) -> Iterator[Expansion[AnyLattice] | HierdecodeError]:
        """As `outcomes`, with the old and the new scores still apart."""
        pairs = zip(lattices, chain(contexts, repeat(())), strict=False)
        prepared = (attempt(partial(self._prepare, context), lattice) for lattice, context in pairs)
        if self._is_stepwise:
            yield from (attempt(self._split, each) for each in prepared)
            return
        rescore = partial(self._searched, self._searcher) if self._searcher else self._listed
        while batch := list(islice(prepared, self.batch_size)):
            yield from with_good_items(rescore, batch)

    def _prepare(self, context: Sequence[str], lattice: AnyLattice) -> _Prepared[AnyLattice]:
        spelt, is_neural = spelt_words(lattice), self._is_neural
        if is_neural and lattice.rescoring_weights and lattice.times is not None:
            (lattice,) = SecondPass("trigram", max_arcs=self.max_arcs)([lattice])  # to guide it among acoustic scores
        if is_neural and lattice.neural_factor != 1 and self.config.lm_weight is None:
            lattice = for_neural_model(lattice)
        weights = weights_for(lattice, self.config)
        if self.old_model is not None:
            old = split_nodes(lattice, self.old_model, lattice.weights, 0, None, self.max_arcs, spelt)
            lattice = old.with_rest_kept()
        share = self.config.interpolation
        if share is None:
            share = 1.0 if self._is_stepwise or not lattice.language.any() else _SHARE
        return _Prepared(lattice, weights, share, spelt, context)

    def _split(self, prepared: _Prepared[AnyLattice]) -> Expansion[AnyLattice]:
        lattice, weights, share, spelt, _ = prepared
        return split_nodes(lattice, self.model, weights, share, self.beam, self.max_arcs, spelt)

    def _listed(self, batch: list[_Prepared[AnyLattice]]) -> list[Expansion[AnyLattice] | HierdecodeError]:
        """The model scores each lattice's best sentences."""

        def scored(lists: list[Any]) -> list[Any]:
            utterances = [Candidates(each.lattice.id, tuple(each.context), texts) for each, _, texts in lists]
            if isinstance(scores := attempt(self._sentence_scores, utterances), HierdecodeError):
                return [scores] * len(lists)
            return [
                attempt(partial(with_sentence_scores, each.lattice, paths, weights=each.weights, share=each.share), own)
                for (each, paths, _), own in zip(lists, scores, strict=True)
            ]

        lists = [attempt(lambda each: (each, *self._best_sentences(each.lattice)), each) for each in batch]
        return with_good_items(scored, lists)

    def _best_sentences(self, lattice: AnyLattice) -> tuple[list[Any], list[str]]:
        return best_sentences(lattice, self.sentences or DEFAULT_SENTENCES, self.max_arcs)

    def _sentence_scores(self, utterances: list[Candidates]) -> list[Iterable[float]]:
        if isinstance(self.model, Batched):
            return self.model(utterances)
        if self._is_neural:
            return [self.model(each.sentences, each.context) for each in utterances]
        return [self.model(each.sentences) for each in utterances]

    def _searched(
        self, model: NeuralModel, batch: list[_Prepared[AnyLattice]]
    ) -> list[Expansion[AnyLattice] | HierdecodeError]:
        order = sorted(range(len(batch)), key=lambda at: batch[at].length, reverse=True)
        done = dict(zip(order, model.run([partial(self._job, model, batch[at]) for at in order]), strict=True))
        return [done[at] for at in range(len(batch))]

    def _job(
        self, model: NeuralModel, prepared: _Prepared[AnyLattice], start: "Context"
    ) -> "Job[Expansion[AnyLattice] | HierdecodeError]":
        from hierdecode.lattice.neural_search import NeuralSearch

        lattice, weights, share, spelt, context = prepared
        try:
            if self.sentences is None and lattice.times is not None:
                beam = _NEURAL_BEAM * weights.lm_weight if self.beam is None else self.beam
                search = NeuralSearch(lattice, model.prose, weights, share, beam, spelt)
                return (yield from search.run(start, context, self._is_thorough))
            paths, texts = self._best_sentences(lattice)
            scores = yield from model.score_sentences(texts, context, start)
            return with_sentence_scores(lattice, paths, scores, weights, share)
        except HierdecodeError as error:
            return error
