import math
import random
from pathlib import Path

import numpy as np
import pytest

from hierdecode.io import storage
from hierdecode.io.errors import HierdecodeError
from hierdecode.lexicon.building import cmudict_entries
from hierdecode.lexicon.lexicon import FORMAT, Lexicon
from hierdecode.phones.notation import parse_phonemes

STORED = Path(__file__).parents[1] / "stored" / "lexicon-v1.hdm"


def random_entries(generator, count):
    for _ in range(count):
        word = "".join(generator.choices("abé'", k=generator.randint(1, 3)))
        phones = [0] * generator.choice([0, 7, 15]) + generator.choices([0, 1, 38], k=generator.randint(1, 3))
        yield word, phones, generator.choice([0.25, 0.5, 1])


def test_the_shipped_lexicon_has_all_of_cmudict():
    listed = {(word, phones) for word, phones, *_ in Lexicon.load().entries()}
    assert {(word, phones) for word, phones, *_ in cmudict_entries()} <= listed


def test_shipped_variants_and_homophones():
    lexicon = Lexicon.load()
    assert {str(variant) for variant in lexicon.pronunciations("Tomato")} == {"T AH M EY T OW", "T AH M AA T OW"}
    assert [str(variant) for variant in lexicon.pronunciations("gdp")] == ["G IY D IY P IY"]  # has a comment
    assert {"their", "there", "they're"} <= set(lexicon.words_pronounced(parse_phonemes("DH EH R").phone_ids))
    assert lexicon.pronunciations("don’t") == lexicon.pronunciations("don't") != []
    assert lexicon.pronunciations("no such word") == lexicon.words_pronounced([]) == []
    assert "blacksmith's" in lexicon and "muskets" in lexicon and "waistcoat" in lexicon
    assert not any(junk in lexicon for junk in ("thats", "didnt", "xviii", "gettin"))


def test_punctuated_entries_cost_more_than_plain_words():
    lexicon = Lexicon.load()
    assert lexicon.pronunciations("a.")[0].cost > 9 > lexicon.pronunciations("a")[-1].cost
    assert lexicon.pronunciations("worn")[0].cost == 0 < lexicon.pronunciations("full-time")[0].cost


@pytest.mark.parametrize("seed", range(20))
def test_adding_entries_equals_building_with_them(seed):
    generator = random.Random(seed)
    old, new = list(random_entries(generator, 30)), list(random_entries(generator, seed))
    added, built = Lexicon.from_entries(old).with_entries(new), Lexicon.from_entries(old + new)
    assert added.words == built.words
    assert sorted(added.entries()) == sorted(built.entries())
    rows = [phones for _, phones, *_ in added.entries()]
    assert rows == sorted(rows)


@pytest.mark.parametrize("seed", range(40))
def test_unsorted_rows_are_refused(seed):
    generator = random.Random(seed)
    rows = sorted(phones for _, phones, *_ in random_entries(generator, 8))
    swapped = generator.randrange(7)
    rows[swapped : swapped + 2] = rows[swapped + 1], rows[swapped]
    arrays = np.concatenate(rows).astype("u2"), np.cumsum([0, *map(len, rows)], dtype="i4"), np.zeros(8, "i4")
    words = Lexicon.load(STORED).words
    if rows == sorted(rows):
        Lexicon(words, *arrays, np.zeros(8, "f4"), np.zeros(len(arrays[0]), "u1"))
    else:
        with pytest.raises(HierdecodeError, match="contradict"):
            Lexicon(words, *arrays, np.zeros(8, "f4"), np.zeros(len(arrays[0]), "u1"))


@pytest.mark.parametrize(
    "entry",
    [("", [1], 1), ("a b", [1], 1), ("a", [], 1), ("a", [39], 1), ("a", [-1], 1), ("a", [1], 0), ("a", [1], math.nan)],
)
def test_bad_entries(entry):
    with pytest.raises(HierdecodeError):
        Lexicon.from_entries([entry])


def test_version_1_opens_and_is_written_again(tmp_path):
    lexicon = Lexicon.load(STORED)
    assert [(str(variant), round(variant.cost, 3)) for variant in lexicon.pronunciations("the")] == [
        ("DH AH", 0),
        ("DH IY", 0.693),
    ]
    lexicon.save(tmp_path / "copy.hdm")
    assert list(Lexicon.load(tmp_path / "copy.hdm").entries()) == list(lexicon.entries())


@pytest.mark.parametrize("name", ["units", "offsets", "word_ids", "costs", "stress", "words_offsets"])
@pytest.mark.parametrize(
    "damage",
    [lambda a: a[:-1], lambda a: a[:0], lambda a: a.astype("f8"), lambda a: a[None], lambda a: a * 0 - a.dtype.type(1)],
)
def test_inconsistent_arrays_are_refused(tmp_path, name, damage):
    with storage.load(STORED.with_name("lexicon-v2.hdm"), FORMAT) as stored:
        storage.save(
            tmp_path / "bad.hdm", FORMAT, {**stored.arrays, name: damage(stored.arrays[name])}, stored.metadata
        )
    with pytest.raises(HierdecodeError, match=r"bad\.hdm"):
        Lexicon.load(tmp_path / "bad.hdm")
