import math
import pickle
from pathlib import Path

import numpy as np
import pytest
from posteriors import LETTER_LABELS, spelt

from hierdecode import Audio, Decoder, HierdecodeError, LanguageModel, Lexicon
from hierdecode.io.transcripts import read_transcripts
from hierdecode.text.word_errors import wer

NOISY = "AY W UH D L AY K AH K AH P AH V K AA V IY P L IY S"
SPEECH = Path(__file__).parents[2] / "examples" / "data" / "speech.wav"


def first_pronunciations(sentence, separator=" "):
    lexicon = Lexicon.load()
    return separator.join(str(lexicon.pronunciations(word)[0]) for word in sentence.split())


def test_a_result_has_text_timed_words_and_a_lattice(decoder):
    result = decoder.decode("DH EH R K AA R")
    assert [(word.text, word.start, word.end) for word in result.words] == [("their", 0, 3), ("car", 3, 6)]
    assert result.lattice.best().text == result.text
    assert decoder.decode(["DH", "EH", "R", "K", "AA", "R"]) == result


@pytest.mark.parametrize(
    ("phonemes", "words"),
    [
        (NOISY, "i would like a cup of coffee please"),
        ("TH AE NG K Y UW V EH IY M AH CH", "thank you very much"),
        ("TH AE NG K Y UW V EH R IY G M AH CH", "thank you very much"),
        ("DH AH G AE S T EY SH AH N", "the gas station"),
        ("DH AH G AE S | T EY SH AH N", "the gas station"),
        ("", ""),
        ("| |", ""),
    ],
)
def test_wrong_missing_and_extra_phonemes_are_survived(decoder, phonemes, words):
    assert decoder.decode(phonemes).text == words


CLEAN = [
    "colorless green ideas sleep furiously",
    "the cat sat on the bat",
    "my goat is reading a purple newspaper",
    "please pass the soap and pepper",
]
TOFFEE = "she drinks a cup of toffee every morning"


def phones_of(result):
    return " ".join(phone for word in result.words for phone in word.phones)


@pytest.mark.parametrize("separator", [" ", " | "])
@pytest.mark.parametrize("sentence", CLEAN)
def test_clean_input_is_not_corrected_into_a_likelier_sentence(decoder, sentence, separator):
    assert phones_of(decoder.decode(first_pronunciations(sentence, separator))) == first_pronunciations(sentence)


def test_an_answer_does_not_depend_on_its_neighbours(decoder, tmp_path):
    path, toffee = tmp_path / "lines.txt", first_pronunciations(TOFFEE)
    for neighbours in (map(first_pronunciations, CLEAN * 3), [NOISY] * 5):
        path.write_text("\n".join([toffee, *neighbours]))
        assert decoder.decode_many(path)[0] == decoder.decode(toffee)
    assert Decoder(exact=True).decode(toffee).text == TOFFEE


def test_results_and_their_lattices_have_their_ids(decoder, tmp_path):
    (tmp_path / "lines.txt").write_text("u1 K AE T\nu2 D AO G\n")
    results = decoder.decode_many(tmp_path / "lines.txt")
    assert [(result.id, result.lattice.id) for result in results] == [("u1", "u1"), ("u2", "u2")]


def test_the_tiers_add_up_and_score_agrees(decoder):
    result = decoder.decode(NOISY)
    (rival,) = decoder.score([result.text], NOISY)
    for tier in ("acoustic", "pronunciation", "language", "total"):
        assert getattr(rival, tier) == pytest.approx(getattr(result, tier), abs=1e-3)
        assert getattr(result.lattice.best(), tier) == pytest.approx(getattr(result, tier), abs=1e-3)
    assert result.language == pytest.approx(LanguageModel.load("trigram").score(result.text), abs=1e-3)


@pytest.mark.parametrize("evidence", [None, "HH AY", Audio(np.zeros(800), 16_000)])
def test_hopeless_rivals_get_poor_scores_not_errors(decoder, evidence):
    texts = ["Hi!", "zxqblorp", "a b c d e f g", "日本語", "...", "Hi!"]
    rivals = decoder.score(texts, evidence)
    assert sorted(rival.text for rival in rivals) == sorted(texts)
    assert sum(rival.share for rival in rivals) == pytest.approx(1)
    assert all(math.isfinite(rival.total) for rival in rivals)
    shares = {rival.text: rival.share for rival in rivals}
    assert shares["Hi!"] > max(shares["zxqblorp"], shares["a b c d e f g"])
    assert shares["日本語"] < 1e-6


def test_a_stretch_that_matches_no_word_is_spelt_and_marked(decoder):
    phonemes = "M IH S T ER | Z AA R B L AH N D IH NG K S T ER | W AA Z | HH IY R"
    result = decoder.decode(phonemes)
    assert [word.guessed for word in result.words] == [False, True, False, False]
    assert result.words[1].text.startswith("zarbl")
    assert result.lattice.best().text == result.text
    assert not any(word.guessed for word in Decoder(guess=False).decode(phonemes).words)


def test_added_words_are_used_at_once():
    phonemes = "K AO L | SH IH V AO N | AE N D | S N AA R P"
    assert (
        Decoder(add_words={"Siobhan": "SH IH V AO N", "snarp": None}).decode(phonemes).text == "call siobhan and snarp"
    )


def test_a_boost_holds_for_one_call(decoder):
    phonemes = "DH AH | N AY T | W AA Z | D AA R K"
    assert decoder.decode(phonemes, boost={"knight": 10}).text == "the knight was dark"
    assert decoder.decode(phonemes, boost={"night": -20}).text == "the knight was dark"
    assert decoder.decode(phonemes).text == "the night was dark"


def test_a_boosted_word_need_not_be_in_the_lexicon(decoder):
    assert decoder.decode("AY | S AO | K W IH L T ER S N AA R P", boost=["Quiltersnarp"]).text == "i saw quiltersnarp"


def test_a_phrase_is_boosted_only_whole(decoder):
    boost = ["dark knight rises:12"]
    assert decoder.decode("D AA R K N AY T R AY Z IH Z", boost=boost).text == "dark knight rises"
    for phonemes in ("D AA R K N AY T", "D AA R K N AY T F EH L"):
        boosted, plain = decoder.decode(phonemes, boost=boost), decoder.decode(phonemes)
        assert (boosted.text, boosted.total) == (plain.text, pytest.approx(plain.total, abs=1e-3))
        assert boosted.lattice.best().text == plain.text


def test_a_huge_boost_does_not_wreck_the_rest(decoder):
    assert decoder.decode(NOISY, boost={"coffeehouses": 25}).text.startswith("i would like a cup of coffee")


def test_an_unfinished_bonus_is_taken_back():
    decoder = Decoder(labels=LETTER_LABELS)
    boosted, plain = decoder.decode(spelt("the cat"), boost=["cats"]), decoder.decode(spelt("the cat"))
    assert (boosted.text, boosted.total) == ("the cat", pytest.approx(plain.total, abs=1e-3))


def test_a_personal_model_mixes_in(decoder, tmp_path):
    LanguageModel.train(["the knight was dark"] * 3).save(tmp_path / "mine.hdm")
    mixed = Decoder(["bigram", f"{tmp_path / 'mine.hdm'}:0.3"])
    assert mixed.decode("DH AH N AY T W AA Z D AA R K").text == "the knight was dark"
    assert mixed.decode(NOISY).text == decoder.decode(NOISY).text


def test_words_that_a_small_model_lacks_keep_their_usual_spelling():
    decoder = Decoder(LanguageModel.train(["turn on the light", "turn off the light"]))
    result = decoder.decode("T ER N | AA N | Y AO R | N UW | L AY T")
    assert result.text == "turn on your new light"
    assert result.lattice.best().language == pytest.approx(result.language, abs=1e-3)


def test_a_model_in_capitals_matches_and_a_foreign_one_is_refused(tmp_path):
    arpa = "\\data\\\nngram 1=4\n\\1-grams:\n-99 <s>\n-1 </s>\n-1 {}\n-1 {}\n\\end\\\n"
    (tmp_path / "upper.arpa").write_text(arpa.format("THE", "KNIGHT"))
    assert Decoder(tmp_path / "upper.arpa").decode("DH AH N AY T").text == "the knight"
    (tmp_path / "foreign.arpa").write_text(arpa.format("zzyq", "qqzy"))
    with pytest.raises(HierdecodeError, match="0 words in common"):
        Decoder(tmp_path / "foreign.arpa").decode("DH AH")


def test_a_grammar_decodes_or_reports_no_match():
    decoder = Decoder(grammar=["lights on", "lights off", "call Snarp"])
    assert decoder.decode("L AY T S AO V").text == "lights off"
    assert decoder.decode("K AO L S N AA R P").text == "call snarp"
    for phonemes in (NOISY, "B AH N AE N AH", ""):
        result = decoder.decode(phonemes)
        assert (result.matched, result.text, result.lattice.best().text) == (False, "", "")
    letters = Decoder(grammar=["lights on", "café open"], labels=LETTER_LABELS)
    assert letters.decode(spelt("ligts on")).text == "lights on"
    assert not letters.decode(spelt("what a day")).matched


def test_a_second_pass_with_the_trigram(decoder):
    rescored = Decoder("bigram").decode(NOISY).rescore(LanguageModel.load("trigram"))
    direct = decoder.decode(NOISY)
    assert (rescored.words, rescored.total) == (direct.words, pytest.approx(direct.total, abs=1e-2))
    two_passes = Decoder("bigram", rescore="trigram")
    stream = two_passes.stream()
    stream.feed(NOISY)
    for result in (two_passes.decode(NOISY), *two_passes.decode_many([NOISY]), stream.finish()):
        assert (result.words, result.total) == (direct.words, pytest.approx(direct.total, abs=1e-2))


def test_threads_change_nothing(decoder):
    rng = np.random.default_rng(0)
    batch = [" ".join(rng.choice(NOISY.split(), rng.integers(30))) for _ in range(30)]
    assert decoder.decode_many(batch, jobs=3) == [decoder.decode(phonemes) for phonemes in batch]


def test_a_decoder_travels_without_its_shipped_models(decoder):
    sent = pickle.dumps(decoder)
    assert len(sent) < 2000
    assert pickle.loads(sent).decode(NOISY) == decoder.decode(NOISY)


def test_a_long_recording_has_one_lattice(decoder):
    from hierdecode.evidence.audio.sound import read_audio

    speech = read_audio(SPEECH)
    result = decoder.decode(Audio(np.tile(np.pad(speech.samples, speech.rate * 10), 2), speech.rate), lattice=True)
    assert result.duration > 45
    assert result.text.count("the river") == 2
    assert [(w.text, w.end) for w in result.lattice.best().words] == [(w.text, w.end) for w in result.words]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda decoder: decoder.decode("speech.wav"), "Path"),
        (lambda decoder: decoder.decode(np.zeros(16_000)), "Audio"),
        (lambda decoder: decoder.decode(np.zeros((5, 41))), "labels"),
        (lambda decoder: decoder.decode(None), "not evidence"),
        (lambda decoder: decoder.decode_many("K AE T"), "list"),
        (lambda decoder: decoder.score("a cat"), "list"),
        (lambda decoder: decoder.decode("AH", boost=["cat:much"]), "number"),
        (lambda _: Decoder(beam=0), "beam"),
    ],
)
def test_misuse_is_explained(decoder, call, message):
    with pytest.raises(HierdecodeError, match=message):
        call(decoder)


@pytest.mark.parametrize(
    ("name", "labels", "limit"),
    [
        ("dev.phonemes.txt", None, 0.10),
        ("dev.phonemes.breaks.txt", None, 0.09),
        ("dev.phones.npz", "phones.labels", 0.067),
        ("dev.letters.npz", "letters.labels", 0.032),
    ],
)
def test_real_recognisers(shared, name, labels, limit):
    folder = shared / "recognisers"
    results = Decoder(labels=labels and folder / labels).decode_many(folder / name, lattice=True)
    references = list(read_transcripts(shared / "speech" / "dev.ref.txt").values())
    assert wer(references, [result.text for result in results]).rate < limit
    for result in results:
        assert result.lattice.best().total == pytest.approx(result.total, abs=0.02)


def test_errors_after_a_clean_opening_are_still_corrected(decoder, tmp_path):
    noisy = [NOISY, "TH AE NG K Y UW V EH IY M AH CH", "HH W EH R IH Z DH AH N IH R AH S T R EY N S D EY SH N"] * 4
    (tmp_path / "lines.txt").write_text("\n".join([*map(first_pronunciations, CLEAN * 25), *noisy]))
    assert decoder.decode_many(tmp_path / "lines.txt")[100:] == decoder.decode_many(noisy)


def test_a_boost_that_letters_cannot_spell_is_harmless():
    assert Decoder(labels=LETTER_LABELS).decode(spelt("hello"), boost=["привет мир"]).text == "hello"


def test_a_run_of_rare_names_is_not_one_long_guess(decoder):
    names = "Z AA R B L AH N D IH NG K S T ER M AA F IH L OW JH IY AH K"
    evidence = decoder.prepare(names)
    assert len(decoder.pipeline.recogniser(evidence.scorer).decode(evidence, False).words) == 1
    assert not any(word.guessed for word in decoder.decode(names).words)


def test_phonemes_have_one_neural_factor_with_times_or_without(decoder, tmp_path):
    (timed := tmp_path / "timed.ctm").write_text("u 1 0.0 0.1 HH\nu 1 0.1 0.2 AY\n")
    lattices = [decoder.decode(evidence).lattice for evidence in (timed, "HH AY")]
    assert [(each.time_unit, each.neural_factor) for each in lattices] == [("seconds", 1.4), ("symbols", 1.4)]
