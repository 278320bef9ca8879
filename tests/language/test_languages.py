from pathlib import Path

import pytest
from num2words import CONVERTER_CLASSES

from hierdecode import Decoder, Grammar, HierdecodeError, LanguageModel
from hierdecode.text.normalise import language_code, spoken_words

STORED = Path(__file__).parents[1] / "stored"


@pytest.mark.parametrize(
    ("language", "written", "spoken"),
    [
        ("de", "Dr. Weiß öffnet 21 Türen & geht.", "dr weiß öffnet einundzwanzig türen geht"),
        ("de", "scho\u0308n, 3,5 km", "schön 3,5 km"),
        ("fr", "L’été, à 21 ans", "l'été à vingt et un ans"),
        ("es", "¿Qué año? ¡St. 2!", "qué año st dos"),
        ("ru", "Мы идём в 5", "мы идём в пять"),
        ("tr", "İyi ILIK", "iyi ılık"),
        ("ta", "வணக்கம் 7", "வணக்கம் 7"),
        ("ca", "col·legi", "col·legi"),
    ],
)
def test_english_rules_are_for_english_alone(language, written, spoken):
    assert spoken_words(written, language) == spoken.split()


def test_every_language_has_some_reading_of_a_number():
    for language in CONVERTER_CLASSES:
        assert all(spoken_words(number, language_code(language)) for number in ("0", "21", "1984", "999999", "1234567"))


def test_language_codes():
    assert [language_code(code) for code in ("en_GB", "DE", "pt_br")] == ["en", "de", "pt-BR"]
    with pytest.raises(HierdecodeError, match="not a language code"):
        language_code("German")


def test_a_model_keeps_its_spelling_and_its_language(tmp_path):
    LanguageModel.train("Die 3 Türen sind schon schön.", language="DE").save(tmp_path / "de.hdm")
    model = LanguageModel.load(tmp_path / "de.hdm")
    assert model.language == "de"
    assert model.words_of("3 TÜREN, schön, schon") == ["drei", "türen", "schön", "schon"]
    assert model.perplexity("die 3 türen").unknown_words == 0
    assert LanguageModel.mix([(model, 1), (LanguageModel.train("ja"), 1)]).pruned(10_000).language == "de"


def test_accents_are_folded_only_for_a_word_that_the_model_lacks():
    model = LanguageModel.train("a cafe, a résumé, to resume")
    assert model.words_of("Café résumé naïve") == ["cafe", "résumé", "naïve"]
    assert model.score("a café") == model.score(["A", "CAFÉ"]) == model.score("a cafe")
    assert model.perplexity("a café") == model.perplexity("a cafe")
    assert Grammar.from_phrases(["a cafe"]).score("A café") == 0


def test_an_accented_word_is_heard_through_its_plain_spelling_in_the_lexicon():
    decoder = Decoder(LanguageModel.train("We met at the café."))
    assert decoder.decode("AE T DH AH K AE F EY").text == "at the café"


def test_a_jsgf_header_names_the_language(tmp_path):
    (tmp_path / "g.gram").write_text("#JSGF V1.0 UTF-8 de_DE;\ngrammar g;\npublic <a> = öffne Tür 2;", "utf-8")
    assert Grammar.load(tmp_path / "g.gram").score(["öffne", "tür", "zwei"]) == 0


@pytest.mark.parametrize(("version", "language"), [(1, None), (2, "de")])
def test_stored_versions_say_their_language(version, language):
    assert LanguageModel.load(STORED / f"language-model-v{version}.hdm").language == language
