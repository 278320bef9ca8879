import pytest
from hypothesis import given
from hypothesis import strategies as st

from hierdecode.lexicon.additions import pronunciations_for
from hierdecode.lexicon.derivation import derive
from hierdecode.lexicon.lexicon import Lexicon
from hierdecode.lexicon.pronouncer import Pronouncer


@pytest.fixture(scope="module")
def models():
    return Lexicon.load(), Pronouncer.load()


@pytest.mark.parametrize(
    "word",
    """cats dogs horses cities boxes potatoes churches cat's james's dog's boys' walked landed played stopped hoped
    hoping hopping tried calling quickly happily finally kindness helpless careful louder it'd she'll""".split(),  # noqa: SIM905
)
def test_derived_forms_are_those_of_cmudict(models, word):
    listed = models[0].pronunciations
    derived = derive(word, lambda stem: [] if stem == word else listed(stem))
    assert {str(variant).replace("IH", "AH") for variant in derived} & {
        str(variant).replace("IH", "AH") for variant in listed(word)
    }


@pytest.mark.parametrize(
    ("word", "phones", "guessed"),
    [
        ("World", "W ER L D", False), ("naïve", "N AY IY V", False), ("Cæsar", "S IY Z ER", False),
        ("aardvark's", "AA R D V AA R K S", False), ("moon-lit-sky", "M UW N L IH T S K AY", False),
        ("a.", "EY", False), ("snarp", "S N AA R P", True), ("snarp-cat", "S N AA R P K AE T", True),
        ("xkcv", "EH K S K EY S IY V IY", True), ("AQZ", "EY K Y UW Z IY", True),
    ],
)  # fmt: skip
def test_listed_derived_and_guessed_words(models, word, phones, guessed):
    found, was_guessed = pronunciations_for(word, *models)
    assert (str(found[0]), found[0].cost, was_guessed) == (phones, 0, guessed)


@pytest.mark.parametrize("word", ["", " ", "-", "'", "42", "x9z", "привет", "漢字", "a" * 5000, "\ud800", "a\nб"])
def test_what_cannot_be_said_has_no_pronunciation(models, word):
    assert pronunciations_for(word, *models)[0] == []


@given(st.text("abcxyzÉß'’-. ") | st.text())
def test_no_word_fails(models, word):
    for phones, cost in pronunciations_for(word, *models)[0]:
        assert phones and max(phones) < 39 and cost >= 0
