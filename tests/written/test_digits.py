import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from num2words import num2words

from hierdecode.language.written import number_words
from hierdecode.language.written.writer import Writer
from hierdecode.text.normalise import spoken_words


def written(text, language="en", pauses=None):
    tokens = Writer([], language).write(["x", *text.split()], pauses and [0, *pauses])
    return " ".join(token.text for token in tokens[1:]).removesuffix(".")


@pytest.mark.parametrize(
    ("spoken", "wanted"),
    [
        ("twenty five dollars", "$25"),
        ("one dollar", "$1"),
        ("a hundred euros", "€100"),
        ("a twenty dollar bill", "a $20 bill"),
        ("three dollars and five cents", "$3.05"),
        ("three dollars fifty", "$3.50"),
        ("ten dollars and twenty people", "$10 and 20 people"),
        ("two point five million dollars", "$2.5 million"),
        ("seven billion people", "7 billion people"),
        ("twelve pounds", "12 pounds"),
        ("five percent", "5%"),
        ("forty per cent", "40%"),
        ("three point one four", "3.14"),
        ("version two point oh", "version 2.0"),
        ("nineteen eighty four", "1984"),
        ("nineteen oh five", "1905"),
        ("twenty twenty one", "2021"),
        ("in ten sixty six", "in 1066"),
        ("in two thousand and seventeen", "in 2017"),
        ("two thousand people", "2,000 people"),
        ("twelve hundred cars", "1,200 cars"),
        ("the nineteen sixties", "the 1960s"),
        ("at three thirty", "at 3:30"),
        ("six oh five p m", "6:05 PM"),
        ("at nine a m", "at 9 AM"),
        ("five o'clock", "5 o'clock"),
        ("on may fifth twenty twenty", "on may 5th 2020"),
        ("the twenty first century", "the 21st century"),
        ("her hundred and first", "her hundred and first"),
        ("the one hundred and twelfth", "the 112th"),
        ("room three oh five", "room 305"),
        ("chapter two", "chapter 2"),
        ("five five five oh one four two", "5550142"),
        ("between two hundred and fifty and three hundred", "between 250 and 300"),
        ("one hundred and two hundred", "100 and 200"),
        ("twenty and thirty", "20 and 30"),
        ("twenty oh well", "20 oh well"),
        ("it starts at two twenty one", "it starts at 2:21"),
        ("an alarm for six fifty", "an alarm for 6:50"),
        ("it's about ten thirty", "it's about 10:30"),
        ("four ten in the morning", "4:10 in the morning"),
        ("the eight fifteen train", "the 8:15 train"),
        ("from two thirty to four p m", "from 2:30 to 4 PM"),
        ("at eleven forty north elm avenue", "at 1140 north elm avenue"),
        ("at sixteen hundred park road", "at 1600 park road"),
        ("it is one ten over seventy", "it is 110 over 70"),
        ("at four twenty five degrees", "at 425 degrees"),
        ("my pin is twelve thirty four", "my pin is 1234"),
        ("the code is one two three four", "the code is 1234"),
        ("nine one one", "911"),
        ("oh seven seven double oh nine o five", "07700905"),
        ("one eight hundred five five five twelve ten", "18005551210"),
        ("sold in nineteen ninety nine", "sold in 1999"),
        ("on june fifth fifteen eighty", "on june 5th 1580"),
        ("the two thousand four elections", "the 2004 elections"),
        ("the thirty second floor", "the 32nd floor"),
        ("on the twenty second", "on the 22nd"),
        ("five to ten dollars", "$5 to $10"),
        ("between twenty and thirty euros", "between €20 and €30"),
        ("two to three percent", "2 to 3%"),
        ("fifty to two hundred people", "50 to 200 people"),
        ("six dollars twenty for a coffee", "$6.20 for a coffee"),
        ("six dollars twenty times", "$6 20 times"),
    ],
)
def test_digits_where_a_writer_uses_them(spoken, wanted):
    assert written(spoken) == wanted


@pytest.mark.parametrize(
    "spoken",
    [
        "one of the two",
        "which one am i",
        "hundreds of thousands",
        "a hundred times",
        "a million thanks",
        "several hundred and fifty",
        "two or three hundred",
        "five and twenty",
        "one two three four",
        "fifty fifty",
        "twenty four seven",
        "fifteen twenty minutes",
        "five ninety nine",
        "one point twenty five",
        "a twenty second delay",
        "a tenth of it",
        "you may first ask",
        "the room one night",
        "at one point two men left",
        "the fare is eleven thirty",
        "shares traded at nine fifteen",
        "gas is at three fifty",
        "at four ten a pound",
        "she lives at three fifteen",
        "at ten forty mill drive",
        "last time it was two twenty",
        "after nine eleven",
        "only nineteen ninety five",
        "it costs eighteen fifty",
        "twenty twenty five a month",
        "we won twenty seventeen",
        "landing at eighteen thirty",
        "at fourteen hundred hours",
        "half a million dollars",
        "three quarters of a billion euros",
        "a thousand dollar fine",
        "a dollar fifty",
        "twenty five dollar bills",
        "this forty second clip",
        "twenty first graders",
        "one twelfth of it",
        "like tenth of an inch",
        "a hundred and three quarters",
        "twelve and a half percent",
        "point five percent",
        "the forty niners",
        "twenty to thirty thousand",
        "twelve or fifteen hundred dollars",
        "twenty past three",
        "ten to five",
        "june twenty two thousand five",
    ],
)
def test_small_vague_and_ambiguous_numbers_stay_words(spoken):
    assert written(spoken) == spoken


def test_a_pause_parts_two_numbers():
    assert written("twenty five", pauses=[0.7, 0]) == "20 five"


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.integers(10, 999) | st.integers(1000, 999_999) | st.integers(10**6, 10**14).filter(lambda n: n % 1000))
def test_every_number_keeps_its_value(number):
    spoken = " ".join(re.findall("[a-z]+", num2words(number)))
    assert written(f"{spoken} people") == f"{number:,} people"


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from([*number_words.KINDS, "and", "a", "oh", "dollars", "cents", "at", "may", "p", "m"]), min_size=1
    )
)
def test_any_words_are_covered_once_and_in_order(words):
    tokens = Writer([], "en").write(words)
    assert [at for start, stop, _ in tokens for at in range(start, stop)] == list(range(len(words)))


@pytest.mark.parametrize(
    ("language", "spoken", "wanted"),
    [
        ("de", "ein mann hat dreiundzwanzig äpfel", "ein mann hat 23 äpfel"),
        ("es", "tiene treinta y dos años", "tiene 32 años"),
        ("fr", "des millions de gens", "des millions de gens"),
        ("de", "twenty five dollars", "twenty five dollars"),
        ("ru", "двадцать пять", "двадцать пять"),
        (None, "twenty five", "twenty five"),
    ],
)
def test_other_languages_get_no_english_rules(language, spoken, wanted):
    assert written(spoken, language) == wanted
    assert spoken_words(wanted, language or "xx") == spoken.split()
