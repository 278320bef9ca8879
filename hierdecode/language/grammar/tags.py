"""The tags that JSGF attaches to the parts of a sentence."""

import heapq
from collections.abc import Sequence

from hierdecode.language.grammar.expansions import Network

_NEW_SENTENCE_COST = 100.0  # a long recording holds several


def tags_on_path(network: Network, words: Sequence[str]) -> tuple[str, ...]:
    """Those of the likeliest way to produce the words, each where its part ends; none if there is no way."""
    heap: list[tuple[float, int, int, tuple[str, ...]]] = [(0.0, 0, 0, ())]
    reached = set()
    while heap:
        paid, position, node, tags = heapq.heappop(heap)
        if (position, node) == (len(words), 1):
            return tags
        if (position, node) not in reached:
            reached.add((position, node))
            tags += network.tags.get(node, ())
            for word, cost, target in [(None, _NEW_SENTENCE_COST, 0)] if node == 1 else network.arcs[node]:
                if word is None or word in words[position : position + 1]:
                    heapq.heappush(heap, (paid + cost, position + (word is not None), target, tags))
    return ()
