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
from hierdecode.text.words import SENTENCE_END, SENTENCE_START, UNKNOWN_WORD

_HISTORY_WEIGHT = 0.6  # the best power on held-out books and everyday sentences
_MARKERS = (SENTENCE_START, SENTENCE_END, UNKNOWN_WORD)
_OPEN_SHARE = 0.8  # of the model in which the rarest words are <unk>


def choose_vocabulary(corpora: Sequence[Corpus], min_count: int = 1, words: Iterable[str] = ()) -> Vocabulary:
    """The markers, `words`, and the words that occur at least `min_count` times."""
    seen = Vocabulary.from_words(chain.from_iterable(corpus.vocabulary for corpus in corpora))
    counts = np.zeros(len(seen), np.int64)
    for corpus in corpora:
        counts[corpus.vocabulary.ids_in(seen)] += np.bincount(corpus.ids, minlength=len(corpus.vocabulary))
    frequent = compress(seen, counts >= min_count)
    return Vocabulary.from_words(chain(_MARKERS, words, frequent))


def estimate(
    groups: Sequence[tuple[Corpus, float]], vocabulary: Vocabulary, order: int, history_weight: float = _HISTORY_WEIGHT
) -> WordAutomaton:
    """One model a group, mixed by the groups' weights. After a history typical of a group, that group counts more."""
    if not groups or not all(len(corpus.ids) for corpus, _ in groups):
        raise HierdecodeError("there are no words to train on; give text with a sentence or a paragraph a line")
    if not 1 <= order <= MAX_ORDER:
        raise HierdecodeError(f"the order is {order}; choose one from 1 to {MAX_ORDER}")
    size = len(vocabulary)
    start, end, unknown = map(vocabulary.id_of, _MARKERS)
    automata = [kneser_ney(count_ngrams(corpus.ids_in(vocabulary), order, size, start, end)) for corpus, _ in groups]
    if len(groups) == 1:
        return automata[0]
    same_ids = np.arange(size, dtype=np.int32)
    components = [
        Component(automaton, weight, same_ids, unknown) for automaton, (_, weight) in zip(automata, groups, strict=True)
    ]
    return interpolate(components, size, start, end, history_weight)


def estimate_open(corpus: Corpus, vocabulary: Vocabulary, order: int) -> WordAutomaton:
    """A model whose <unk> is as likely as unknown words are in held-out text, and is likely in the same places.

    A word that only one sentence has would be unknown if that were held out. A model that has <unk> in the place of
    those is mixed with one that knows them.
    """
    ids, (start, end, unknown) = corpus.ids_in(vocabulary), map(vocabulary.id_of, _MARKERS)
    sentences = np.split(ids, np.flatnonzero(ids == start)[1:])
    distinct = {sentence.tobytes(): sentence for sentence in sentences}.values()
    is_rare = np.bincount(np.concatenate([*map(np.unique, distinct)]), minlength=len(vocabulary)) == 1
    is_rare[[start, end]] = False
    masked = Corpus(vocabulary, np.where(is_rare[ids], unknown, ids).astype(np.int32))
    return estimate([(corpus, 1 - _OPEN_SHARE), (masked, _OPEN_SHARE)], vocabulary, order, history_weight=0)
