"""A beam search of a lattice by a neural model, whose histories are too many to try them all.

It goes forward in time. A hypothesis is judged by its new score so far, plus the old score of the best way on from
its node. So the work goes to the words that have rivals, and grows with the length of the sentence and no faster.
"""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count, takewhile
from typing import Generic

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.language.neural.contexts import Context, Job, Request
from hierdecode.language.neural.prose import Prose, Question
from hierdecode.lattice import _graph
from hierdecode.lattice.canonical import NO_WORD
from hierdecode.lattice.data import AnyLattice, LatticeData
from hierdecode.lattice.paths import best_path, impossible
from hierdecode.lattice.posteriors import arc_shortfalls
from hierdecode.lattice.rescoring import RARE_COST, Expansion, totals_without_model
from hierdecode.lattice.weights import Weights

_DIGITS = frozenset(("oh", "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"))
_RIVAL_BEAM = 1.1  # times the search's: a rival that is further behind in the old scores seldom wins
_MOST_HISTORIES = 20  # at one time
_READ_AHEAD_BEAM = 0.7  # of the beam
_READ_AHEAD_NODES = 200
_MERGING = 0.6  # each last token that two histories share leaves this much of the beam between them


@dataclass(eq=False)
class _Hypothesis:
    node: int
    context: Context
    total: float = -math.inf
    entering: list[tuple[int, int, float]] = field(default_factory=list)  # new source, original arc, model's score


class NeuralSearch(Generic[AnyLattice]):
    def __init__(self, lattice: AnyLattice, prose: Prose, weights: Weights, share: float, beam: float, spelt: set[str]):
        self.lattice, self.prose, self.weights, self.share, self.beam = lattice, prose, weights, share, beam
        self.weight = max(weights.lm_weight * share, 1e-6)  # of the model's scores
        old_totals = lattice._unchecked(weights=weights).totals()
        self.rest = _graph.backward(lattice.source, lattice.target, old_totals, lattice.node_count, lattice.end)
        self.old_totals, self.kept_totals = old_totals, totals_without_model(lattice, weights, share)
        self.first_arcs = _graph.group_by(lattice.source, lattice.node_count)[1]
        self.times = np.hstack([np.asarray(lattice.times)[:-1], math.inf])
        # A guessed spelling has been paid for, so the model may only raise the score of an unknown word.
        is_spelt = np.array([*(word in spelt for word in lattice.words), False])[lattice.word]
        # Nor does prose teach it about rare words in lower case, or about digits that are read out.
        is_kept = is_spelt | (lattice.language < -RARE_COST) | _in_digit_run(lattice)
        self.least = np.where(is_kept, lattice.language, -math.inf)
        self.horizon = math.inf  # the time from which the model is not asked
        self.waiting: dict[tuple[int, Context], _Hypothesis] = {}
        self.nodes: list[int] = []  # the original of each new one
        self.arcs: list[tuple[int, int, float, int]] = []  # new source, original arc, model's score, new target

    def run(self, start: Context, earlier: Sequence[str] = (), is_thorough: bool = True) -> Job[Expansion[AnyLattice]]:
        """The paths that were explored. One that was merged into a better one goes on with that one's scores.

        Unless it `is_thorough`, words well after the last close rival keep their old scores.
        """
        if self.rest[0] == -math.inf:
            raise impossible(self.lattice)
        self.horizon = math.inf if is_thorough else _horizon(self.lattice, self.weights, _RIVAL_BEAM * self.beam)
        opening = start if self.horizon == -math.inf else self.prose.opening(start, earlier)
        yield Request([opening])
        survivors = [_Hypothesis(0, opening.copy(), 0.0)]
        while survivors[0].node != self.lattice.end:
            yield from self._extend(survivors)
            if not self.waiting:
                raise HierdecodeError("the model's scores are not finite; use float32", place=self.lattice.id)
            survivors = self._take_earliest()
        yield Request([hypothesis.context for hypothesis in survivors if self.horizon == math.inf])
        for hypothesis in survivors:
            ending = self.prose.end_score(hypothesis.context) if self.horizon == math.inf else 0.0
            self.arcs += [(source, arc, score + ending, len(self.nodes)) for source, arc, score in hypothesis.entering]
        source, original_arc, score, target = map(np.array, zip(*self.arcs, strict=True))
        nodes = np.array([*self.nodes, self.lattice.end])
        return Expansion(self.lattice, self.weights, self.share, source, target, original_arc, nodes, score)

    def _promise(self, hypothesis: _Hypothesis) -> float:
        return hypothesis.total + self.rest.item(hypothesis.node)

    def _leaving(self, node: int) -> Iterator[tuple[int, int, str]]:
        """Each arc, its target, and its word or ""."""
        for arc in range(self.first_arcs.item(node), self.first_arcs.item(node + 1)):
            word = self.lattice.word.item(arc)
            yield arc, self.lattice.target.item(arc), "" if word == NO_WORD else self.lattice.words[word]

    def _extend(self, hypotheses: list[_Hypothesis]) -> Job[None]:
        steps, questions = [], []
        for source, hypothesis in enumerate(hypotheses, len(self.nodes)):
            self.nodes.append(hypothesis.node)
            self.arcs += [(*entry, source) for entry in hypothesis.entering]
            for arc, target, word in self._leaving(hypothesis.node):
                total = hypothesis.total + self.kept_totals.item(arc)
                if (hope := total + self.rest.item(target)) == -math.inf:
                    continue
                if self.times.item(hypothesis.node) >= self.horizon:
                    self._arrive(source, arc, total, self.lattice.language.item(arc), hypothesis.context)
                elif word:
                    steps.append((source, arc, total))
                    questions.append(Question(hypothesis.context, word, hope / self.weight, self.least.item(arc)))
                else:
                    self._arrive(source, arc, total, 0.0, hypothesis.context)
        if not questions:
            return
        likely = partial(self._likely_contexts, [*hypotheses, *self.waiting.values()])
        yield Request([question.context for question in questions], likely())
        best = max(map(self._promise, self.waiting.values()), default=-math.inf)
        answers = yield from self.prose.score_words(questions, best / self.weight, self.beam / self.weight, likely)
        for number, answer in answers.items():
            self._arrive(*steps[number], *answer)

    def _arrive(self, source: int, arc: int, total: float, score: float, context: Context) -> None:
        node = self.lattice.target.item(arc)
        hypothesis = self.waiting.setdefault((node, context), _Hypothesis(node, context))
        hypothesis.total = max(hypothesis.total, total + self.weight * score)
        hypothesis.entering.append((source, arc, score))

    def _take_earliest(self) -> list[_Hypothesis]:
        """Those that survive, of the first time at which any do."""
        floor = max(map(self._promise, self.waiting.values())) - self.beam
        while True:
            now = min(self.times.item(node) for node, _ in self.waiting)
            ranked = [self.waiting.pop(key) for key in list(self.waiting) if self.times.item(key[0]) == now]
            ranked.sort(key=self._promise, reverse=True)
            if within_beam := sum(self._promise(each) >= floor for each in ranked):
                return _survivors(ranked, within_beam, self.beam)

    def _likely_contexts(self, hypotheses: list[_Hypothesis]) -> Iterator[Context]:
        """Where the old scores lead, nearly as well as the best and not far ahead."""
        tickets, floor = count(), max(map(self._promise, hypotheses)) - self.beam * _READ_AHEAD_BEAM
        queue = [(self.times.item(h.node), next(tickets), h.node, h.total, [h.context]) for h in hypotheses]
        heapq.heapify(queue)
        seen: set[tuple[int, Context]] = set()
        while queue and len(seen) < _READ_AHEAD_NODES:
            _, _, node, total, contexts = heapq.heappop(queue)
            if (
                self.times.item(node) >= self.horizon
                or total + self.rest.item(node) < floor
                or (node, contexts[-1]) in seen
            ):
                continue
            seen.add((node, contexts[-1]))
            yield from contexts
            for arc, target, word in self._leaving(node):
                if (reached := total + self.old_totals.item(arc)) + self.rest.item(target) >= floor:
                    after = self.prose.plain_contexts(contexts[-1], word) if word else contexts[-1:]
                    heapq.heappush(queue, (self.times.item(target), next(tickets), target, reached, after))


def _horizon(lattice: LatticeData, weights: Weights, beam: float) -> float:
    """The end of the word after the last that has a rival. Minus infinity if none has; infinity if it is the last."""
    lattice, times = lattice._unchecked(weights=weights), np.asarray(lattice.times)
    best = (path := best_path(lattice))[lattice.word[path] != NO_WORD]
    near = np.flatnonzero((arc_shortfalls(lattice) <= beam) & (lattice.word != NO_WORD))
    ends = times[lattice.target[best]]
    places = ends.searchsorted((times[lattice.source[near]] + times[lattice.target[near]]) / 2)
    rivalled = places[np.hstack([lattice.word[best], NO_WORD])[places] != lattice.word[near]]
    if len(near) and not len(rivalled):
        return -math.inf
    last = rivalled.max(initial=0) + 1
    return ends.item(last) if last + 1 < len(ends) else math.inf


def _in_digit_run(lattice: LatticeData) -> np.ndarray:
    """For each arc, whether it is one of three digits in a row on some path."""
    is_digit = np.array([*(word in _DIGITS for word in lattice.words), False])[lattice.word]
    is_pause = lattice.word == NO_WORD

    def beside(arcs: np.ndarray, near: np.ndarray, far: np.ndarray) -> np.ndarray:
        """The digits whose `near` node is the `far` node of these arcs, or of a pause after them."""
        arcs = arcs | (is_pause & np.isin(near, far[arcs]))
        return is_digit & np.isin(near, far[arcs])

    forwards, backwards = (lattice.source, lattice.target), (lattice.target, lattice.source)
    middle = beside(is_digit, *forwards) & beside(is_digit, *backwards)
    return middle | beside(middle, *forwards) | beside(middle, *backwards)


def _survivors(ranked: list[_Hypothesis], within_beam: int, beam: float) -> list[_Hypothesis]:
    """The others are merged into the survivor at their node that ends most like them, if there is one."""
    by_node: dict[int, list[_Hypothesis]] = {}
    histories: set[Context] = set()
    for rank, hypothesis in enumerate(ranked):
        better = [(_shared_tokens(each, hypothesis), each) for each in by_node.get(hypothesis.node, ())]
        has_room = rank < within_beam and (hypothesis.context in histories or len(histories) < _MOST_HISTORIES)
        if has_room and all(each.total - hypothesis.total < beam * _MERGING**shared for shared, each in better):
            by_node.setdefault(hypothesis.node, []).append(hypothesis)
            histories.add(hypothesis.context)
        elif better:
            max(better, key=lambda pair: pair[0])[1].entering += hypothesis.entering
    return [hypothesis for survivors in by_node.values() for hypothesis in survivors]


def _shared_tokens(one: _Hypothesis, other: _Hypothesis) -> int:
    pairs = zip(reversed(one.context.tokens), reversed(other.context.tokens), strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
