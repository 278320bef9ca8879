"""Numerals among the words that sound like them."""

import random

import pronouncing
import pytest

DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


def phonemes(text):
    return " | ".join(pronouncing.phones_for_word(word)[0] for word in text.split())


@pytest.mark.parametrize("opening", ["", "the password is", "you can reach me on"])
def test_runs_of_digits_stay_digits(decoder, opening):
    chance = random.Random(7)
    said = [" ".join([*opening.split(), *chance.choices(DIGITS, k=chance.randint(4, 10))]) for _ in range(50)]
    heard = decoder.decode_many(map(phonemes, said))
    assert sum(result.text == text for result, text in zip(heard, said, strict=True)) >= 49


@pytest.mark.parametrize(
    "text",
    [
        "we need two more tickets",
        "the glacier retreated two kilometers",
        "it weighs four kilograms",
        "we work from nine to five",
        "the jackpot climbed to sixty million",
        "a table for two people",
    ],
)
def test_a_numeral_and_its_homophone_are_told_apart(decoder, text):
    assert decoder.decode(phonemes(text)).text == text
