import dataclasses

import numpy as np
import pytest
from lattice_oracle import all_paths, random_lattice, sausage, total_of
from rapidfuzz.distance import Levenshtein

from hierdecode.lattice.lattice import Lattice
from hierdecode.lattice.paths import parallel_paths


def listed(probabilities):
    sentences = [sentence.split() for sentence in probabilities]
    words = [word for sentence in sentences for word in sentence]
    source, target = parallel_paths([len(sentence) for sentence in sentences])
    acoustic = np.zeros(len(words))
    acoustic[source == 0] = np.log(list(probabilities.values()))
    return Lattice(words, source, target, range(len(words)), acoustic)


def test_a_row_of_choices_is_its_own_confusion_network():
    slots = [{"the": 0.7, "a": 0.3}, {"cat": 1.0}, {"": 0.6, "had": 0.4}, {"sat": 0.5, "sang": 0.3, "spat": 0.2}]
    network = sausage(*slots).confusion_network()
    assert [dict(slot.choices) for slot in network] == [pytest.approx(slot) for slot in slots]
    assert [(slot.start, slot.end) for slot in network] == [(0, 1), (1, 2), (2, 3), (3, 4)]


def test_confidence_sums_over_sentences_without_needing_times():
    lattice = listed({"we sat down": 0.5, "so we sat town": 0.3, "we down": 0.2})
    found = [(each.word.text, each.confidence, dict(each.alternatives)) for each in lattice.confidences()]
    assert found == [
        ("we", pytest.approx(1), {}),
        ("sat", pytest.approx(0.8), pytest.approx({"": 0.2})),
        ("down", pytest.approx(0.7), pytest.approx({"town": 0.3})),
    ]
    assert [each.confidence for each in lattice.confidences(lattice.nbest(2)[1])] == pytest.approx([0.3, 1, 0.8, 0.3])


def test_mbr_finds_a_sentence_that_no_path_has():
    probabilities = {"a b x": 0.4, "a y c": 0.3, "z b c": 0.3}
    consensus = listed(probabilities).mbr()
    assert consensus.text == "a b c"
    assert consensus.expected_errors == pytest.approx(1)


def test_expected_errors_bound_the_true_ones_and_slots_sum_to_one():
    for seed in range(40):
        lattice = random_lattice(seed)
        consensus = lattice.mbr()
        paths = all_paths(vars(lattice))
        totals = np.array([total_of(vars(lattice), *path) for path in paths])
        mass = np.exp(totals / lattice.weights.lm_weight)
        true = np.average([Levenshtein.distance(words, consensus.text.split()) for _, words in paths], weights=mass)
        assert true - 1e-3 <= consensus.expected_errors <= true + 0.5
        for slot in lattice.confusion_network():
            assert sum(posterior for _, posterior in slot.choices) == pytest.approx(1, abs=1e-3)


def test_a_long_lattice_keeps_its_alignment():
    slots = [{f"w{place}": 0.6, f"v{place}": 0.3, "": 0.1} for place in range(1500)]
    confidences = dataclasses.replace(sausage(*slots), times=None).confidences()
    assert [each.confidence for each in confidences] == pytest.approx([0.6] * 1500, abs=1e-3)
