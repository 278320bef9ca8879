import math
import random
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from hierdecode import HierdecodeError, MarkovChain
from hierdecode.language.ngram.ngrams import Ngrams
from hierdecode.markov.chain import END, START

TURTLES = "I like turtles. I like rabbits. I don't like snails."
WEATHER = {"sun": {"sun": 0.9, "rain": 0.1}, "rain": {"sun": 0.3, "rain": 0.7}}


def random_sequences(seed, count=30):
    rng = random.Random(seed)
    return [rng.choices(["a", "<s>", 2, (1, "x"), None], k=rng.randrange(7)) for _ in range(count)]


def counted_by_hand(sequences, order):
    counts = defaultdict(Counter)
    for sequence in sequences:
        padded = [START, *sequence, END]
        for position in range(1, len(padded)):
            counts[tuple(padded[max(position - order, 0) : position])][padded[position]] += 1
    return counts


def table(chain):
    return {(context, symbol): (seen, share) for context, symbol, seen, share in chain.transitions()}


@pytest.mark.parametrize("order", [0, 1, 2, 3, 12])
def test_table_and_paths_equal_plain_counting(order):
    sequences = random_sequences(order)
    chain, counts = MarkovChain.from_sequences(sequences, order), counted_by_hand(sequences, order)
    expected = {(context, symbol): (n, n / row.total()) for context, row in counts.items() for symbol, n in row.items()}
    assert table(chain) == expected
    for path in sequences + random_sequences(99):
        steps = counted_by_hand([path], order)
        shares = [expected.get((key, symbol), (0, 0))[1] ** n for key in steps for symbol, n in steps[key].items()]
        assert chain.probability(path) == pytest.approx(math.prod(shares))


@pytest.mark.parametrize("order", [0, 1, 2, 3])
def test_the_stationary_distribution_is_fixed_by_the_matrix(order):
    chain = MarkovChain.from_sequences(random_sequences(order), order)
    (states, matrix), stationary = chain.transition_matrix(), chain.stationary_distribution()
    shares = np.array([stationary[state] for state in states])
    assert matrix.sum(axis=1) == pytest.approx(1)
    assert shares.sum() == pytest.approx(1)
    assert shares @ matrix == pytest.approx(shares)


def test_an_unseen_context_backs_off():
    chain = MarkovChain.from_text(TURTLES, order=2)
    assert chain.counts("I like") == {"turtles": 1, "rabbits": 1}
    assert chain.counts("they like") == chain.counts("snails like") == {"turtles": 1, "rabbits": 1, "snails": 1}
    assert chain.probabilities("blorp")["like"] == 3 / 16
    assert chain.probability("I like snails.") == 0
    assert chain.probability("I like", finished=False) == pytest.approx(2 / 3)


@pytest.mark.parametrize(("p", "q"), [(0.1, 0.3), (1, 1), (0, 0.5), (1e-12, 3e-12)])
def test_two_states(p, q):
    chain = MarkovChain.from_probabilities([[1 - p, p], [q, 1 - q]], states=["A", "B"])
    assert chain.stationary_distribution() == pytest.approx({"A": q / (p + q), "B": p / (p + q)})
    assert chain.transition_matrix().probabilities == pytest.approx(np.array([[1 - p, p], [q, 1 - q]]))


def test_given_probabilities_with_a_start_and_an_end():
    assert MarkovChain.from_probabilities(WEATHER).probability(["sun", "rain"]) == pytest.approx(0.5 * 0.1)
    chain = MarkovChain.from_probabilities({"a": {"a": 0.5, END: 0.5}, "b": {"a": 1}}, start={"b": 1})
    assert chain.probability("baa") == 0.25
    assert chain.stationary_distribution() == pytest.approx({START: 0.2, "a": 0.4, "b": 0.2, END: 0.2})


def test_given_probabilities_of_order_two():
    rows = {(0, 0): {1: 1}, (0, 1): {1: 0.5, 0: 0.5}, (1, 1): {0: 1}, (1, 0): {0: 1}, (7, 0): {1: 1}}
    chain = MarkovChain.from_probabilities(rows, start={(7, 0): 1}, order=2)
    assert chain.probability([7, 0, 1, 1, 0, 0]) == 0.5
    shares = {(0, 0): 2 / 7, (0, 1): 2 / 7, (1, 1): 1 / 7, (1, 0): 2 / 7, (7, 0): 0}
    assert chain.stationary_distribution() == pytest.approx(shares)
    assert chain.generate(max_length=3, seed=0) == [[7, 0, 1]]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"a": {"a": 0.5, "b": 0.4}, "b": {"a": 1}}, "after 'a' sum to 0.9"),
        ({"a": {"a": 1.5, "b": -0.5}}, "from 0 to 1"),
        ({"a": {"a": math.nan}}, "from 0 to 1"),
        ({"a": {"b": 1}}, "nothing follows 'b'"),
        ([[1, 0], [1]], "does not fit"),
        ([0.5, 0.5], "does not fit"),
        ({}, "no probabilities"),
    ],
)
def test_bad_probabilities_are_refused(rows, message):
    with pytest.raises(HierdecodeError, match=message):
        MarkovChain.from_probabilities(rows)


def test_separate_parts_have_no_single_stationary_distribution():
    with pytest.raises(HierdecodeError, match="2 parts"):
        MarkovChain.from_probabilities(np.eye(2)).stationary_distribution()


@pytest.mark.parametrize("unit", ["word", "char", "phoneme"])
@pytest.mark.parametrize("text", ["", " \n\n"])
def test_an_empty_corpus_is_refused(text, unit):
    with pytest.raises(HierdecodeError, match="empty"):
        MarkovChain.from_text(text, unit)


def test_merging_and_updating_equal_counting_together():
    first, second = random_sequences(1), [*random_sequences(2), ["new"]]
    one, other, whole = (MarkovChain.from_sequences(part, 2) for part in (first, second, first + second))
    assert table(one.merged(other)) == table(one.updated(second)) == table(whole)
    assert MarkovChain.from_text(TURTLES).updated("I like snails.").counts("like")["snails"] == 2
    for unlike in (MarkovChain.from_sequences(first, 1), MarkovChain.from_text(TURTLES, order=2)):
        with pytest.raises(HierdecodeError, match=r"orders|units"):
            one.merged(unlike)


def test_saving_and_loading(tmp_path):
    numbers = MarkovChain.from_sequences([np.arange(3)])
    for chain in MarkovChain.from_sequences(random_sequences(3), 2), MarkovChain.from_probabilities(WEATHER), numbers:
        chain.save(tmp_path / "chain.hdm")
        assert table(MarkovChain.load(tmp_path / "chain.hdm")) == table(chain)
    with pytest.raises(HierdecodeError, match="cannot be saved"):
        MarkovChain.from_sequences([[object()]]).save(tmp_path / "chain.hdm")


def test_format_version_1_opens():
    chain = MarkovChain.load(Path(__file__).parents[1] / "stored" / "chain-v1.hdm")
    assert chain.probability("I don't like turtles.") == pytest.approx(1 / 9)
    novel = {"I like snails.", "I don't like turtles.", "I don't like rabbits."}
    assert set(chain.generate(50, novel=True, seed=0)) == novel


def test_inconsistent_arrays_are_refused_or_harmless(tmp_path):
    table, rng, refused = MarkovChain.from_text(TURTLES, order=2).table, random.Random(0), 0
    for _ in range(150):
        context, symbol, weights = arrays = [
            table.ngrams.context.copy(),
            table.ngrams.symbol.copy(),
            table.weights.copy(),
        ]
        rng.choice(arrays)[rng.randrange(len(weights))] = rng.choice([-2, -1, 0, 1, 5, 20, 2**31 - 1])
        replace(table, ngrams=Ngrams(context, symbol), weights=weights).save(tmp_path / "chain.hdm", "word")
        try:
            chain = MarkovChain.load(tmp_path / "chain.hdm")
            assert all(0 < row.probability <= 1 for row in chain.transitions())
            chain.generate(max_length=9, seed=0), chain.draw()
        except HierdecodeError:
            refused += 1
    assert refused > 80


@pytest.mark.parametrize("text", ["u1\tK AE T\nu2\tT AE K", "id,phonemes\na,K AE T\nb,T AE K", "Cat, tack!\n\nCat."])
def test_a_phoneme_corpus_may_have_ids_or_be_text(text):
    assert sorted(MarkovChain.from_text(text, "phoneme").symbols) == ["AE", "K", "T"]


def test_a_phoneme_corpus_gains_no_phones_from_slips_or_implied_symbols():
    with pytest.raises(HierdecodeError, match=r"line 4: .*'TT'"):
        MarkovChain.from_text("HH AH L OW\n\nW ER L D\nK AE TT", "phoneme")
    assert MarkovChain.from_text("bɑːθ", "phoneme").symbols == ["B", "AA", "TH"]
