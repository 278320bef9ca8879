"""What a lattice shows of the winner's rivals: for each word, and for a run of words."""

from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from hierdecode.decoding.results import DecodedLattice, DecodedWord
from hierdecode.export.page.parts import Record
from hierdecode.export.page.sentences import TIERS, Bonuses, score_record, scores_of, sentence_record
from hierdecode.lattice.canonical import NO_WORD
from hierdecode.lattice.lattice import Lattice

_RIVALS = 5
_ARCS_TRIED = 200
_SENTENCES = 10
_OTHER_WEIGHTS = (0, 0.5, 2, 3)  # times the one in use; their winners are listed too, so that the slider is truthful
_SENTENCES_PER_OTHER_WEIGHT = 3
_TIE_BREAK = 1e-4
_NEIGHBOURS = 40  # arcs on each side of a rival, which may be in a boosted phrase with it


class Alternatives:
    """A rival is the best sentence through an arc off the winning path: it leaves that path, and comes back."""

    def __init__(self, decoded: DecodedLattice, winner: Sequence[DecodedWord], bonuses: Bonuses):
        lattice, self._known, self._bonuses = decoded.lattice, decoded.words, bonuses
        self._lattice, self._winner = lattice, [word.text for word in winner]
        times = np.asarray(lattice.times)
        self._starts, self._ends = times[lattice.source], times[lattice.target]
        self._sources, self._targets = lattice.source.tolist(), lattice.target.tolist()
        self._texts = [
            None if word == NO_WORD else self._known[lattice.words[word]].text for word in lattice.word.tolist()
        ]
        won = {(word.text, word.start) for word in winner}
        totals = lattice.totals() + [
            _TIE_BREAK * (arc in won) for arc in zip(self._texts, self._starts.tolist(), strict=True)
        ]
        arcs = list(zip(range(len(totals)), self._sources, self._targets, totals.tolist(), strict=True))
        before, self._arc_into = _best_arcs(arcs, 0, lattice.node_count)
        backwards = [(arc, target, source, total) for arc, source, target, total in reversed(arcs)]
        after, self._arc_out_of = _best_arcs(backwards, lattice.end, lattice.node_count)
        self._through = before[lattice.source] + totals + after[lattice.target]
        self._path, node = [], 0
        while node != lattice.end:
            self._path.append(self._arc_out_of[node])
            node = self._targets[self._path[-1]]
        self._positions = {self._sources[arc]: position for position, arc in enumerate(self._path)} | {
            node: len(self._path)
        }
        self._word_positions = [position for position, arc in enumerate(self._path) if self._texts[arc] is not None]
        self._by_start = np.argsort(self._starts, kind="stable")
        self._sorted_starts = self._starts[self._by_start]
        self._reached = np.maximum.accumulate(self._ends[self._by_start])

    def rivals_of(self, number: int) -> list[Record]:
        """The best other words for the middle of this one, with what each tier gave them beyond the winner's."""
        position = self._word_positions[number]
        middle = (self._starts[self._path[position]] + self._ends[self._path[position]]) / 2
        near = self._by_start[
            self._reached.searchsorted(middle, "right") : self._sorted_starts.searchsorted(middle, "right")
        ]
        near = near[
            (self._ends[near] > middle) & (self._lattice.word[near] != self._lattice.word[self._path[position]])
        ]
        rivals: dict[tuple[str, str], Record] = {}
        for arc in near[np.argsort(-self._through[near], kind="stable")[:_ARCS_TRIED]].tolist():
            detour = self._detour(arc)
            first, last = self._positions[self._sources[detour[0]]], self._positions[self._targets[detour[-1]]]
            theirs, ours = self._words(detour), self._words(self._path[first:last])
            head = _shared(theirs, ours)
            tail = _shared(theirs[head:][::-1], ours[head:][::-1])
            if head <= len(self._words(self._path[first:position])) < len(ours) - tail:
                text, instead = (" ".join(words[head : len(words) - tail]) for words in (theirs, ours))
                if (text, instead) not in rivals:
                    rivals[text, instead] = {"text": text, "instead": instead} | self._gains(detour, first, last)
            if len(rivals) == _RIVALS:
                break
        return list(rivals.values())

    def sentences(self, first: int, last: int) -> list[Record]:
        """The best readings of the stretch in which the winner has these words."""
        lattice, positions = self._lattice, [0, *self._word_positions[1:], len(self._path)]
        if first == last:
            return []
        start, end = self._sources[self._path[positions[first]]], self._targets[self._path[positions[last] - 1]]
        arcs = np.flatnonzero((lattice.source >= start) & (lattice.target <= end))
        graph = (lattice.source[arcs] - start, lattice.target[arcs] - start, lattice.word[arcs])
        scores = (lattice.acoustic[arcs], lattice.language[arcs], lattice.pronunciation[arcs])
        found: dict[str, Record] = {}
        for factor, count in [(1, _SENTENCES), *((factor, _SENTENCES_PER_OTHER_WEIGHT) for factor in _OTHER_WEIGHTS)]:
            weights = lattice.weights.overridden(factor * lattice.weights.lm_weight)
            for each in Lattice(lattice.words, *graph, *scores, end=end - start, weights=weights).nbest(count):
                words = [self._known[word.text].text for word in each.words]
                own = scores_of(each, self._bonuses.of([word.text for word in each.words]), weights)
                found.setdefault(each.text, sentence_record(words, self._winner[first:last], own))
        return list(found.values())

    def _gains(self, detour: list[int], first: int, last: int) -> Record:
        """What these arcs score beyond the winning path's from `first` to `last`."""
        path, direct = self._path, self._path[first:last]
        gains = {tier: self._score(tier, detour) - self._score(tier, direct) for tier in TIERS}
        gains["penalty"] = self._lattice.weights.word_penalty * (len(self._words(detour)) - len(self._words(direct)))
        before, after = path[max(first - _NEIGHBOURS, 0) : first], path[last : last + _NEIGHBOURS]
        with_it, without = (self._bonuses.of(self._keys([*before, *arcs, *after])) for arcs in (detour, direct))
        return score_record(gains, {name: with_it[name] - without[name] for name in with_it})

    def _detour(self, arc: int) -> list[int]:
        earlier, later = [arc], [arc]
        while self._sources[earlier[-1]] not in self._positions:
            earlier.append(self._arc_into[self._sources[earlier[-1]]])
        while self._targets[later[-1]] not in self._positions:
            later.append(self._arc_out_of[self._targets[later[-1]]])
        return earlier[::-1] + later[1:]

    def _words(self, arcs: Sequence[int]) -> list[str]:
        return [text for arc in arcs if (text := self._texts[arc]) is not None]

    def _keys(self, arcs: list[int]) -> list[str]:
        return [self._lattice.words[word] for word in self._lattice.word[arcs].tolist() if word != NO_WORD]

    def _score(self, tier: str, arcs: list[int]) -> float:
        return float(getattr(self._lattice, tier)[arcs].sum())


def _best_arcs(arcs: Sequence[tuple[int, int, int, float]], origin: int, nodes: int) -> tuple[np.ndarray, list[int]]:
    """Each node's best score from `origin`, and the arc that brings it."""
    scores, chosen = [-np.inf] * nodes, [-1] * nodes
    scores[origin] = 0.0
    for arc, source, target, total in arcs:
        if scores[source] + total > scores[target] or chosen[target] < 0:
            scores[target], chosen[target] = scores[source] + total, arc
    return np.array(scores), chosen


def _shared(words: Sequence[str], others: Sequence[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(words, others, strict=False))))
