from pathlib import Path

import numpy as np
import pytest
from posteriors import LETTER_LABELS, frames, spelt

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
