import dataclasses
import math
import pickle

import numpy as np
import pytest
from lattice_oracle import all_paths, best_totals, random_arrays, random_lattice, sausage, total_of, totals_in
from rapidfuzz.distance import Levenshtein

from hierdecode.io.errors import HierdecodeError
from hierdecode.lattice import canonical
from hierdecode.lattice.lattice import Lattice
from hierdecode.lattice.weights import Weights

SEEDS = range(60)


def test_nbest_is_every_distinct_sentence_in_order():
    for seed in SEEDS:
        arrays = random_arrays(seed)
        lattice, expected = Lattice(**arrays), best_totals(arrays)
        found = lattice.nbest(10_000)
        assert [hypothesis.text for hypothesis in found] == sorted(expected, key=expected.get, reverse=True)
        assert totals_in(lattice) == pytest.approx(expected)
        assert found[0] == lattice.best()


def test_a_hypothesis_has_times_and_the_scores_of_each_tier():
    lattice = Lattice(
        ["hello", "world"], [0, 1, 2], [1, 2, 3], [0, -1, 1], [-1, -2, -3], [-4, 0, -5], [0, 0, -1],
        times=[0, 0.5, 0.75, 1.5], weights=Weights(2, 0.5),
    )  # fmt: skip
    best = lattice.best()
    assert [(word.text, word.start, word.end) for word in best.words] == [("hello", 0, 0.5), ("world", 0.75, 1.5)]
    assert (best.acoustic, best.language, best.pronunciation, best.total) == (-6, -9, -1, -27)


def test_nbest_is_lazy_even_when_all_of_2_to_the_300_paths_tie():
    lattice = sausage(*[{"there": 0.1, "their": 0.1}] * 300)
    found = lattice.nbest(20)
    assert len({hypothesis.text for hypothesis in found}) == 20
    assert found[0] == lattice.best()


def test_other_timings_are_not_other_sentences():
    lattice = Lattice(["a", "b", "a"], [0, 0, 1, 2], [1, 2, 3, 3], [0, 2, 1, 1], [-1, -2, 0, 0], times=[0, 1, 2, 3])
    assert [(each.text, each.words[0].end) for each in lattice.nbest(5)] == [("a b", 1)]


def test_posteriors_equal_sums_over_paths():
    for seed in SEEDS:
        lattice = dataclasses.replace(random_lattice(seed), posterior_scale=0.7 if seed % 2 else None)
        scale = 0.7 if seed % 2 else 1 / lattice.weights.lm_weight
        expected, whole = np.zeros(lattice.arc_count), 0
        for path, words in all_paths(vars(lattice)):
            mass = math.exp(scale * total_of(vars(lattice), path, words))
            expected[path] += mass
            whole += mass
        assert lattice.posteriors() == pytest.approx(expected / whole)


@pytest.mark.parametrize("beam", [0, 2, 6])
def test_pruning_keeps_just_the_arcs_of_paths_within_the_beam(beam):
    for seed in SEEDS:
        lattice = random_lattice(seed)
        floor = lattice.best().total - beam - 1e-9
        paths = [path for path, words in all_paths(vars(lattice)) if total_of(vars(lattice), path, words) >= floor]
        assert sorted(lattice.prune(beam).acoustic) == sorted(lattice.acoustic[np.unique(np.concatenate(paths))])


@pytest.mark.parametrize("reference", ["", "cat", "The cat sat down.", "on a cat on the cat sat"])
def test_oracle_is_the_closest_path(reference):
    right = reference.lower().strip(".").split()
    for seed in SEEDS:
        arrays = random_arrays(seed)
        sentences = [words for _, words in all_paths(arrays)]
        oracle = Lattice(**arrays).oracle(reference)
        assert oracle.errors == min(Levenshtein.distance(words, right) for words in sentences)
        assert oracle.text.split() in sentences
        assert Levenshtein.distance(oracle.text.split(), right) == oracle.errors


def test_a_lattice_is_an_immutable_value():
    acoustic = np.array([-1.0])
    lattice = Lattice(["a"], [0], [1], [0], acoustic)
    acoustic[0] = -5
    copy = pickle.loads(pickle.dumps(lattice))
    assert lattice.best().total == -1
    assert {lattice} == {copy}
    assert lattice != dataclasses.replace(lattice, acoustic=acoustic)
    with pytest.raises(ValueError, match="read-only"):
        copy.acoustic[0] = 0
    with pytest.raises(dataclasses.FrozenInstanceError):
        lattice.id = "other"


def test_dead_ends_are_dropped_and_the_empty_sentence_is_a_lattice():
    assert Lattice(["a", "b"], [0, 0], [1, 2], [0, 1], [0, 0], end=1).words == ("a",)
    empty = Lattice([], [], [], [], [])
    assert (empty.best().text, empty.confidences(), empty.mbr().text, empty.confusion_network()) == ("", [], "", [])


@pytest.mark.parametrize("lm_weight", [0, 1])
def test_impossible_arcs_never_give_nan(lm_weight):
    lattice = Lattice(["a", "b"], [0, 0], [1, 1], [0, 1], [0, -1], [-np.inf, 0], weights=Weights(lm_weight))
    assert totals_in(lattice) == ({"b": -1} if lm_weight else {"a": 0, "b": -1})
    assert lattice.posteriors().sum() == pytest.approx(1)
    assert 0.7 < lattice.confidences()[0].confidence <= 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"source": [0, 1, 2], "target": [1, 2, 1], "end": 2}, "arc 2: .*cycle"),
        ({"source": [0, 2, 2], "target": [1, 3, 3]}, "no path"),
        ({"acoustic": [0, math.nan, 0]}, "arc 1: .*NaN"),
        ({"acoustic": [0, math.inf, 0]}, "beyond"),
        ({"acoustic": [0, -math.inf, 0]}, "every path"),
        ({"word": [0, 1, 0]}, "no such word"),
        ({"source": [0, -1, 2]}, "negative"),
        ({"target": [1, 2, 2**40]}, "out of range"),
        ({"acoustic": [0]}, "differ in length"),
        ({"times": [0, 1]}, "times"),
        ({"start": 9}, "no path"),
    ],
)
def test_bad_arrays_are_refused(change, message):
    fields = {"words": ["a"], "source": [0, 1, 2], "target": [1, 2, 3], "word": [0, 0, 0], "acoustic": [0, 0, 0]}
    with pytest.raises(HierdecodeError, match=message):
        Lattice(**fields | change).best()


def test_the_size_limit(monkeypatch):
    monkeypatch.setattr(canonical, "MAX_ARCS", 2)
    with pytest.raises(HierdecodeError, match="over 2 arcs"):
        sausage({"a": 0.5, "b": 0.3, "c": 0.2})


def test_lattices_joined_end_to_end_keep_their_best_paths():
    parts = [random_lattice(seed) for seed in range(6)]
    parts = [dataclasses.replace(part, weights=parts[0].weights) for part in parts]
    whole = Lattice.concatenate(parts)
    assert dataclasses.replace(whole) == whole
    assert whole.best().text.split() == [word.text for part in parts for word in part.best().words]
    assert whole.best().total == pytest.approx(sum(part.best().total for part in parts))


def test_the_oracle_counts_words_as_wer_does():
    lattice = sausage({"42": 0.4, "forty": 0.6}, {"worn-out": 0.4, "worn": 0.6}, {"shoes": 1})
    oracle = lattice.oracle("forty two worn out shoes")
    assert (oracle.errors, oracle.text) == (0, "42 worn-out shoes")
