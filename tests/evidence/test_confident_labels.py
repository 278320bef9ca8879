"""What a recogniser is confident of is kept, as it writes it."""

import string

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from posteriors import LETTER_LABELS, sharp

from hierdecode import Decoder, LanguageModel

CHARACTERS = string.ascii_letters + string.digits + "'.,?!-%$&é"
LABELS = ["<pad>", "|", *CHARACTERS]
TRICKY = [
    "the",
    "teh",
    "a",
    "some",
    "day",
    "someday",
    "thecat",
    "internationalizationx",
    "responsibilit",
    "its",
    "it's",
]


def written(text, labels=LABELS, chance=0.999, gaps=True):
    """Without `gaps`, there is a blank only between two of one label."""
    symbols = []
    for symbol in text.replace(" ", "|"):
        symbols += ["<pad>", symbol] if gaps or symbols[-1:] == [symbol] else [symbol]
    return sharp(symbols, labels, chance)


def sentences(characters):
    return st.lists(st.text(characters, min_size=1, max_size=25) | st.sampled_from(TRICKY), min_size=1, max_size=6).map(
        " ".join
    )


@pytest.fixture(scope="module")
def cased():
    return Decoder(labels=LABELS)


@pytest.fixture(scope="module", params=["shipped", "small", "no unk"])
def plain(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "words.arpa"
    path.write_text(
        "\\data\\\nngram 1=5\n\n\\1-grams:\n-99\t<s>\n-1\t</s>\n-100\t<unk>\n-0.1\tthe\n-9\tday\n\n\\end\\\n"
    )
    models = {"shipped": None, "small": LanguageModel.train([["the", "cat", "someday"]] * 50), "no unk": path}
    return Decoder(models[request.param], labels=LETTER_LABELS)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(sentences(LETTER_LABELS[2:]), st.booleans())
def test_sharp_posteriors_of_any_letters_give_them_back(plain, text, gaps):
    assert plain.decode(written(text, LETTER_LABELS, gaps=gaps)).text == text


@settings(max_examples=150, deadline=None, derandomize=True)
@given(sentences(CHARACTERS) | sentences("12.,$%-aA"), st.booleans())
@example("Take 2 tablets every 4 hours - or $3.50, said Dr. Aaron McBride.", False)
@example("RESPONS0BILB0 RESPONSIBIL00 1", False)
@example("responsibil0x responsibilitx a", False)
@example("?! well-known café & co", True)
def test_sharp_posteriors_of_any_string_give_it_back(cased, text, gaps):
    matrix, stream, settled = written(text, gaps=gaps), cased.stream(lattice=False), ()
    assert cased.decode(matrix).text == text
    for first in range(0, len(matrix), 7):
        stream.feed(matrix[first : first + 7])
        assert stream.partial().settled[: len(settled)] == settled
        settled = stream.partial().settled
    result = stream.finish()
    assert (result.text, result.words[: len(settled)]) == (text, settled)


@pytest.mark.parametrize("chance", [0.9, 0.999])
def test_the_language_model_scores_the_spoken_form(cased, chance):
    result = cased.decode(written("It costs $20, Anna.", chance=chance))
    assert [(word.text, word.key) for word in result.words] == [
        ("It", "it"), ("costs", "costs"), ("$20,", "twenty dollars"), ("Anna.", "anna"),
    ]  # fmt: skip
    assert result.language == pytest.approx(
        cased.pipeline.models.language.score("it costs twenty dollars anna"), abs=1e-3
    )
    assert result.rescore("bigram").text == result.text


def test_a_corrected_word_keeps_its_capital_and_punctuation(cased):
    matrix = np.logaddexp(written("Good Morninj, Sir!") + np.log(0.6), written("Good Morning, Sir!") + np.log(0.4))
    assert cased.decode(matrix).text == "Good Morning, Sir!"


def test_digits_meet_grammars_transcripts_and_rivals_as_words(cased):
    matrix = written("Take 2 tablets.")
    assert (
        Decoder(labels=LABELS, grammar=["take two tablets", "take ten tablets"]).decode(matrix).text
        == "Take 2 tablets."
    )
    assert cased.score(["take ten tablets", "take two tablets"], matrix)[0].text == "take two tablets"
    assert [word.start for word in cased.align(matrix, "Take 2 tablets.").words] == pytest.approx(
        [0.02, 0.22, 0.3], abs=0.011
    )


def test_a_model_that_has_digits_is_given_them():
    decoder = Decoder(LanguageModel.train([["gate", "2"], ["two"]], order=2), labels=LABELS)
    assert [word.key for word in decoder.decode(written("Gate 2")).words] == ["gate", "2"]


def test_a_guess_survives_beside_the_longest_known_word():
    known = "antidisestablishmentarianism"
    decoder = Decoder(LanguageModel.train([["the", known]] * 50), labels=LETTER_LABELS)
    for text in (f"the {known}q", f"the {known[:-1]} the"):
        assert decoder.decode(written(text, LETTER_LABELS)).text == text


def test_only_a_strong_boost_overrules_a_sure_letter():
    decoder, matrix = Decoder(labels=LETTER_LABELS), written("ask zorblax", LETTER_LABELS)
    assert decoder.decode(matrix, boost=["zorblex"]).text == "ask zorblax"
    assert decoder.decode(matrix, boost={"zorblex": 20}).text == "ask zorblex"


def test_a_grammar_may_still_overrule_a_sure_letter():
    decoder = Decoder(labels=LETTER_LABELS, grammar=["turn on the lights", "stop"])
    assert decoder.decode(written("turn on the lighds", LETTER_LABELS)).text == "turn on the lights"
