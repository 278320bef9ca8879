"""The words that a stream's live hypotheses are in the middle of, or would go on with."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hierdecode.decoding.recognition import Recogniser
from hierdecode.io.errors import HierdecodeError
from hierdecode.language.automaton import UNLISTED
from hierdecode.search.graph import Graph
from hierdecode.search.overlay import NEW

_MOST_HYPOTHESES, _MOST_ENDED = 40, 3  # the second kind has every word to try
_BEAM, _ENDED_BEAM, _NEGLIGIBLE = 9.0, 3.0, 4.0  # natural logs


class Completion(NamedTuple):
    word: str
    probability: float


class _Hypothesis(NamedTuple):
    cost: float  # as a natural log
    is_overlay: bool
    tree_node: int  # the root, between words
    history: int
    overlay_state: int


@dataclass(frozen=True, eq=False)
class Completer:
    recogniser: Recogniser
    live: np.ndarray  # from `Search.live_tokens`

    def __call__(self, count: int) -> list[Completion]:
        if count < 1:
            raise HierdecodeError(f"cannot list {count} completions; ask for at least 1")
        table, biasing = self.recogniser.words.table, self.recogniser.biasing
        costs = np.full(len(table.words) + (len(biasing.words.ids) if biasing else 0), np.inf)
        inside, ended = self._hypotheses()
        for hypothesis in [*inside, *ended, *(each._replace(is_overlay=True) for each in ended if biasing)]:
            if not hypothesis.tree_node and hypothesis.cost > costs.min() + _NEGLIGIBLE:
                continue
            node = self._graph(hypothesis).tree[hypothesis.tree_node]
            words, own_costs, _, _ = self._word_costs(hypothesis, node["end_own"], node["end_pronunciation"])
            np.minimum.at(costs, words, own_costs)  # one word, reached by several alignments, counts once
        if (least := costs.min()) == np.inf:
            return []
        shares, new = np.exp(least - costs), list(biasing.words.ids) if biasing else []
        best = np.argpartition(-shares, min(count, len(shares)) - 1)[:count]
        best, total, known = best[np.argsort(-shares[best], kind="stable")], shares.sum(), len(table.words)
        return [
            Completion(table.words[at] if at < known else new[at - known], float(shares[at] / total))
            for at in best.tolist()
            if shares[at]
        ]

    def _hypotheses(self) -> tuple[list[_Hypothesis], list[_Hypothesis]]:
        """The best that are inside a word, and the best that have ended one or could do so now."""
        scale = self.recogniser.weights.lm_weight or 1
        inside, ended = (dict[tuple[int, ...], _Hypothesis]() for _ in range(2))
        live = np.sort(self.live, order="pruning_cost")
        live = live[live["pruning_cost"] <= live["pruning_cost"][:1] + _BEAM * scale][:_MOST_HYPOTHESES]
        for _, cost, *place in live.tolist():
            found = [hypothesis := _Hypothesis(cost / scale, *place)]
            if hypothesis.tree_node:
                node = self._graph(hypothesis).tree[hypothesis.tree_node]
                _, *endings = self._word_costs(hypothesis, node["first_pronunciation"], node["end_own"])
                found += [_Hypothesis(cost, False, 0, *states) for cost, *states in zip(*endings, strict=True)]
            for each in found:
                kept = inside if each.tree_node else ended
                kept[each[1:]] = min(each, kept.get(each[1:], each))
        best = sorted(each for each in ended.values() if each.cost < np.inf)[:_MOST_ENDED]
        return list(inside.values()), [each for each in best if each.cost < best[0].cost + _ENDED_BEAM]

    def _graph(self, hypothesis: _Hypothesis) -> Graph:
        biasing = self.recogniser.biasing
        return biasing.overlay.graph if biasing and hypothesis.is_overlay else self.recogniser.words.graph

    def _word_costs(self, hypothesis: _Hypothesis, first: int, end: int) -> tuple[np.ndarray, ...]:
        """For these pronunciations: the word's number, the hypothesis's cost with it, and the two states after it."""
        graph, biasing, weights = self.recogniser.words, self.recogniser.biasing, self.recogniser.weights
        if biasing and hypothesis.is_overlay:
            overlay = biasing.overlay
            said, rows = overlay.pronunciations[first:end], overlay.replaces[first:end]
            own = overlay.graph.pronunciations["word"][first:end]
            words = np.where(rows == NEW, len(graph.table.words) + own, graph.table.word_ids[rows])
        else:
            said, words = graph.graph.pronunciations[first:end], graph.table.word_ids[first:end]
            own = biasing.words_by_row(len(graph.table.word_ids))[first:end] if biasing else words
        is_unlisted = said["word"] == UNLISTED
        ids = np.where(is_unlisted, max(graph.unknown_word, 0), said["word"])
        costs, histories = graph.language.automaton.step_all(np.full(len(ids), hypothesis.history), ids)
        costs, states = costs + said["cost"] + np.where(is_unlisted, said["unlisted_cost"], 0), np.zeros(len(ids), int)
        if biasing:
            bonuses, states = biasing.overlay.automaton.step_all(np.full(len(ids), hypothesis.overlay_state), own)
            costs += bonuses
        return words, costs + hypothesis.cost + weights.word_penalty / (weights.lm_weight or 1), histories, states
