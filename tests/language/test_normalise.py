import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hierdecode.language.ngram.corpus import read_sentences
from hierdecode.text.normalise import spoken_tokens, spoken_words
from hierdecode.text.sentences import split_sentences


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("don’t", "don't"),
        ("worn-out", "worn out"),
        ("say 'so long'", "say so long"),
        ("Dr. Who and Mrs Grey", "doctor who and missus grey"),
        ("42", "forty two"),
        ("1984", "nineteen eighty four"),
        ("1,984", "one thousand nine hundred eighty four"),
        ("$5", "five dollars"),
        ("$1.01, £0.50", "one dollar one cent fifty pence"),
        ("$2.5 million.", "two point five million dollars"),
        ("café cafe\u0301 Æsop ﬁne", "café café æsop fine"),
        ("2 km, 1kg, a 6-ft pole at 1 mph; km", "two kilometers one kilogram a six foot pole at one mile per hour km"),
        ("в 5 часов", "в 5 часов"),
        ("the 21st, in the 1990s", "the twenty first in the nineteen nineties"),
        ("July 4, at 3:05", "july fourth at three oh five"),
        ("In May 10% left", "in may ten percent left"),
        ("-3.25 or .5%", "minus three point two five or point five percent"),
        ("007", "zero zero seven"),
        ("2½, 1 1/2, 3 ¾, 1-1/8", "two and a half one and a half three and three quarters one and an eighth"),
        ("⅔ or 3/8", "two thirds or three eighths"),
        ("$1.5M, £2bn, €40k", "one point five million dollars two billion pounds forty thousand euros"),
        ("a $3-billion deal, 5m long", "a three billion dollars deal five m long"),
        ("$5-10 or $2-$3 million", "five to ten dollars or two to three million dollars"),
        ("50¢, 1¢, 20€, ¥500, US$7", "fifty cents one cent twenty euros five hundred yen seven dollars"),
        ("World War II, Part I and Super Bowl XL", "world war two part one and super bowl forty"),
        ("Henry VIII's and Elizabeth I. Rocky IV", "henry the eighth's and elizabeth the first rocky four"),
        ("The IV drip, size XL, Malcolm X, Part C", "the iv drip size xl malcolm x part c"),
        ("Charles I think the book I read", "charles i think the book i read"),
        ("THE WAR I FOUGHT", "the war i fought"),
        ("Jan. 23, Sept 1 or 5 Dec. 2020", "january twenty third september first or five december twenty twenty"),
        ("Jan met Mar at 5", "jan met mar at five"),
        ("C#, F# and C++ are #1 #tags", "c sharp f sharp and c plus plus are number one tags"),
        ("AT&T's PG&E M&Ms rock&roll", "a t and t's p g and e m and ms rock and roll"),
        ("example.com, .NET, 20°C", "example dot com dot net twenty degrees celsius"),
        ("St. Paul on 5th St. Today", "saint paul on fifth street today"),
        ("No. 9? No.", "number nine no"),
        ("U.S.A. R&D", "u s a r and d"),
        ("so—_very_\xa0odd…", "so very odd"),
        ("hy\u00adphen", "hyphen"),
        ("Ёлка नमस्ते", "ёлка नमस्ते"),
        ("<s> an <UNK> word </s>", "an <unk> word"),
    ],
)
def test_text_becomes_spoken_words(written, spoken):
    assert spoken_words(written) == spoken.split()


def test_tokens_keep_the_spelling():
    assert spoken_tokens("“Café” — $5") == [("“Café”", ("café",)), ("—", ()), ("$5", ("five", "dollars"))]


def test_a_very_long_number_is_read_as_digits():
    assert spoken_words("7" * 5000 + "th") == ["seven"] * 5000


@settings(max_examples=400)
@given(st.text() | st.text("0123456789.,:$/-' sthSMay٣²½"))
def test_any_text_gives_clean_words(text):
    tokens, words = spoken_tokens(text), spoken_words(text)
    assert [token.written for token in tokens] == text.split()
    assert [word for token in tokens for word in token.spoken] == words == " ".join(words).lower().split()
    assert "".join("".join(split_sentences(text)).split()) == "".join(text.split())


def test_sentences_do_not_end_at_abbreviations():
    sentences = ["Mr. J. Smith met Dr. Lee.", '"Why?" he asked.', "So did I.", "It's Bob's.", "“Go!”", "It cost 3.50"]
    assert split_sentences("  ".join(sentences)) == sentences


def test_verbatim_text_is_only_lowered():
    assert list(read_sentences(["<s> Dr. No , 42 </s>", ""], verbatim=True)) == [["dr.", "no", ",", "42"]]


def test_utterance_ids_are_not_read_as_words(tmp_path):
    (tmp_path / "text.txt").write_text("84-121123-0000\tGo home\nGo\thome\n")
    assert list(read_sentences([tmp_path / "text.txt"])) == [["go", "home"]] * 2
