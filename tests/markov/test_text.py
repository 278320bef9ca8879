"""From text to items and symbols, and back."""

import contextlib
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hierdecode import HierdecodeError, MarkovChain
from hierdecode.markov.prose import split_items
from hierdecode.markov.units import Words

PROSE = [
    "Dr. Smith met J. K. Jones at 5 p.m. on the old bridge over the river.",
    '"Are you late?" she asked him, and she looked at the clock on the tower.',
    "He was not.",
    "They walked along the bank of the river until it was too dark to see the path any longer!",
]


def items(text, split="auto"):
    return [" ".join(item) for item in split_items([text.splitlines()], split)]


@pytest.mark.parametrize("width", [30, 50, 72, 1000])
def test_prose_gives_the_same_sentences_however_it_is_wrapped(width):
    assert items(textwrap.fill(" ".join(PROSE), width)) == PROSE


def test_wrapped_prose_without_capitals():
    sentences = [PROSE[3].lower(), PROSE[2].lower()] * 6
    assert items(textwrap.fill(" ".join(sentences), 72)) == sentences


@pytest.mark.parametrize(
    "lines",
    [
        ["anna", "bob", "carla"],
        ["hi there", "how are you?", "fine thanks", "see you at noon.", "ok"],
        ["The tide comes in,", "The tide goes out.", "And all the while", "The gulls cry out."],
    ],
)
def test_one_item_a_line(lines):
    assert items("\n".join(lines)) == items("\n\n".join(lines)) == lines


def test_the_split_can_be_chosen():
    assert items("One. Two\nThree.", "lines") == ["One. Two", "Three."]
    assert items("One. Two\nThree.\n\nFour\n\nFive", "sentences") == ["One.", "Two Three.", "Four", "Five"]


@pytest.mark.parametrize("unit", ["word", "char"])
@pytest.mark.parametrize(
    "sentence",
    [
        *PROSE,
        "It costs $3.50 (or so); the dogs' bowls—all 1,000—don't :)",
        "« Ça va ? » demande-t-il.",
        "Er sagte: „Guten Tag“, und ging.",
        "Я люблю черепах.",
        "मुझे कछुए पसंद हैं।",
        "هل تحب السلاحف؟",
        "私は「カメ」が好きです。",
        "나는 거북이를 좋아한다.",
    ],
)
def test_a_sentence_comes_back_as_it_was_written(sentence, unit):
    assert MarkovChain.from_text(sentence, unit, order=20, split="lines").generate() == [sentence]


def test_unspaced_text_is_split_and_recombined():
    chain = MarkovChain.from_text("我爱猫。你爱狗。")
    assert set(chain.generate(30, novel=True, seed=0)) == {"我爱狗。", "你爱猫。"}


def test_quotation_marks_are_balanced():
    assert Words().text(['"Go', "home", "."]) == '"Go home."'
    assert Words().text(["Go", '!"', "he", "said", ")."]) == "Go! he said."
    assert Words().text(["Don't", ",'", "he", "said", ",", "'go", ".'"]) == "Don't, he said, 'go.'"


@given(st.text("aB .!\"')(\n\0。猫’é\u0301\u2028") | st.text(), st.sampled_from(["word", "char"]))
def test_any_text_generates_or_is_refused(text, unit):
    with contextlib.suppress(HierdecodeError):
        assert "\n" not in MarkovChain.from_text(text, unit).generate(seed=0, max_length=50)[0]
