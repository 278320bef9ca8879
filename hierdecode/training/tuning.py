"""Finding the weights that give the fewest word errors on utterances whose words are known."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise, product
from pathlib import Path
from typing import Any, cast

import numpy as np
from rapidfuzz.distance import Levenshtein

from hierdecode.batch.items import batch_items
from hierdecode.batch.mapping import try_each
from hierdecode.decoder import Decoder
from hierdecode.decoding.models import Models
from hierdecode.decoding.pipeline import Pipeline
from hierdecode.decoding.word_graphs import WordGraphs
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.failures import Report, good_items
from hierdecode.io.progress import with_progress
from hierdecode.io.storage import opened
from hierdecode.io.transcripts import with_references
from hierdecode.language.ngram.loading import load_mixture
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.lattice import _graph
from hierdecode.lattice.canonical import NO_WORD
from hierdecode.lattice.formats.reading import is_lattice_file
from hierdecode.lattice.lattice import Lattice, read_lattices
from hierdecode.lattice.rescorers import Rescorer
from hierdecode.lattice.second_pass import SecondPass
from hierdecode.lattice.weights import MAX_WEIGHT, Config, Weights
from hierdecode.text.comparable import ComparableText, in_closest_readings

_MAX_DECODINGS = 3
_LEAST_CHANGE = 0.02  # of a mixture's weight, to be worth mixing again
_INTERPOLATIONS = (1.0, 0.8, 0.6, 0.4, 0.2)
# A point is (log2 of the language weight over the starting one, word penalty over language weight).
_COARSE_OFFSETS = list(product(np.arange(-5, 5.5), np.arange(-9, 7, 3.0)))
_REFINING_STEPS = ((0.5, 1.5), (0.2, 0.6), (0.08, 0.25))
_NEIGHBOURS = list(product(range(-2, 3), repeat=2))


@dataclass(frozen=True)
class Tuned:
    config: Config
    errors: int
    errors_before: int  # with the weights at the start
    words: int
    left_out: int = 0  # utterances that have no reference


def tune(
    inputs: Iterable[Any] | Path,
    references: Mapping[str, str] | Sequence[str] | Path,
    *,
    decoder: Decoder | None = None,
    rescore: SecondPass | Rescorer | None = None,
    lengths: Any = None,
    jobs: int = 1,
    report: Report | None = None,
) -> Tuned:
    """The weights for `config=`. `inputs` are lattices for the model `rescore`, or what `decoder.decode_many` takes.

    References pair by id, or in order where one side has no ids. Bad inputs go to `report`; without it, they raise.
    """
    if isinstance(inputs, Path) and is_lattice_file(inputs):
        inputs = read_lattices([inputs])
    if isinstance(inputs, Iterator):
        inputs = list(inputs)
    are_lattices = isinstance(inputs, list | tuple) and any(isinstance(each, Lattice) for each in inputs)
    if (decoder if are_lattices else rescore) is not None:
        raise HierdecodeError("give lattices with rescore=, or evidence with decoder=Decoder(rescore=...)")
    if are_lattices and (lengths is not None or jobs != 1):
        raise HierdecodeError("lengths and jobs are for decoding, not for lattices; leave them out")
    pipeline = None if are_lattices else (decoder or Decoder()).pipeline
    items = list(batch_items(pipeline.scorers, inputs, lengths) if pipeline else cast(list[Lattice], inputs))
    good = list(good_items(items, report))
    utterances, texts = map(list, zip(*with_references(items, references), strict=True))
    if pipeline:
        tuned = _tune_decoding(pipeline, utterances, texts, jobs, report)
    elif rescore is None:
        tuned = _tune_weights(utterances, texts)
    else:
        second_pass = rescore if isinstance(rescore, SecondPass) else SecondPass(rescore)
        tuned = _tune_second_pass(second_pass, utterances, texts, report)
    return replace(tuned, left_out=len(good) - len(utterances))


def _mixtures(model: Any, texts: Sequence[str]) -> list[tuple[float, ...] | None]:
    """The weights to try: a mixture's own, and those that give the references the lowest perplexity."""
    if not (isinstance(model, LanguageModel) and model.parts):
        return [None]
    weights = np.array([weight for _, weight in model.parts])
    own = tuple((weights / weights.sum()).round(4).tolist())
    fitted = LanguageModel.mixing_weights([opened(LanguageModel, part) for part, _ in model.parts], texts)
    return [own] if np.allclose(own, fitted, atol=_LEAST_CHANGE) else [own, fitted]


def _ignore(error: HierdecodeError) -> None:
    """For the bad inputs that an earlier round has reported."""


def _best_of(measured: Sequence[Tuned]) -> Tuned:
    """Among equals the last, whose mixture fits the text better."""
    return replace(min(measured[::-1], key=lambda tuned: tuned.errors), errors_before=measured[0].errors_before)


def _tune_second_pass(
    second_pass: SecondPass, lattices: list[Lattice], texts: list[str], report: Report | None
) -> Tuned:
    measured: list[Tuned] = []
    for mixture in _mixtures(second_pass.model, texts):
        if measured:
            second_pass, report = second_pass.configured(second_pass.config.overridden(mixture=mixture)), _ignore
        tuned = _tune_rescoring(second_pass, lattices, texts, report)[0]
        measured.append(replace(tuned, config=tuned.config.overridden(mixture=mixture)))
    return _best_of(measured)


def _tune_decoding(
    pipeline: Pipeline, evidence: list[Any], texts: list[str], jobs: int, report: Report | None
) -> Tuned:
    measured: list[Tuned] = []
    models = pipeline.models
    for mixture in _mixtures(models.language, texts):
        if measured:
            mixed = Models(
                load_mixture(cast(LanguageModel, models.language), mixture), models.dictionary, models.guesses
            )
            pipeline, report = replace(pipeline, graphs=WordGraphs(mixed)), _ignore
        tuned = _tune_search(pipeline, evidence, texts, jobs, report)
        measured.append(replace(tuned, config=tuned.config.overridden(mixture=mixture)))
    return _best_of(measured)


def _successes(outcomes: Iterable[Any], report: Report | None, *columns: list[Any]) -> list[list[Any]]:
    """The outcomes that are no errors, and what goes with them in each column."""
    rows = (row[0] if isinstance(row[0], HierdecodeError) else row for row in zip(outcomes, *columns, strict=True))
    return [list(column) for column in zip(*good_items(rows, report), strict=True)]


def _tune_search(pipeline: Pipeline, evidence: list[Any], texts: list[str], jobs: int, report: Report | None) -> Tuned:
    """Weights change the search too, so each proposal is decoded."""
    second_pass = pipeline.second_pass

    def lattice_of(item: Any) -> Lattice:
        return pipeline.search(pipeline.prepare(item), lattice=True).lattice

    measured: list[Tuned] = []
    for _ in range(_MAX_DECODINGS):
        outcomes = with_progress(try_each(lattice_of, evidence, jobs), "Decoding", len(evidence))
        lattices, evidence, texts = _successes(outcomes, report, evidence, texts)
        if second_pass:
            proposal, used = _tune_rescoring(second_pass, lattices, texts, report)
        else:
            proposal, used = _tune_weights(lattices, texts), Config(**vars(lattices[0].weights))
        measured.append(replace(proposal, config=used, errors=proposal.errors_before))
        if proposal.errors == proposal.errors_before:
            break
        pipeline = replace(pipeline, config=proposal.config)
        second_pass = second_pass and second_pass.configured(second_pass.config.overridden(**vars(proposal.config)))
    return replace(min(measured, key=lambda tuned: tuned.errors), errors_before=measured[0].errors)


def _tune_rescoring(
    second_pass: SecondPass, lattices: list[Lattice], texts: list[str], report: Report | None
) -> tuple[Tuned, Config]:
    """Also gives the weights at the start. The model's share is searched too, if there are old scores."""
    outcomes = with_progress(second_pass.expansions(lattices), "Rescoring", len(lattices))
    expansions, texts = _successes(outcomes, report, texts)
    start = Config(**vars(expansions[0].weights), interpolation=expansions[0].interpolation)
    has_old_scores = any(expansion.base.language.any() for expansion in expansions)
    shares = dict.fromkeys([start.interpolation, *(_INTERPOLATIONS if has_old_scores else ())])
    results = {share: _tune_weights([expansion.lattice(share) for expansion in expansions], texts) for share in shares}
    share = min(results, key=lambda share: results[share].errors)
    best, before = results[share], results[start.interpolation].errors_before
    return Tuned(best.config.overridden(interpolation=share), best.errors, before, best.words), start


def _tune_weights(lattices: Sequence[Lattice], references: Sequence[str]) -> Tuned:
    """The best language weight and word penalty. Those of the first lattice stay unless others do better."""
    whole, start = _Concatenated(lattices, references), lattices[0].weights
    errors_at = cache(whole.errors)
    unit = start.lm_weight or 1.0

    def weights_at(octaves: float, penalty: float) -> Weights:
        lm_weight = min(unit * 2**octaves, MAX_WEIGHT / 100)
        return Weights(float(f"{lm_weight:.3g}"), float(f"{np.clip(penalty, -100, 100) * lm_weight:.3g}"))

    origin = 0.0, start.word_penalty / unit
    point = _best_point([origin, *_COARSE_OFFSETS], origin, lambda point: errors_at(weights_at(*point)))
    for octave_step, penalty_step in with_progress(_REFINING_STEPS, "Tuning"):
        grid = [(point[0] + down * octave_step, point[1] + across * penalty_step) for down, across in _NEIGHBOURS]
        point = _best_point(grid, point, lambda point: errors_at(weights_at(*point)))
    best = min(start, weights_at(*point), key=errors_at)
    return Tuned(Config(best.lm_weight, best.word_penalty), errors_at(best), errors_at(start), whole.words)


def _best_point(
    points: list[tuple[float, float]], centre: tuple[float, float], errors: Callable[[tuple[float, float]], int]
) -> tuple[float, float]:
    """Errors are flat over wide areas; among equals, move least."""
    return min(points, key=lambda point: (errors(point), abs(point[0] - centre[0]) + abs(point[1] - centre[1]) / 3))


class _Concatenated:
    """All lattices end to end, so that one compiled pass finds every best path."""

    def __init__(self, lattices: Sequence[Lattice], references: Sequence[str]):
        first_nodes = np.cumsum([0, *(lattice.end for lattice in lattices)], dtype=np.int32)
        self.node_count = int(first_nodes[-1]) + 1
        self.first_arcs = np.cumsum([0, *(lattice.arc_count for lattice in lattices)])
        self.source = np.concatenate([each.source + first for each, first in zip(lattices, first_nodes, strict=False)])
        self.target = np.concatenate([each.target + first for each, first in zip(lattices, first_nodes, strict=False)])
        self.word = np.concatenate([lattice.word for lattice in lattices])
        self.is_word = self.word != NO_WORD
        self.acoustic = np.concatenate([lattice.acoustic for lattice in lattices])
        self.language = np.concatenate([lattice.language + lattice.pronunciation for lattice in lattices])
        self.vocabularies = [lattice.words for lattice in lattices]
        self.references = [ComparableText.of(reference) for reference in references]
        self.words = sum(len(reference.words) for reference in self.references)
        self.errors_of = cache(self._count_errors)

    def errors(self, weights: Weights) -> int:
        totals = self.acoustic - weights.word_penalty * self.is_word
        if weights.lm_weight:
            totals += weights.lm_weight * self.language
        path = _graph.best_path(self.source, self.target, totals, self.node_count)
        if path is None:
            raise HierdecodeError("every path of some lattice has a score of -inf; leave it out")
        spoken = path[self.is_word[path]]
        words, bounds = self.word[spoken], np.searchsorted(spoken, self.first_arcs).tolist()
        return sum(
            self.errors_of(index, words[low:high].tobytes()) for index, (low, high) in enumerate(pairwise(bounds))
        )

    def _count_errors(self, index: int, words: bytes) -> int:
        text = " ".join(self.vocabularies[index][word] for word in np.frombuffer(words, np.int32).tolist())
        return Levenshtein.distance(*in_closest_readings(self.references[index], ComparableText.of(text)))
