"""The tags that JSGF attaches to the parts of a sentence."""

import heapq
from collections.abc import Sequence

from hierdecode.language.grammar.expansions import Nfa

_NEW_SENTENCE_COST = 100.0  # a long recording holds several

Tag = tuple[str, str]  # its text, and the words that it covers


def tags_on_path(nfa: Nfa, words: Sequence[str]) -> tuple[Tag, ...]:
    """Those of the likeliest way to produce the words, in the order in which their parts end, if there is a way."""
    heap: list[tuple[float, int, int, tuple[Tag, ...], tuple[int, ...]]] = [(0.0, 0, 0, (), ())]
    reached = set()
    while heap:
        paid, position, node, tags, opened = heapq.heappop(heap)
        if (position, node) == (len(words), 1):
            return tags
        if (position, node) not in reached:
            reached.add((position, node))
            if node in nfa.openings:
                opened += (position,)
            elif node in nfa.tags:
                tags, opened = (*tags, (nfa.tags[node], " ".join(words[opened[-1] : position]))), opened[:-1]
            for word, cost, target in [(None, _NEW_SENTENCE_COST, 0)] if node == 1 else nfa.arcs[node]:
                if word is None or word in words[position : position + 1]:
                    heapq.heappush(heap, (paid + cost, position + (word is not None), target, tags, opened))
    return ()
