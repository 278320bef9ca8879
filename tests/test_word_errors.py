import numpy as np
import pytest

from hierdecode import Decoder
from hierdecode.io.errors import HierdecodeError
from hierdecode.text.comparable import comparable_words
from hierdecode.text.word_errors import ErrorCounts, wer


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


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("1,200 men", "twelve hundred men"),
        ("in 2017 and 105", "in two thousand and seventeen and a hundred and five"),
        ("$2.5B", "two and a half billion dollars"),
        ("$1 million", "a million dollars"),
        ("$5M", "$5 million"),
        ("from $55 to $260", "from fifty five to two sixty dollars"),
        ("see you on Sat.", "see you on saturday"),
        ("a $20 bill for $5.50", "a twenty dollar bill for five fifty"),
        ("call 555-0142", "call five five five oh one four two"),
        ("(713) 853-1200", "713-853-1200"),
        ("5550142", "555-0142"),
        ("at 9 AM", "at 9:00 a.m."),
        ("at 3:45", "at a quarter to four"),
        ("10-20%", "ten to twenty per cent"),
        ("on Feb. 2", "on february the second"),
        ("on 2 Feb", "on the second of february"),
        ("on 12/25/2020", "on december twenty fifth twenty twenty"),
        ("1½ or 2 3/4", "one and a half or two and three fourths"),
        ("World War II", "world war two"),
        ("World War II", "world war ii"),
        ("world war i", "WORLD WAR ONE"),
        ("John Smith III", "john smith the third"),
        ("Dr. Lee of AT&T uses C#", "doctor lee of a t and t uses c sharp"),
        ("Mr. Lee of Elm Dr.", "mr lee of elm drive"),
        ("5 km for 99¢", "five k m for ninety nine cents"),
    ],
)
def test_any_usual_reading_is_right_on_either_side(one, other):
    assert wer(one, other).errors == wer(other, one).errors == 0
    assert wer(f"so {one} then", f"no {other}").errors == 2


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("1,200", "1,300"),
        ("1.5", "one five"),
        ("$15", "fifty dollars"),
        ("in the sun.", "in the sunday"),
        ("0.5", "half a million"),
        ("the book i read", "the book one read"),
    ],
)
def test_another_value_is_wrong(one, other):
    assert wer(one, other).errors > 0 < wer(other, one).errors


def test_the_reference_has_one_length_whatever_reading_matches():
    short, missing = wer("1,200 men", "twelve hundred men"), wer("1,200 men", "")
    assert (short.words, missing.words, missing.rate) == (5, 5, 1)
    assert short.compare(missing).difference == 1


def test_a_long_utterance_finds_the_reading_of_every_number():
    right = " ".join(f"then we paid them {1100 + 100 * (at % 9):,} or so" for at in range(2000))
    hundreds = "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split()  # noqa: SIM905
    found = " ".join(
        f"then {'he' if at % 10 == 0 else 'we'} paid them {hundreds[at % 9]} hundred or so" for at in range(2000)
    )
    assert wer(right, found).errors == 200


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


def test_alignments_confusions_and_characters():
    errors = wer(["The cat sat.", "a cat", "go"], ["the hat sat down", "hat", "go"])
    assert errors.alignments["1"] == [("the", "the"), ("cat", "hat"), ("sat", "sat"), ("", "down")]
    assert errors.confusions()[0][:2] in (("cat", "hat"), ("", "down"))
    assert sum(count for *_, count in errors.confusions()) == errors.errors == 4
    assert wer(["a cat", "my cat"], ["a hat", "my hat"]).confusions(1) == [("cat", "hat", 2)]
    assert errors.characters == ErrorCounts(18, 2, 2, 5)
    assert wer(["1,200"], ["twelve hundred"]).characters.errors == 0


def test_results_pair_by_id_and_a_failure_counts_as_no_words():
    results = Decoder().decode_many({"b": "G OW", "a": "TH AE NG K Y UW", "c": "QQ"}, errors="return")
    assert wer({"a": "thank you", "b": "go"}, results[:2]).errors == 0
    assert wer(["go", "thank you", "no"], results).deletions == 1
    assert wer("go", results[0]).errors == 0
    with pytest.raises(HierdecodeError, match="not a sentence"):
        wer(["a"], [3])
