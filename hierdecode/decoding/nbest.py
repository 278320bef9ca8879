"""A deep n-best list: wider searches propose sentences, and each is then scored exactly."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING

from hierdecode.decoding.recognition import Recogniser
from hierdecode.decoding.results import Result
from hierdecode.decoding.sentence_scores import score_sentences
from hierdecode.evidence.scorer import Evidence
from hierdecode.lattice.hypothesis import Hypothesis

if TYPE_CHECKING:
    from hierdecode.language.grammar.model import Grammar
    from hierdecode.language.ngram.model import LanguageModel

_WIDENINGS = (1.1, 1.25, 1.45, 1.7, 2.0, 2.5)  # of the word beam
_SHALLOW = 10  # the usual lattice lacks many of the sentences that belong further down
_MOST_WORD_ENDS = 300_000  # after a search with more, the next would take many seconds
_MOST_LISTED, _MOST_STEPS = 1000, 20_000  # of a grammar's sentences, and in finding them
_SPARE_SHARE, _SPARE = 0.4, 2  # a lattice may underrate a sentence, so some more than n are scored
_ALIGNMENT_BEAM = 2.0  # times the search's, beyond the spread of the sentences' acoustic scores


def deep_list(recogniser: Recogniser, evidence: Evidence, result: Result, n: int) -> list[Hypothesis]:
    """Empty for a recording of several sentences, which `score` would take for one."""
    if len(list(islice(evidence.segments(), 2))) > 1:
        return []
    wanted, pruning = n + int(_SPARE_SHARE * n) + _SPARE, replace(recogniser.pruning, preview=None)
    own = proposed = result.lattice.nbest(wanted)
    for factor in _WIDENINGS if (len(own) < wanted or n > _SHALLOW) and pruning.beam < math.inf else ():
        word_beam = factor * min(pruning.word_beam, pruning.beam)
        beam = pruning.beam + word_beam - min(pruning.word_beam, pruning.beam)
        wider = replace(pruning.widened(beam / pruning.beam), word_beam=word_beam, lattice_beam=word_beam)
        found = replace(recogniser, pruning=wider, speech=None, threshold=0).decode(evidence, lattice=True)
        proposed = found.lattice.nbest(wanted) if found.matched else own
        if len(proposed) == wanted or found.statistics.word_ends > _MOST_WORD_ENDS:
            break
    candidates = [*islice(own, n), *proposed]
    # `score` reads text, in which "teachers'" is "teachers". Only the answer itself keeps such a spelling.
    words_of = cache(recogniser.words.language.words_of)
    read = (tuple(key for word in each.words for key in words_of(word.text) or [word.text]) for each in candidates[1:])
    sentences = list(dict.fromkeys([tuple(word.text for word in own[0].words), *read]))
    acoustic = [each.acoustic for each in candidates]
    beam = max(acoustic) - min(acoustic) + _ALIGNMENT_BEAM * pruning.beam
    # A grammar has so few states that paths merge inside words, and no beam brings those into the lattice.
    if recogniser.models.is_grammar and len(sentences) < n:
        prefix, every = recogniser.bias.prefix, islice(_shortest_first(recogniser.models.language), _MOST_LISTED)
        sentences = list(dict.fromkeys([*sentences, *(words for words in every if words[: len(prefix)] == prefix)]))
        beam = math.inf
    segments = recogniser.adapted(evidence)
    scored, _ = score_sentences(sentences, recogniser, segments, result.rescored_by, result.id, beam)
    scored.sort(key=lambda each: -each.total)
    return [
        Hypothesis(each.words, each.acoustic or 0, each.pronunciation, each.language, each.total) for each in scored[:n]
    ]


def _shortest_first(grammar: "Grammar | LanguageModel") -> Iterator[tuple[str, ...]]:
    automaton = grammar.automaton
    waiting = deque([(automaton.start, tuple[str, ...]())])
    for _ in range(_MOST_STEPS):
        if not waiting:
            return
        state, words = waiting.popleft()
        for word in automaton.successors(state)[0].tolist():
            if word == automaton.end_word:
                yield words
            elif len(waiting) < _MOST_LISTED:
                waiting.append((automaton.step(state, word)[1], (*words, grammar.vocabulary[word])))
