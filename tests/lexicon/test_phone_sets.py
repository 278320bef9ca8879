"""Dictionaries, evidence and models in other units than CMUdict's."""

from pathlib import Path

import numpy as np
import pytest

from hierdecode.io.errors import HierdecodeError
from hierdecode.language.vocabulary import Vocabulary
from hierdecode.lexicon.additions import pronunciations_for, read_word_list
from hierdecode.lexicon.lexicon import Lexicon
from hierdecode.lexicon.pronouncer import Pronouncer
from hierdecode.lexicon.spellings import Spellings, letter_units
from hierdecode.phones.notation import parse_phonemes
from hierdecode.phones.phone_set import CMUDICT, PhoneSet
from hierdecode.phones.similarity import phone_distances

STORED = Path(__file__).parents[1] / "stored"
GERMAN = "Tür t yː ɐ\ntour t uː ɐ\nnacht n a x t\nnackt n a k t\nfuß f uː s\nzahn ts ˈaː n\n"


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "my.dict").write_text(text, "utf-8")
        return Lexicon.load(tmp_path / "my.dict")

    return load


@pytest.mark.parametrize(
    "text",
    [
        "tür t yː ɐ\ntour t uː ɐ", "öl 2: l\nöffnen 9 f n @ n\nsieg z i: k\nschal S a: l\nass a s",
        "妈 m a1\n马 m a3\n张 zh ang1", "мир m' i r\nмыл m y l", "up AH P\nabout AX B AW T", "w0 12 5\nw1 7 12",
        "नमस्ते n ə m ə s t̪ eː\nटन ʈ ə n",
    ],
)  # fmt: skip
def test_symbols_and_spellings_stay_as_they_are(load, tmp_path, text):
    load(text).save(tmp_path / "my.hdm")
    lexicon = Lexicon.load(tmp_path / "my.hdm")
    for word, phones in (line.split(" ", 1) for line in text.splitlines()):
        assert [str(variant) for variant in lexicon.pronunciations(word)] == [phones]
        heard = parse_phonemes(phones, phone_set=lexicon.phone_set)
        assert heard.phone_set == lexicon.phone_set and lexicon.words_pronounced(heard.phone_ids) == [word]


def test_thousands_of_units(load):
    lexicon = load("\n".join(f"w{n} p{n} p{n * 7 % 3000}" for n in range(3000))).with_entries([("x", (2999, 256), 1)])
    assert str(lexicon.pronunciations("w2999")[0]) == "p2999 p2993" and lexicon.words_pronounced((2999, 256)) == ["x"]
    assert np.array_equal(phone_distances(lexicon.phone_set), 1 - np.eye(3000))


@pytest.mark.parametrize("text", ["t yː ɐ | ts aː n", "/tyːɐ ˈtsaːn/", "t y ɐ SIL ts aː n", "tʰyːɐ tsaːn."])
def test_ipa_is_read_into_the_lexicons_set(load, text):
    phone_set = load(GERMAN).phone_set
    heard = parse_phonemes(text, phone_set=phone_set)
    assert " ".join((*phone_set.symbols, "|")[unit] for unit in heard.phone_ids) == "t yː ɐ | ts aː n"


def test_english_evidence_meets_an_ipa_dictionary_in_cmudicts_phones(load):
    lexicon = load("either /ˈiðɚ/\nchew /tʃu/")
    heard = parse_phonemes("CH UW", phone_set=lexicon.phone_set)
    assert heard.phone_set == CMUDICT and lexicon.in_units(CMUDICT).words_pronounced(heard.phone_ids) == ["chew"]
    assert lexicon.in_units(CMUDICT).pronunciations("either")[0].stress == (2, 0, 5)


def test_sets_that_cannot_meet(load):
    lexicon = load("妈 m a1\n张 zh ang1")
    with pytest.raises(HierdecodeError, match="'妈' has the phone 'm'"):
        lexicon.in_units(CMUDICT)
    with pytest.raises(HierdecodeError, match="unknown symbol 'a9'"):
        parse_phonemes("m a9", phone_set=lexicon.phone_set)


def test_ipa_distances_follow_articulation():
    distances = phone_distances(PhoneSet(("p", "b", "m", "a", "yː", "iː")))
    assert 0 == distances[0, 0] < distances[0, 1] < distances[0, 2] < distances[0, 3] <= 1
    assert distances[4, 5] < distances[4, 3] and np.array_equal(distances, distances.T)


def test_stress():
    lexicon = Lexicon.load()
    assert lexicon.pronunciations("insight")[0].stress == (2, 0, 0, 4, 0)
    assert parse_phonemes("IH2 N S AY1 T | AH0 | AH").stress.tolist() == [4, 0, 0, 2, 0, 0, 1, 0, 0]
    assert parse_phonemes("ðə bɪˈloʊ").stress.tolist() == [0, 0, 0, 0, 5, 0, 2]


def test_training_and_guessing_in_another_set(load, run, tmp_path):
    lexicon = load(GERMAN)
    run("train", "pronouncer", "--lexicon", "my.dict", "-o", "de.hdm")
    assert run("pronounce", "Tün", "--lexicon", "my.dict", "--pronouncer", "de.hdm").stdout.startswith("Tün\tt yː n")
    assert run("pronounce", "--spell", "n a x t", "--lexicon", "my.dict").stdout == "nacht\tn a x t\n"
    assert pronunciations_for("tun", lexicon, Pronouncer.load())[0] == []  # English rules are not applied
    (tmp_path / "more.txt").write_text("tun t uː n\nnaß\n", "utf-8")
    (_, phones), unsaid = read_word_list(tmp_path / "more.txt", lexicon.phone_set)
    assert (lexicon.phone_set.names(phones), unsaid) == (("t", "uː", "n"), ("naß", None))


def test_version_2_opens():
    assert str(Lexicon.load(STORED / "lexicon-v2.hdm").pronunciations("tür")[0]) == "t yː ɐ"
    assert str(Pronouncer.load(STORED / "pronouncer-v2.hdm").pronounce("tür")[0]) == "t yː ɐ"


def test_version_3_opens():
    lexicon = Lexicon.load(STORED / "lexicon-v3.hdm")
    assert (lexicon.phone_set.language, str(lexicon.pronunciations("wald")[0])) == ("de", "v a l t")
    said = lexicon.pronunciations("wald")[0].phones
    assert Pronouncer.load(STORED / "pronouncer-v3.hdm").spell(said, 1, [False, True, False, False])[0].text == "wald"


def test_letters_fold_only_where_the_set_lacks_them():
    letters = PhoneSet(tuple("ÖOSNHCМЫ"))
    spellings = Spellings.of(Vocabulary.from_words(["schön", "schon", "só", "ßo", "мы", "so-so", "x"]), letters)
    rows = [tuple(row.tolist()) for row in np.split(spellings.units, spellings.offsets[1:-1])]
    spelt = {
        spellings.words[word]: "".join(letters.names(row)) for word, row in zip(spellings.word_ids, rows, strict=True)
    }
    assert spelt == {"schön": "SCHÖN", "schon": "SCHON", "só": "SO", "ßo": "SSO", "мы": "МЫ"} and rows == sorted(rows)
    assert letter_units("So-so", letters) == (2, 1, 2, 1)
