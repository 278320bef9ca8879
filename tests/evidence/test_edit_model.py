"""What the edit model makes of a line, with a small language model whose odds are known."""

import pytest

from hierdecode import Decoder, LanguageModel, Lexicon


def said(sentence, separator=" | "):
    return separator.join(str(Lexicon.load().pronunciations(word)[0]) for word in sentence.split())


def evidence_score(decoder, sentence, phonemes):
    return decoder.score([sentence], phonemes)[0].acoustic


@pytest.fixture(scope="module")
def decoder():
    return Decoder()


def test_an_error_costs_less_after_another_and_least_right_after_it(decoder):
    def cost(*places):
        phones = said("banana banana", " ").split()
        line = " ".join("SH" if at in places else phone for at, phone in enumerate(phones))
        return -evidence_score(decoder, "banana banana", line)

    first, later_word, same_word, next_phone = (
        cost(4),
        cost(4, 10) - cost(10),
        cost(0, 4) - cost(0),
        cost(3, 4) - cost(3),
    )
    assert first > later_word > same_word > next_phone > 0


@pytest.mark.parametrize(
    ("phonemes", "words"),
    [
        ("DH AH0 | B EH1 S T | AH1 V | L IH1 K", "the best of lick"),
        ("HH AE1 P IY0 | N UW1 | G IH1 R", "happy new gear"),
        ("/ˈθæŋk ju ˈvɛɹi ˈmʌl/", "thank you very mull"),
        ("HH AE1 P IY0 N UW1 G IH1 R", "happy new gear"),
    ],
)
def test_dictionary_words_with_stress_are_not_corrected(decoder, phonemes, words):
    assert decoder.decode(phonemes).text == words


def test_a_line_with_stress_is_still_corrected_if_it_is_no_row_of_words(decoder):
    assert decoder.decode("TH AE1 NG K | Y UW1 | V EH1 R IY0 | M AH1 CH T").text == "thank you very much"


@pytest.mark.parametrize(
    ("phonemes", "words"),
    [
        ("DH AH0 | T R AH1 S T IY0", "the trusty"),
        ("DH AH0 | T R AH0 S T IY1", "the trustee"),
        ("/ðə ˈtɹʌsti/", "the trusty"),
        ("/ðə tɹʌsˈti/", "the trustee"),
        ("HH IY0 | W IH0 L | K AH1 M", "he will come"),  # function words lose theirs
        ("AH0 | B Y UW0 T AH0 F UH1 L | D EY1", "a beautiful day"),  # it is not law
    ],
)
def test_stress_is_evidence(decoder, phonemes, words):
    result = decoder.decode(phonemes)
    assert result.text == words
    assert result.lattice.best().total == pytest.approx(result.total, abs=1e-3)


def test_score_weighs_stress_as_decoding_does(decoder):
    phonemes = "AH0 | B Y UW0 T AH0 F UH1 L | D EY1"
    result = decoder.decode(phonemes)
    assert result.acoustic < -5
    assert evidence_score(decoder, result.text, phonemes) == pytest.approx(result.acoustic, abs=1e-3)


@pytest.mark.parametrize(
    ("sentence", "changed", "elsewhere"),
    [
        ("has to", "HH AE S T UW", ("has no", "HH AE S N OW")),
        ("lift them", "L IH F DH EH M", ("lift up", "L IH F AH P")),
        ("ten books", "T EH M B UH K S", ("ten days", "T EH M D EY Z")),
        ("bus stop", "B AH S T AA P", ("bus top", "B AH T AA P")),
    ],
)
def test_sounds_change_where_words_meet(decoder, sentence, changed, elsewhere):
    assert evidence_score(decoder, sentence, changed) > evidence_score(decoder, *elsewhere) + 2


@pytest.mark.parametrize(
    "phonemes",
    ["AH | N AY S | B OY", "AH N | AY S | B OY", "S IY | M AO R | B L IH K", "DH AH | G AE S | T EY SH AH N"],
)
def test_exact_keeps_every_sound_and_break(phonemes):
    assert " | ".join(" ".join(word.phones) for word in Decoder(exact=True).decode(phonemes).words) == phonemes


def test_a_guess_needs_reliable_phones():
    decoder = Decoder(LanguageModel.train(["please call the manager today"] * 5))
    assert decoder.decode(said("please call") + " | Z AA R B L AH N D IH NG K | " + said("today")).words[2].guessed
    noisy = "P L IY S | G AO L | DH AH | M AE N IH T IY ER | T AH D EH"
    assert decoder.decode(noisy).text == "please call the manager today"


def test_guesses_are_marked_on_request(run):
    words = run("decode", "-", "--mark-guesses", stdin="K AO L | Z AA R B L AH N D IH NG K | N AW").stdout.split()
    assert [word.startswith("*") for word in words] == [False, True, False]
