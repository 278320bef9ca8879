import tracemalloc

import numpy as np
import pytest
import soxr

from hierdecode.evidence.audio.scorer import GaussianScorer
from hierdecode.evidence.audio.sound import Audio
from hierdecode.evidence.audio.spectra import BANDS, RATE, band_powers
from hierdecode.io.errors import HierdecodeError


def streamed(model, samples, rate, chunk):
    feeder = GaussianScorer(model).feeder(samples, rate)
    parts = [part for first in range(0, len(samples), chunk) for part in feeder.feed(samples[first : first + chunk])]
    none = np.zeros((0, len(model.front_end.pause)), np.float32)
    return np.concatenate([none, *(part.observations for part in [*parts, *feeder.finish()])])


@pytest.mark.parametrize("rate", [8_000, 16_000, 44_100])
def test_a_tone_lands_in_its_band_at_its_time(rate):
    times = np.arange(3 * rate) / rate
    samples = np.sin(2 * np.pi * 1000 * times) * ((times >= 2.5) & (times < 2.6))
    powers = np.concatenate([*band_powers([Audio(samples, rate)])])
    assert powers.shape == (300, BANDS)
    centres = np.linspace(np.log1p(50 / 700), np.log1p(7600 / 700), BANDS + 2)[1:-1]
    assert powers[255].argmax() == np.abs(centres - np.log1p(1000 / 700)).argmin()
    loudness = powers.sum(axis=1)
    assert np.flatnonzero(loudness > loudness.max() / 2).tolist() == list(range(250, 260))


@pytest.mark.parametrize("gain", [1e-5, 32768])
def test_features_do_not_depend_on_level(model, speech, features, gain):
    [(_, scaled)] = model.segments([Audio(speech.samples * gain, speech.rate)])
    np.testing.assert_allclose(scaled, features, atol=0.01)


@pytest.mark.parametrize("rate", [8_000, 16_000, 44_100])
def test_any_chunking_gives_the_same_bits(model, speech, features, rate):
    samples = soxr.resample(speech.samples, speech.rate, rate)
    whole = streamed(model, samples, rate, len(samples))
    assert whole.shape == features.shape
    for chunk in (37, 1600, 20_001):
        assert np.array_equal(streamed(model, samples, rate, chunk), whole)


def test_streamed_features_are_close_to_offline_ones(model, speech, features):
    difference = streamed(model, speech.samples, speech.rate, 1600) - features
    assert difference.std() < 0.2 * features.std()


@pytest.mark.parametrize("samples", [0, 1, 159, 160, 161, 399, 400, 801])
def test_the_shortest_recordings_have_a_frame_for_each_step(model, samples):
    noise = np.random.default_rng(0).normal(size=samples)
    assert sum(len(piece) for _, piece in model.segments([Audio(noise, RATE)])) == samples // 160
    assert len(streamed(model, noise, RATE, 50)) == samples // 160


def test_a_long_recording_is_cut_at_pauses_in_bounded_memory(model, speech):
    sentence = np.concatenate([speech.samples, np.zeros(RATE, np.float32)])
    repeats, steps = 120, 0
    tracemalloc.start()
    for first_step, piece in model.segments(Audio(sentence, RATE) for _ in range(repeats)):
        assert first_step == steps
        assert len(piece) <= 4000
        assert np.abs(np.roll(sentence, -first_step * 160)[:800]).max() < 0.01
        steps += len(piece)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert steps == repeats * len(sentence) // 160
    assert peak < repeats * sentence.nbytes / 4


def test_a_change_of_rate_is_refused(model):
    with pytest.raises(HierdecodeError, match="changes from 8000 to 16000"):
        list(model.segments([Audio([0.0], 8000), Audio([0.0], 16_000)]))
