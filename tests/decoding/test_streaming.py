from pathlib import Path

import numpy as np
import pytest
from posteriors import LETTER_LABELS, PHONE_LABELS, frames, said, spelt

from hierdecode import Decoder, HierdecodeError
from hierdecode.evidence.audio.sound import read_audio

PHONEMES = "AY W UH D L AY K AH K AH P AH V K AA V IY P L IY S AE N D AH G L AE S AH V W AO T ER".split()  # noqa: SIM905
SPEECH = read_audio(Path(__file__).parents[2] / "examples" / "data" / "speech.wav")


def streamed(stream, evidence, size):
    """Also checks that no settled word is ever taken back."""
    settled = ()
    for first in range(0, len(evidence), size):
        stream.feed(evidence[first : first + size])
        assert stream.partial().settled[: len(settled)] == settled
        settled = stream.partial().settled
    result = stream.finish()
    assert result.words[: len(settled)] == settled
    return result, settled


@pytest.mark.parametrize("size", [1, 4, 100])
def test_phonemes_in_any_chunks_equal_offline_decoding(decoder, size):
    result, settled = streamed(decoder.stream(lattice=True), PHONEMES, size)
    offline = decoder.decode(PHONEMES)
    assert (result.words, result.total) == (offline.words, pytest.approx(offline.total, abs=1e-3))
    assert result.lattice.best().text == offline.text
    assert len(settled) > 4


@pytest.mark.parametrize("size", [1, 7, 1000])
def test_a_pause_in_posteriors_ends_the_utterance(size):
    pause = frames("_" * 60, LETTER_LABELS)
    stream = Decoder(labels=LETTER_LABELS).stream(lattice=True)
    result, _ = streamed(stream, np.vstack([pause, spelt("good morning "), pause, spelt("how are you")]), size)
    assert [utterance.text for utterance in stream.utterances] == ["good morning", "how are you"]
    assert [word.start for word in result.words] == pytest.approx([1.2, 1.4, 2.92, 3.08, 3.24])
    assert result.lattice.best().text == result.text == "good morning how are you"


def test_audio_gives_the_same_words_in_any_chunks(decoder):
    samples = np.tile(np.pad(SPEECH.samples, (0, 2 * SPEECH.rate)), 2)
    streams = {size: decoder.stream(SPEECH.rate) for size in (317, 8000, len(samples))}
    first, *others = (streamed(stream, samples, size)[0] for size, stream in streams.items())
    assert others == [first, first]
    assert [utterance.text.split()[-1] for utterance in streams[317].utterances] == ["river", "river"]


def test_an_empty_stream_and_a_finished_one(decoder):
    for stream in (decoder.stream(), decoder.stream(16_000)):
        assert stream.partial().text == stream.finish().text == ""
        with pytest.raises(HierdecodeError, match="finished"):
            stream.feed("AH")


def slowly(phonemes):
    """With a second after each word."""
    return np.vstack(
        [part for word in phonemes.split("|") for part in (said(f"{word} |"), frames("_" * 50, PHONE_LABELS))]
    )


def test_the_context_outlives_a_pause():
    decoder, matrix = Decoder(labels=PHONE_LABELS), slowly("W IY | W AA N T | T UW | B AY | IH T")
    stream = decoder.stream()
    for frame in matrix:
        stream.feed(frame)
    assert [utterance.text for utterance in stream.utterances] == ["we", "want", "to", "buy", "it"]
    result = stream.finish()
    assert result.acoustic == pytest.approx(decoder.decode(matrix).acoustic, abs=0.05)
    assert result.lattice.best().total == pytest.approx(result.total, abs=1e-3)
    assert decoder.decode(slowly("B AY")).text != "buy"


@pytest.mark.parametrize(("pause", "ended"), [(0.3, 3), (1.5, 0), (None, 0)])
def test_the_length_of_a_pause_can_be_set(pause, ended):
    stream = Decoder(labels=PHONE_LABELS).stream(pause=pause)
    assert len(stream.feed(slowly("AY | L AH V | Y UW"))) == ended
    assert stream.finish().text == "i love you"


@pytest.mark.parametrize("options", [{}, {"guess": False}, {"grammar": ["lights on", "lights off in the kitchen"]}])
@pytest.mark.parametrize("unfinished", ["lights of", "lights off in the kit", "zzzq"])
def test_a_pause_ends_the_utterance_whatever_the_search_holds(options, unfinished):
    stream, pause = Decoder(labels=LETTER_LABELS, **options).stream(), frames("_" * 50, LETTER_LABELS)
    stream.feed(np.vstack([spelt(unfinished), pause]))
    assert [utterance.text for utterance in stream.feed(np.vstack([spelt("lights on"), pause]))] == ["lights on"]
    assert stream.utterances[-1].words[0].start == pytest.approx(0.04 * len(unfinished) + 1)


def test_a_pause_in_audio_ends_what_a_grammar_cannot_match():
    stream = Decoder(grammar=["the quick brown fox jumps over the lazy dog " * 3]).stream(SPEECH.rate)
    ended = stream.feed(np.pad(SPEECH.samples, (0, 2 * SPEECH.rate)))
    assert ended
    assert not any(utterance.matched for utterance in ended)


def test_partial_results_have_confidence_and_alternatives():
    stream = Decoder(labels=LETTER_LABELS).stream()
    assert stream.partial().confidences() == stream.partial().nbest(3) == []
    unsure = np.logaddexp(spelt("i saw a cat in the "), spelt("i saw a bat in the "))
    stream.feed(np.vstack([spelt("hello "), frames("_" * 50, LETTER_LABELS), unsure, frames("_" * 9, LETTER_LABELS)]))
    partial = stream.partial()
    stream.feed(spelt("garden"))
    doubts = partial.confidences()
    assert tuple(each.word for each in doubts) == partial.words
    assert [each.confidence > 0.95 for each in doubts] == [True] * 4 + [False] + [True] * 2
    assert {doubts[4].word.text, doubts[4].alternatives[0][0]} == {"cat", "bat"}
    assert {each.text for each in partial.nbest(2)} == {f"hello i saw a {pet} in the" for pet in ("cat", "bat")}
    assert stream.finish().text == f"{partial.text} garden"


def test_pause_on_the_command_line(run, tmp_path):
    samples = np.tile(np.pad(SPEECH.samples, (0, SPEECH.rate)), 2)
    (tmp_path / "live.raw").write_bytes((samples * 32767).astype("<i2").tobytes())
    assert run("decode", "live.raw", "--raw", SPEECH.rate, "--pause", "never").stdout.count("\n") == 1
    assert "positive" in run("decode", "live.raw", "--raw", SPEECH.rate, "--pause", "0", ok=False).stderr
