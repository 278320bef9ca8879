import numpy as np
import pytest

from hierdecode.io.errors import HierdecodeError
from hierdecode.text.word_errors import ErrorCounts, comparable_words, wer


def test_each_utterance_has_its_own_counts():
    counts = wer({"u1": "Go on, now.", "u2": "no"}, {"u1": "go in now then", "u3": "extra"})
    assert counts.by_utterance == {"u1": ErrorCounts(3, 1, 0, 1), "u2": ErrorCounts(1, 0, 1, 0)}
    assert (counts.rate, counts.missing, counts.extra) == (0.75, 1, 1)


def test_sentences_pair_in_order_where_a_side_has_no_ids(tmp_path):
    (tmp_path / "ref.txt").write_text("u1\tgo on\nu2\tno\n")
    assert wer(tmp_path / "ref.txt", ["go on", "so"]).by_utterance["u2"].errors == 1
    assert wer("go on", "go in").rate == 0.5
    with pytest.raises(HierdecodeError, match="2 references and 1 hyp"):
        wer(["go", "no"], ["no"])
    with pytest.raises(HierdecodeError, match="same ids"):
        wer({"a": "go"}, {"b": "go"})


def test_case_and_punctuation_do_not_count():
    assert " ".join(comparable_words("“Don’t,” say 'so long' — WORN-OUT boys' café!")) == (
        "don't say so long worn out boys' café"
    )
    assert wer(["yes"], ["<no match>"]).deletions == 1


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("3 men at the café", "three men at the café"),
        ("It cost $5 million, in 1984.", "it cost five million dollars in nineteen eighty four"),
        ("May 5, the 21st time", "may fifth the twenty-first time"),
    ],
)
def test_english_numbers_count_as_they_are_spoken(written, spoken):
    assert wer(written, spoken).errors == wer(spoken, written).errors == 0
    assert wer(written, spoken, language="de").errors > 0


def with_errors(rate, seed, count=400):
    wrong = np.random.default_rng(seed).random((count, 5)) < rate
    return wer(["a a a a a"] * count, [" ".join(np.where(row, "b", "a")) for row in wrong])


def test_the_interval_is_the_binomial_one_for_independent_errors():
    counts = with_errors(0.2, 0)
    half = 1.96 * (counts.rate * (1 - counts.rate) / counts.words) ** 0.5
    assert counts.interval() == pytest.approx((counts.rate - half, counts.rate + half), abs=0.003)


def test_only_a_real_difference_is_significant():
    base = with_errors(0.2, 0)
    better = base.compare(with_errors(0.15, 1))
    assert better.significant
    assert better.interval[0] < better.difference < better.interval[1] < 0
    assert not base.compare(with_errors(0.2, 1)).significant
    assert base.compare(base).p_value == 1
    assert not wer("a b c", "a b c").compare(wer("a b c", "x y z")).significant  # one utterance proves nothing
    with pytest.raises(HierdecodeError, match="different references"):
        base.compare(wer("a", "a"))


def test_the_json_lines_of_decode_are_read(tmp_path):
    (tmp_path / "out.json").write_text('{"id": "u2", "text": "no"}\n{"id": "u1", "text": "go in", "words": []}\n')
    assert wer({"u1": "go on", "u2": "no"}, tmp_path / "out.json").errors == 1
    (tmp_path / "out.json").write_text('{"id": "u2"}\n')
    with pytest.raises(HierdecodeError, match="line 1: not a JSON object"):
        wer({"u2": "no"}, tmp_path / "out.json")
