"""Phonemes in each notation, through the whole decoder."""

import pytest

from hierdecode import Decoder, LanguageModel, Lexicon
from hierdecode.phones.notation import parse_phonemes


@pytest.fixture(scope="module")
def decoder():
    return Decoder()


@pytest.mark.parametrize(
    ("phonemes", "words"),
    [
        ("hh ah0 l ow1", "hello"),
        ("HH,AH,L,OW", "hello"),
        ("HH AH0_I L_I OW1_E", "hello"),
        ("/həˈloʊ/", "hello"),
        ("[h ə l oʊ]", "hello"),
        ("SIL G UH D +NSN+ sp M AO R N IH NG +SPN+ SIL", "good morning"),
        ("AH | N AY S | M AE N", "a nice man"),
        ("AH N | AY S | M AE N", "an ice man"),
        ("ðə lˈɪɾəl bˈʌʔn̩ ʌvðə tʃˈɜːtʃ", "the little button of the church"),
        ("ðə kˈɑː wɒz pˈɑːkt nˌiə maɪ fˈɑːðəz dˈɔː", "the car was parked near my father's door"),
        ("ð ə d͡ʒ ʌ d͡ʒ kʰ e j m h o w m ɹ̩ l i t̠ ə n a j t", "the judge came home early tonight"),
        ("dˈɪd mɚɹˈiːɚ ɹˈiəli pˈeɪ", "did maria really pay"),
        ("ðəkætsætɒnðəmæt", "the cat sat on the mat"),
        ("h# sh iy hv ae dcl ax dcl d aa r kcl k s ux tcl h#", "she had a dark suit"),
        ("Zorblax* ɪz hir", "zorblax is here"),
        ("aɪ mɛt Quillby*, ənd snarp*.", "i met quillby and snarp"),
        ("h@l'oU w'3:ld", "hello world"),
        ("ˌI lˈIk mI nˈu bˈOt", "i like my new boat"),
        ("B UH K K IY P ER", "bookkeeper"),
        ("AE T | T EH N | EY | EH M", "at ten a m"),
        ("IH T | W AA Z | F UH L | T AY M | W ER K", "it was full time work"),
        ("IH T | W AA Z | F UH L T AY M | W ER K", "it was full time work"),
        ("DH AH | T EH L AH V IH ZH AH N | IH Z | AA N", "the television is on"),
    ],
)
def test_words(decoder, phonemes, words):
    assert decoder.decode(phonemes).text == words


@pytest.mark.parametrize(
    ("phonemes", "words"),
    [
        ("ðɛɹwˌʌz nˌɑːɾə sˈaʊnd ɪnðɪ ˈɑːfɪs", "there was not a sound in the office"),
        ("hɜː hˈʌsbənd wʊdhɐv ˈiːzili wˈʌn", "her husband would have easily won"),
        ("ɐ fəmˈɪlɪɹ vˈɪʒuːəl tɹænsˈɪʃən", "a familiar visual transition"),
    ],
)
def test_espeaks_joins_and_sounds_are_exact(phonemes, words):
    assert Decoder(exact=True).decode(phonemes).text == words


@pytest.mark.parametrize(
    ("phonemes", "words"),
    [
        ("AY | S K R IY M", "i scream"),
        ("AH N | AY S | M AE N", "an ice man"),
        ("DH AH | G R EY | T EY P", "the gray tape"),
    ],
)
def test_word_breaks_decide_between_sentences_that_sound_alike(decoder, phonemes, words):
    assert decoder.decode(phonemes).text == words != decoder.decode(phonemes.replace("| ", "")).text


def test_the_likeliest_of_seven_homophones_wins_though_listed_last():
    words = ["aer", "air", "aire", "ayre", "ere", "err", "heir"]
    lexicon = Lexicon.from_entries((word, parse_phonemes("EH R").phone_ids, 1) for word in words)
    model = LanguageModel.train([*words, *["heir"] * 5], order=2)
    assert Decoder(lm=model, lexicon=lexicon).decode("EH R").text == "heir"


def test_a_table_with_a_bad_row(run, tmp_path):
    (tmp_path / "in.csv").write_text("id;said;heard\na;HH AY;hh ah0 l ow1\nb;B AY;B QQ\nc;Y EH S;/wɝld/\n", "utf-8")
    done = run("decode", "in.csv", "--column", "heard", ok=False)
    assert done.stdout == "a\thello\nc\tworld\n"
    assert done.stderr.count("\n") == 1 and "in.csv, line 3: unknown arpabet symbol 'QQ'" in done.stderr
