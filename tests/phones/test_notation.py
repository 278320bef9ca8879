import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hierdecode.io.errors import HierdecodeError
from hierdecode.phones.arpabet import parse_arpabet
from hierdecode.phones.notation import MAX_CHARACTERS, detect_notation, parse_phonemes, symbol_phones
from hierdecode.phones.phone_set import PHONE_IDS, PHONES

NAMES = (*PHONES, "|")
TIMIT = """iy ih eh ey ae aa aw ay ah ao oy ow uh uw ux er ax ix axr ax-h jh ch b d g p t k dx s sh z zh f th v dh m n
ng em nx en eng l r w y hh hv el bcl dcl gcl pcl tcl kcl q pau epi h#"""


def likeliest(text, notation=None):
    phonemes = parse_phonemes(text, notation)
    return " ".join(NAMES[phone] for phone in phonemes.phone_ids[phonemes.absence <= 0.5])


def can_be(text, phones):
    """Whether some choice of a phone for each symbol, or of none for an optional one, gives `phones`."""
    parsed, wanted, reached = parse_phonemes(text), [NAMES.index(name) for name in phones.split()], {0}
    for weights, optional in zip(parsed.weights, parsed.optional, strict=True):
        matched = {done + 1 for done in reached if done < len(wanted) and weights[wanted[done]] > 0}
        reached = matched | reached if optional else matched
    return len(wanted) in reached


@pytest.mark.parametrize(
    "text",
    [
        "HH AH L OW", "hh ah0 l ow1", "HH,AH,L,OW", "HH, AH, L, OW", "HH;AH;L;OW", "HH AH0_I L_I OW1_E",
        "HH_B AH0_I L_I OW1_E", "['HH', 'AH0', 'L', 'OW1']", '["HH","AH","L","OW"]', "{HH AH0 L OW1}", "(HH AH L OW)",
        "HH\xa0AH\xa0L\xa0OW", "  HH  AH\tL OW ", "HH-AH-L-OW", "HH_AH_L_OW", "HH.AH.L.OW", "HH/AH/L/OW", "HH|AH|L|OW",
        "HH AH0 . L OW1", "HH AH0 - L OW1", "/HH AH L OW/", "\ufeffHH AH L OW",
        "HH AH +NSN+ L OW +SPN+", "HH AH L OW .",
        "<s> HH AH <unk> L OW [noise] </s>", "[HH] [AH] [L] [OW]", ["HH", "AH0", "L", "OW1"], "/həˈloʊ/", "[h ə l oʊ]",
        "hə.ˈloʊ", "hə'ləʊ", "h ə l o w", "h,ə,l,oʊ", "['h', 'ə', 'l', 'oʊ']", "həlˈo͡ʊ", ["h", "ə", "l", "oʊ"],
    ],
)  # fmt: skip
def test_ways_to_write_hello(text):
    assert likeliest(text) == "HH AH L OW"


@pytest.mark.parametrize(
    "text",
    [
        "HH AY | DH EH R", "HH AY|DH EH R", "HH AY SIL DH EH R", "hh ay sp dh eh r", "HH AY | | DH EH R",
        "{HH AY1} {DH EH1 R}", "HH AY / DH EH R", "HH AY # DH EH R", "HH AY _ DH EH R", "HH AY <space> DH EH R",
        "['HH', 'AY1', ' ', 'DH', 'EH1', 'R']", "[['HH', 'AY'], ['DH', 'EH', 'R']]", "HH-AY DH-EH-R",
        "HH_B AY1_E DH_B EH1_I R_E", ["HH", "AY", " ", "DH", "EH", "R"], "haɪ ðɛɹ", "/haɪ/ /ðɛr/", "h aɪ | ð ɛ ɹ",
        "h a j sil ð ɛ ɹ", "hˈaɪ, ðˈɛɹ!", "haɪ\xa0ðɛɹ", ["h", "aɪ", " ", "ð", "ɛ", "ɹ"],
        "h|aɪ ð|ɛɹ", "h_ˈaɪ_ ð_ɛ_ɹ_", "HH|AY DH|EH|R", "HH,AY DH,EH,R", "HH AY  DH EH R", "h aɪ  ð ɛ ɹ",
        "hh ay ;esyll ;eword dh eh r", "h aɪ _ ð ɛ ɹ", "h-aɪ/ð-ɛ-ɹ", "HH AY ; DH EH R", "HH AY ▁ DH EH R", "hˈI ðˈɛɹ",
        "h'aI D'e@", "h_'aI D_'e@", '"haI "DEr\\', "h aI | D E r\\", "HH AY\tDH EH R",
    ],
)  # fmt: skip
def test_ways_to_write_a_word_break(text):
    assert likeliest(text) == "HH AY | DH EH R"
    assert parse_phonemes(text).break_probability >= 0.9


def test_breaks_are_trusted_only_as_far_as_they_go():
    def trust(text):
        return parse_phonemes(text).break_probability

    assert trust("HH AY DH EH R") == trust("SIL HH AY DH EH R SIL") == trust("h aɪ ð ɛ ɹ") == 0
    pause = "DH IH S IH Z AH L AO NG W AH N SIL W IH DH AH P AO Z IH N IH T"
    assert 0 < trust(pause) < trust("haɪ ðɛɹ") == trust("HH AY | DH EH R") < 1


def test_espeak():
    text = "ðə lˈɪɾəl bˈʌʔn̩ ʌvðə tʃˈɜːtʃ"
    assert likeliest(text) == "DH AH | L IH T AH L | B AH T AH N | AH V | DH AH | CH ER CH"
    assert can_be("lˈæɾɚ", "L AE T ER") and can_be("lˈæɾɚ", "L AE D ER")
    assert likeliest("ɡˈɑːɹd") == likeliest("gˈɑːrd") == "G AA R D"
    assert likeliest("ɚɹˈaʊnd") == "ER AW N D"
    assert likeliest("(fr)bɔ̃(en) dˈeɪ") == "B AO | D EY"


@pytest.mark.parametrize(
    ("text", "phones"),
    [
        ("kʰ æ t̠", "K AE T"), ("d͡ʒ ʌ d͡ʒ", "JH AH JH"), ("b ɹ̩ d", "B ER D"), ("n a j t", "N AY T"),
        ("ɡ o w t", "G OW T"), ("ð ə k æ t s æ t", "DH AH K AE T S AE T"), ("ðəkætsæt", "DH AH K AE T S AE T"),
        ("t ʃ ɪ p", "CH IH P"), ("ʧɪp", "CH IH P"), ("ˈwɑː.t̬ɚ", "W AA T ER"), ("bɜ˞d", "B ER D"), ("/bit/", "B IY T"),
        ("ˈbʌt.ᵊn", "B AH T AH N"), ("si:ð", "S IY DH"),
    ],
)  # fmt: skip
def test_narrow_and_dictionary_ipa(text, phones):
    assert likeliest(text) == phones


@pytest.mark.parametrize(
    ("text", "phones"),
    [
        ("kɑː", "K AA R"), ("ˈfɑːðə", "F AA DH ER"), ("bɑːθ", "B AE TH"), ("hɪə", "HH IY R"), ("ðeə", "DH EH R"),
        ("fɔː", "F AO R"), ("sɔː", "S AO"), ("bɜːd", "B ER D"), ("njuː", "N UW"), ("hɒt", "HH AA T"),
        ("ʃʊə", "SH UH R"), ("ˈsɪəɹiəs", "S IH R IY AH S"), ("ɡ o w ɛ s t", "G OW W EH S T"),
        ("n ʌ t ʃ ɛ l", "N AH T SH EH L"),
    ],
)  # fmt: skip
def test_ambiguous_ipa_keeps_the_american_reading_open(text, phones):
    assert can_be(text, phones)


def test_no_r_is_implied_in_american_ipa():
    assert not can_be("aɪ sɔː hɚ", "AY | S AO R | HH ER")


@pytest.mark.parametrize(
    "text",
    [
        "wi: wEnt t@ D@2 st'o@ and wVz",
        "w_i: w_E_n_t t_@ D_@ s_t_'o@ a_n_d w_V_z",
        "w_i: w_E_n_t t_@ D_@ s_t_O_r\\ {_n_d w_V_z",
    ],
)
def test_ascii_alphabets_are_told_apart(text):
    assert likeliest(text) == "W IY | W EH N T | T AH | DH AH | S T AO R | AE N D | W AH Z"


def test_timit():
    assert likeliest("h# sh ix hv eh dcl jh") == "| SH IH HH EH JH"
    assert likeliest("h# bcl b ae kcl tcl t uw h#") == "| B AE K T UW |"
    assert likeliest("h# q ae pcl p el") == "| AE P AH L"
    assert len(TIMIT.split()) == 61
    assert [symbol for symbol in TIMIT.split() if not len(symbol_phones(symbol, "timit"))] == ["epi"]


def test_repeats_are_kept():
    assert likeliest("B UH K K IY P ER") == likeliest("bʊkkiːpɚ") == "B UH K K IY P ER"


def test_labels():
    assert symbol_phones("ɑːɹ", "ipa").phone_ids.tolist() == [PHONE_IDS["AA"], PHONE_IDS["R"]]
    assert symbol_phones("ɑː", "ipa").phone_ids.tolist() == [PHONE_IDS["AA"]]
    assert symbol_phones("ah0", "arpabet").phone_ids.tolist() == [PHONE_IDS["AH"]]
    assert len(symbol_phones("ˈ", "ipa")) == len(symbol_phones("<unk>", "ipa")) == 0


def test_the_notation_can_be_named():
    assert detect_notation("b it") is None
    assert likeliest("b it", "IPA") == "B | IY T"
    with pytest.raises(HierdecodeError, match="unknown notation"):
        parse_phonemes("B", "sampa")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("HH AH LL OW", "'LL'; did you mean L"), ("hh ah xx ow", "'xx'"), ("HH AH Q OW", "'Q'"), ("HH AH3 L OW", "AH3"),
        ("HH AH ʒ L OW", "ʒ"), ("hello world", "ordinary English"), ("I like turtles.", "ordinary English"),
        ("café au lait", "ordinary English"), ("hello", "ordinary English"), ("həloʊ $", r"U\+0024"),
        ("hə漢", r"U\+6F22"), ("HH <script> OW", "<script>"), ([1, 2], "list of strings"), ("HH + AH", r"'\+'"),
    ],
)  # fmt: skip
def test_errors_name_the_symbol(text, message):
    with pytest.raises(HierdecodeError, match=message):
        parse_phonemes(text)


def test_english_is_not_taken_for_ipa():
    with pytest.raises(HierdecodeError, match="ordinary English"):
        parse_phonemes("hello there", "ipa")


def test_too_long_an_utterance_is_refused():
    with pytest.raises(HierdecodeError, match="1,000,000 characters"):
        parse_phonemes("B " * MAX_CHARACTERS)


@given(st.lists(st.sampled_from(NAMES + ("|",) * 10)))
def test_the_short_cut_agrees_with_the_full_parser(symbols):
    quick, full = parse_phonemes(" ".join(symbols)), parse_arpabet(" ".join(symbols), "arpabet")
    assert (quick.symbols, quick.break_probability) == (full.symbols, full.break_probability)
    assert np.array_equal(quick.weights, full.weights) and np.array_equal(quick.absence, full.absence)


@settings(max_examples=500)
@given(
    st.lists(
        st.sampled_from([*TIMIT.split(), *"aeəɪʊɹɚɑɔjwtʃːˈ̩˞·", *" ,|/[]{}'_-+<>#.", "AH0", "_E"]) | st.characters()
    ),
    st.sampled_from([None, "arpabet", "ipa", "timit"]),
)
def test_any_text_is_read_or_refused(pieces, notation):
    with contextlib.suppress(HierdecodeError):
        phonemes = parse_phonemes("".join(pieces), notation)
        assert phonemes.weights.shape == (len(phonemes), 40)
        assert np.allclose(phonemes.weights.sum(axis=1), 1)
        assert ((phonemes.absence >= 0) & (phonemes.absence < 1)).all()
        assert phonemes.readings(3)[0][:2] == (phonemes.likeliest_phones(), 1)
