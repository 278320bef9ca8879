from collections import Counter

import numpy as np
import pytest

from hierdecode.language.ngram.counting import count_ngrams, framed
from hierdecode.language.ngram.estimation import kneser_ney
from hierdecode.language.ngram.linking import Histories, build_automaton
from hierdecode.language.ngram.ngrams import Ngrams


def random_sequences(highest):
    random = np.random.default_rng(1)
    return [random.choice([2, 3, highest], random.integers(12)).tolist() for _ in range(80)]


# Seven symbols from a set of 100,000 do not fit one 64-bit code.
@pytest.mark.parametrize(("order", "symbol_count"), [(1, 5), (3, 5), (20, 5), (7, 100_000)])
def test_counts_equal_a_plain_tally(order, symbol_count):
    sequences = random_sequences(symbol_count - 1)
    counted = count_ngrams(framed(sequences, 0, 1), order, symbol_count, 0, 1)
    for n in range(1, order + 1):
        expected = Counter(tuple([0, *s, 1][i : i + n]) for s in sequences for i in range(len(s) + 3 - n))
        rows, counts = counted.ngrams.rows(n).tolist(), counted.counts[counted.ngrams.span(n)]
        assert rows == sorted(rows)
        assert {tuple(row): count for row, count in zip(rows, counts, strict=True) if count} == expected


def test_a_state_remembers_the_longest_history_that_was_seen():
    sequences = random_sequences(4)
    automaton = kneser_ney(count_ngrams(framed(sequences, 0, 1), 4, 5, 0, 1))
    histories = Histories(automaton)
    sequence = max(sequences, key=len)
    for length, state in enumerate(automaton.walk(sequence)[1], 1):
        assert histories[state] == (0, *sequence[:length])[-3:]


def test_given_probabilities_and_back_off():
    ngrams, (_, listed) = Ngrams.from_rows([np.arange(4)[:, None], np.array([[2, 3]])], 4)
    costs = np.array([np.inf, *-np.log([0.5, 0.25, 0.25, 1])])
    costs[listed] = -np.log(0.7)
    automaton = build_automaton(ngrams, costs, 0, 1)
    state = automaton.step(automaton.start, 2)[1]
    assert automaton.state_count == 2
    assert [np.exp(-automaton.step(state, word)[0]) for word in (1, 2, 3)] == pytest.approx([0.2, 0.1, 0.7])
    assert automaton.step(state, 4) == automaton.step(state, -1) == (np.inf, -1)
