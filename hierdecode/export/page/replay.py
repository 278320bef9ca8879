"""The search once more: the states that the winning words pass through, and the readings that led for a while."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from hierdecode.alignment.goodness import place_words
from hierdecode.alignment.results import AlignedPhone
from hierdecode.decoding.recognition import Recogniser
from hierdecode.evidence.scorer import Evidence, Segment
from hierdecode.export.page.parts import Record, longest_part
from hierdecode.lexicon.lexicon import Pronunciation
from hierdecode.search.forced import Aligner
from hierdecode.search.pruning import EXACT, STREAMED
from hierdecode.search.search import Search

_SECONDS_BETWEEN_LOOKS = 0.05
_LAG_SECONDS = 0.12  # until a word that has begun can be heard


def replay(
    recogniser: Recogniser, evidence: Evidence, words: Sequence[Any], cuts: Sequence[float]
) -> tuple[list[Sequence[AlignedPhone]], list[Record]]:
    """Each decoded word's phones, and the readings that later words overturned."""
    scorer, starts = evidence.scorer, np.array([word.start for word in words])
    unit_ids = scorer.phone_set.ids
    phones: list[Sequence[AlignedPhone]] = [()] * len(words)
    revisions = []
    with recogniser.words.search(recogniser.weights) as search:
        for segment, costs in _short_segments(recogniser, search, evidence, cuts):
            first, last = starts.searchsorted(segment.edges[[0, -1]]).tolist()
            if first == last:
                continue
            sounded = [number for number in range(first, last) if words[number].phones]
            said = [[Pronunciation(tuple(map(unit_ids.__getitem__, words[number].phones)), 0.0)] for number in sounded]
            aligner = Aligner(said, scorer.topology.units, recogniser.weights)
            for placed in place_words(aligner, scorer, EXACT, [costs], segment.edges):
                phones[sounded[placed.position]] = placed.phones
            lag = _LAG_SECONDS if scorer.time_unit == "seconds" else 0
            revisions += _revisions(_leaders(recogniser, search, segment, costs), words[first:last], lag)
    return phones, revisions


def _short_segments(
    recogniser: Recogniser, search: Search, evidence: Evidence, cuts: Sequence[float]
) -> Iterator[tuple[Segment, np.ndarray]]:
    """With their costs. Each look at the leader takes time in proportion to its words, so a long segment is cut."""
    for segment in evidence.segments():
        transform, (start, end) = recogniser.adaptation(search, segment), segment.edges[[0, -1]]
        inner = [cut for cut in cuts if start < cut < end and end - start > longest_part(evidence.scorer)]
        for first, last in pairwise([0, *segment.edges.searchsorted(inner).tolist(), len(segment.observations)]):
            if first < last:
                short = Segment(segment.observations[first:last], segment.edges[first : last + 1])
                yield short, np.concatenate([*evidence.scorer.cost_blocks(short.observations, transform)])


def _leaders(
    recogniser: Recogniser, search: Search, segment: Segment, costs: np.ndarray
) -> Iterator[tuple[float, list[Any]]]:
    """The best words so far, each time with when the next look is taken. The last of all never give way."""
    hop = max(1, int(_SECONDS_BETWEEN_LOOKS / (np.median(np.diff(segment.edges)) or 1) + 0.01))
    read = cache(lambda span: recogniser.reader.read([span], segment)[0][0])
    recogniser.begin(search, recogniser.pruning.widened(STREAMED))
    for first in range(0, len(costs), hop):
        search.feed(costs[first : first + hop])
        yield segment.edges.item(min(first + 2 * hop, len(costs))), [read(span) for span in search.partial()[0]]
    yield math.inf, [read(span) for span in search.finish().words]


def _revisions(leaders: Iterator[tuple[float, list[Any]]], final: Sequence[Any], lag: float) -> list[Record]:
    """A reading counts if it still led when the word after those that replaced it had begun."""

    @cache
    def stays(word: Any) -> bool:
        return any(word.key == kept.key and word.start < kept.end and kept.start < word.end for kept in final)

    lasting = {}
    for until, leader in leaders:
        for is_kept, run in groupby(leader, stays):
            if not is_kept:
                earlier = list(run)
                lasting[earlier[0].start, earlier[-1].end, " ".join(word.text for word in earlier)] = until
    found: list[Record] = []
    for (start, end, text), until in sorted(lasting.items(), key=lambda reading: -reading[1]):
        replaced = [
            word for word in final if start <= _middle(word) < end or word.start <= (start + end) / 2 < word.end
        ]
        later = [word for word in final if replaced and word.start >= replaced[-1].end and word.start + lag < until]
        # What led to the very end gave way to a second pass, not to later words.
        if later and until < math.inf and all(other["end"] <= start or end <= other["start"] for other in found):
            became, by = (" ".join(word.text for word in words) for words in (replaced, later))
            found.append({"start": start, "end": end, "text": text, "became": became, "by": by, "until": until})
    return sorted(found, key=lambda revision: revision["start"])


def _middle(word: Any) -> float:
    return (word.start + word.end) / 2
