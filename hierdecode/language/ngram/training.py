"""From text to an n-gram model: its vocabulary, an estimate for each group of text, and their mixture."""

from collections.abc import Iterable, Sequence
from itertools import chain, compress

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.language.automaton import MAX_ORDER, WordAutomaton
from hierdecode.language.ngram.corpus import Corpus
from hierdecode.language.ngram.counting import count_ngrams
from hierdecode.language.ngram.estimation import kneser_ney
from hierdecode.language.ngram.interpolation import Component, interpolate
from hierdecode.language.vocabulary import Vocabulary
from hierdecode.text.markers import SENTENCE_END, SENTENCE_START, UNKNOWN_WORD

_HISTORY_WEIGHT = 0.6  # the best power on held-out books and everyday sentences


def choose_vocabulary(corpora: Sequence[Corpus], min_count: int = 1, words: Iterable[str] = ()) -> Vocabulary:
    """The markers, `words`, and the words that occur at least `min_count` times."""
    seen = Vocabulary.from_words(chain.from_iterable(corpus.vocabulary for corpus in corpora))
    counts = np.zeros(len(seen), np.int64)
    for corpus in corpora:
        counts[corpus.vocabulary.ids_in(seen)] += np.bincount(corpus.ids, minlength=len(corpus.vocabulary))
    frequent = compress(seen, counts >= min_count)
    return Vocabulary.from_words(chain([SENTENCE_START, SENTENCE_END, UNKNOWN_WORD], words, frequent))


def estimate(groups: Sequence[tuple[Corpus, float]], vocabulary: Vocabulary, order: int) -> WordAutomaton:
    """One model a group, mixed by the groups' weights. After a history typical of a group, that group counts more."""
    if not groups or not all(len(corpus.ids) for corpus, _ in groups):
        raise HierdecodeError("there are no words to train on; give text with a sentence or a paragraph a line")
    if not 1 <= order <= MAX_ORDER:
        raise HierdecodeError(f"the order is {order}; choose one from 1 to {MAX_ORDER}")
    size = len(vocabulary)
    start, end, unknown = map(vocabulary.id_of, (SENTENCE_START, SENTENCE_END, UNKNOWN_WORD))
    automata = [kneser_ney(count_ngrams(corpus.ids_in(vocabulary), order, size, start, end)) for corpus, _ in groups]
    if len(groups) == 1:
        return automata[0]
    same_ids = np.arange(size, dtype=np.int32)
    components = [
        Component(automaton, weight, same_ids, unknown) for automaton, (_, weight) in zip(automata, groups, strict=True)
    ]
    return interpolate(components, size, start, end, _HISTORY_WEIGHT)
