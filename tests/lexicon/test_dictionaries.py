import contextlib
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hierdecode.io.errors import HierdecodeError
from hierdecode.lexicon.additions import read_word_list
from hierdecode.lexicon.lexicon import Lexicon, Pronunciation
from hierdecode.phones.phone_set import CMUDICT, PHONES


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("dictionaries") / "my.dict"

    def saved(text):
        path.write_bytes(text.encode())
        return path

    return saved


def listing(lexicon):
    lexicon = lexicon.in_units(CMUDICT)
    return {word: [str(variant) for variant in lexicon.pronunciations(word)] for word in lexicon.words}


@pytest.mark.parametrize(
    "text",
    [
        "be B IY\nbe(2) B EY\nzoo Z UW", ";;; a comment\nBE  B IY1\nBE(1)  B EY1\nZOO  Z UW1\n",
        "# a comment\nbe b iy # usual\nbe b ey #foreign\nzoo z uw", "be 1.0 B IY\nbe 0.5 B EY\nzoo 1 Z UW",
        "be\t0.99\t0.1\t1.2\t0.9\tb iː\nbe\t.4\t0.1\t1.2\t0.9\tb ej\nzoo\tz ʉː", "be\t/biː/, /beɪ/\nzoo\t/ˈzuː/",
        "\ufeffword,pronunciation\r\nbe,B IY\r\n,\r\nbe,B EY\r\nzoo,Z UW\r\n",
        'be;1;"B IY"\nbe;0,5;B EY\n"zoo";1;Z UW;',
        "be,1,B IY\nbe,5e-1,B EY\nzoo,1,Z UW", "be\xa0B\xa0IY\nbe B EY\nbe B EY\n zoo\tZ\tUW ",
        "<unk> SPN\n!SIL SIL\n[noise] NSN\n++UM++ +UM+\nbe B_B IY1_E\nbe B EY\nzoo Z UW |",
        "My words,,\n\nword,phones,note\nbe,B IY,usual\nbe,B EY,\nzoo,Z UW,animals",
        'My words\n"be"\t"1"\t"B IY"\n"be"\t"0.5"\t"B EY"\n"zoo"\t"1"\t"Z UW"',
        "```\nbe,B IY,# guessed\nbe,B EY\nzoo,Z UW\n```",
        "phones\tword\nB IY\tbe\nB EY\tbe\nZ UW\tzoo",
    ],
)  # fmt: skip
def test_ways_to_save_a_dictionary(saved, text):
    found = {word: set(variants) for word, variants in listing(Lexicon.load(saved(text))).items()}
    assert found == {"be": {"B IY", "B EY"}, "zoo": {"Z UW"}}


def test_probabilities_become_costs(saved):
    assert Lexicon.load(saved("be 0.25 0.5 1.2 0.9 B IY")).pronunciations("be")[0].cost == pytest.approx(math.log(4))


def test_words_that_look_like_syntax(saved):
    text = '#HASH-MARK  HH AE1 SH\n;SEMI-COLON  S EH1 M IY0\n"QUOTE  K W OW1 T\n(PAREN  P ER0 EH1 N\nc# S IY\n42 F AO R'
    assert set(Lexicon.load(saved(text)).words) == {"#hash-mark", ";semi-colon", '"quote', "(paren", "c#", "42"}
    assert set(Lexicon.load(saved("word W ER D\nname N EY M")).words) == {"word", "name"}


def test_spelling_settles_british_r(saved):
    found = listing(Lexicon.load(saved("car kɑː\nspa spɑː\nsaw sɔː\nsore sɔː\nwater ˈwɔːtə")))
    assert "K AA R" in found["car"] and "S AO R" in found["sore"] and "W AO T ER" in found["water"]
    assert (found["spa"], found["saw"]) == (["S P AA"], ["S AO"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("be B IY\nzoo", "line 2: 'zoo' has no phones"),
        (f"all {' '.join(PHONES)}\n\nzoo Z QQ", "line 3: 'zoo' .* symbol 'QQ'"),
        ("My dictionary\nbe B IY\nzoo Z UW", "line 1: .*title"),
        ("be\t1\tb i\nzoo\tn/a\tz u", "line 2: .*probability n/a"),
        ("be 12 B IY", "probability 12"), ("be -0.5 B IY", "probability -0.5"), ("# nothing\n", "holds no words"),
        ("new york\tN UW Y AO R K", "not one word"), ("be " + "B " * 201, "over 200 phones"),
    ],
)  # fmt: skip
def test_errors(saved, text, message):
    with pytest.raises(HierdecodeError, match=rf"my\.dict.*{message}"):
        Lexicon.load(saved(text))


@pytest.mark.parametrize(
    ("name", "word", "phones"),
    [
        ("kaldi-yesno/lexicon.txt", "yes", "Y"),
        ("kaldi-chime1/lexicon.txt", "zero", "Z IH R OW"),
        ("pocketsphinx/turtle.dic", "and", "AH N T"),
        ("mfa/test_mixed_format_dictionary.txt", "this", "DH IH S"),
        ("mfa/english_us_mfa_reduced.dict", "aligner", "AH L AY N ER"),
        ("mfa/english_us_mfa_reduced.dict", "quite", "K W AY T"),
        ("mfa/english_us_mfa_reduced.dict", "more", "M AO R"),
    ],
)
def test_other_tools_dictionaries(shared, name, word, phones):
    assert phones in listing(Lexicon.load(shared / "formats/lexicon" / name))[word]


@pytest.mark.parametrize(
    ("name", "word", "phones"),
    [
        ("mfa/test_extra_annotations.txt", "worda", "phonea phoneb"),
        ("mfa/test_xsampa.txt", "vd@`", "V D @`"),
        ("pocketsphinx/tidigits.dic", "eight", "EY_eight T_eight"),
    ],
)
def test_other_tools_own_phones_are_kept(shared, name, word, phones):
    assert str(Lexicon.load(shared / "formats/lexicon" / name).pronunciations(word)[0]) == phones


@pytest.mark.parametrize(
    "text",
    [
        "Zorblat\nsiobhan SH IH V AO N\nNew\nYork", "# names\nZorblat,\nsiobhan,SH IH V AO N\nNew York\nZorblat\n",
        "word\tphonemes\nZorblat\t\nsiobhan\tsh ih0 v ao1 n\t# guessed\nNew, York",
    ],
)  # fmt: skip
def test_word_lists(saved, text):
    words = [(word, phones and str(Pronunciation(phones, 0))) for word, phones in read_word_list(saved(text))]
    assert words == [("Zorblat", None), ("siobhan", "SH IH V AO N"), ("New", None), ("York", None)]


def test_a_slip_in_a_word_list_is_not_taken_for_more_words(saved):
    with pytest.raises(HierdecodeError, match=r"line 1: .*'QQ'"):
        read_word_list(saved("siobhan SH QQ V AO N"))


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from([*'\n\n\t ,;"#/', "be", "(2)", " B IY", " biː", "0.5", "1e999", "word", "phones"])
        | st.text(max_size=2)
    )
)
def test_any_file_is_read_or_refused(saved, pieces):
    path = saved("".join(pieces))
    with contextlib.suppress(HierdecodeError):
        assert all(word.split() == [word] for word, _ in read_word_list(path))
    with contextlib.suppress(HierdecodeError):
        assert len(Lexicon.load(path).words) > 0
