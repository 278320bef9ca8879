from itertools import product

import numpy as np
import pytest

from hierdecode.language.written import crf
from hierdecode.language.written._crf import Learner
from hierdecode.language.written._features import Table
from hierdecode.language.written.corpus import ANY, CasedText
from hierdecode.language.written.model import table_of
from hierdecode.language.written.sample import LineSample


def brute_force(arcs, scores, final_states):
    paths = [((), 0, 0.0)]
    for row in scores.astype(float):
        paths = [
            ((*labels, label), target, score + row[list(slots)].sum())
            for (labels, state, score), (source, target, label, *slots) in product(paths, arcs)
            if source == state
        ]
    found = np.zeros((len(scores), 4))
    for labels, state, score in paths:
        found[np.arange(len(scores)), labels] += np.exp(score) * (state < final_states)
    return found / found.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("length", [1, 2, 5])
@pytest.mark.parametrize(
    ("model", "arcs", "final_states"), [(crf.MARKS, crf._mark_arcs, 1), (crf.CASES, crf._case_arcs, 2)]
)
def test_posteriors_equal_a_sum_over_all_paths(model, arcs, final_states, length):
    scores = np.random.default_rng(length).normal(0, 2, (length, model.slots)).astype(np.float32)
    assert model.posteriors(scores) == pytest.approx(brute_force(list(arcs()), scores, final_states), abs=1e-5)


def test_a_long_passage_with_extreme_scores_does_not_underflow():
    scores = np.random.default_rng(0).normal(0, 15, (20_000, crf.MARKS.slots)).astype(np.float32)
    assert crf.MARKS.posteriors(scores).sum(axis=1) == pytest.approx(1)


def test_a_passage_that_allows_every_label_teaches_nothing():
    learner, attributes = Learner(crf.CASES, 400), np.arange(12, dtype=np.uint32).reshape(3, 4)
    given = np.zeros((3, crf.CASES.slots), np.float32)
    learner.learn(attributes, np.full(3, ANY, np.uint8), given, np.ones(2, np.float32), 1)
    assert not learner.places["squares"].any()
    learner.learn(attributes, np.full(3, 1 << crf.CAPITAL, np.uint8), given, np.ones(2, np.float32), 1)
    assert learner.places["weights"].sum(axis=0).argmax() == crf.CAPITAL


def test_a_table_with_buckets_out_of_order_is_refused():
    first, checks, rows = table_of(np.arange(9, dtype=np.uint32) << 28, np.ones((9, 4))).arrays
    first[1] = 99
    with pytest.raises(ValueError, match="inconsistent"):
        Table(first, checks, rows)


def test_text_is_labelled_only_with_what_it_shows():
    lines = ["- Is Mr. McKay here ? Yes, for $5.", "...", "no capitals, no stop", "ALL CAPITALS.", "Call Ann"]
    text = CasedText.read(lines, "en")
    words = [text.words[word] for word in text.word_ids]
    assert words == ["is", "mister", "mckay", "here", "yes", "for", "$5", "all", "capitals", "call", "ann"]
    assert text.cases.tolist() == [0b011, 0b010, 0b100, 0b001, 0b011, 0b001, 0b001, ANY, ANY, 0b011, 0b010]
    assert text.marks.tolist() == [1, 1, 1, 0b1000, 0b0010, 1, 0b0100, 1, 0b0100, ANY, ANY]


def test_a_sample_is_bounded_and_spans_the_text():
    sample = LineSample(100)
    for number in range(10_000):
        sample.add(f"line {number}")
    assert 25 <= len(sample.lines) <= 50
    assert int(sample.lines[-1].split()[1]) > 9_000
