"""Recordings as users have them, through the whole decoder."""

import subprocess
import sys

import numpy as np
import pytest
import soundfile
import soxr
from rapidfuzz.distance import Levenshtein
from scipy import signal

from hierdecode import Decoder, Lexicon, wer
from hierdecode.evidence.audio.phone_reading import read_phones
from hierdecode.evidence.audio.sound import Audio
from hierdecode.io.transcripts import read_transcripts
from hierdecode.text.normalise import spoken_words
from hierdecode.training.acoustic.augmentation import coloured_noise, telephone

RATE = 16_000


@pytest.fixture(scope="module")
def decoder():
    return Decoder()


@pytest.fixture(scope="module")
def said(examples):
    return spoken_words((examples / "data" / "speech.txt").read_text())


@pytest.mark.parametrize(
    ("name", "rate", "channels", "subtype", "gain"),
    [
        ("stereo.wav", 44_100, 2, "PCM_16", 1),
        ("deep.flac", 48_000, 1, "PCM_24", 1),
        ("float.wav", 22_050, 1, "FLOAT", 1),
        ("lossy.mp3", 44_100, 2, None, 1),
        ("lossy.ogg", 32_000, 1, None, 1),
        ("quiet.wav", RATE, 1, "PCM_16", 0.01),
    ],
)
def test_every_kind_of_file_is_decoded(decoder, speech, said, tmp_path, name, rate, channels, subtype, gain):
    samples = gain * soxr.resample(speech.samples, speech.rate, rate)
    soundfile.write(tmp_path / name, np.stack([samples] * channels, axis=1), rate, subtype)
    assert Levenshtein.distance(decoder.decode(tmp_path / name).text.split(), said) <= 2


def test_telephone_speech_is_decoded(decoder, speech, said, tmp_path):
    soundfile.write(tmp_path / "call.wav", telephone(speech.samples), 8000, "ULAW")
    assert Levenshtein.distance(decoder.decode(tmp_path / "call.wav").text.split(), said) <= len(said) // 3


def without_speech():
    random = np.random.default_rng(0)
    noises = {f"noise {slope}": coloured_noise(5 * RATE, slope, random) for slope in (0, 1, 2)}
    hum = np.sin(2 * np.pi * 60 * np.arange(3 * RATE) / RATE) + 0.01 * random.normal(size=3 * RATE)
    return {"nothing": np.zeros(0), "zeros": np.zeros(RATE), "offset": np.full(RATE, 0.25), "hum": hum, **noises}


@pytest.mark.parametrize("name", without_speech())
def test_no_speech_gives_no_words(decoder, model, name):
    audio = Audio(without_speech()[name], RATE)
    assert decoder.decode(audio).text == ""
    assert Decoder(acoustic=model).decode(audio).text == ""
    assert read_phones(model, [audio]) == read_phones(decoder.pipeline.scorers.speech.model, [audio]) == []


def tune(seconds):
    """Notes of a reedy timbre, each with a rise and a fall."""
    times = np.arange(RATE // 2) / RATE
    pitches = 220 * 2 ** (np.random.default_rng(0).integers(15, size=2 * seconds) / 12)
    return np.concatenate([signal.square(2 * np.pi * pitch * times, 0.3) * np.hanning(len(times)) for pitch in pitches])


def test_music_gives_no_words_and_spoils_none(decoder, speech, said):
    music = tune(8) * speech.samples.std()
    assert decoder.decode(Audio(music, RATE)).text == ""
    after = np.concatenate([music, speech.samples])
    beneath = speech.samples + music[: len(speech.samples)] / 5
    for samples in (speech.samples, after, beneath):
        assert Levenshtein.distance(decoder.decode(Audio(samples, RATE)).text.split(), said) <= 1


def test_the_first_second_is_heard_at_any_level(decoder, speech):
    end = decoder.decode(speech).words[3].end
    for gain in (1e-3, 1, 30):
        assert decoder.decode(Audio(gain * speech.samples[: round(end * RATE)], RATE)).text == "she bought three apples"


def test_threads_share_a_fresh_decoder(speech):
    for acoustic in ("neural", "gaussian"):
        assert len({result.text for result in Decoder(acoustic=acoustic).decode_many([speech] * 4, jobs=4)}) == 1


def test_times_step_over_a_long_silence(decoder, speech):
    audio = Audio(np.concatenate([speech.samples, np.zeros(3 * RATE), speech.samples]), RATE)
    words = decoder.decode(audio).words
    times = [time for word in words for time in (word.start, word.end)]
    assert times == sorted(times)
    assert 0 <= times[0] < times[-1] <= audio.seconds
    assert {word.start > speech.seconds for word in words} == {False, True}
    assert all(word.end <= speech.seconds or word.start >= speech.seconds + 3 for word in words)


def test_phones_prints_most_of_what_was_said(run, examples, said):
    lexicon = Lexicon.load()
    expected = " ".join(str(lexicon.pronunciations(word)[0]) for word in said).split()
    heard = run("phones", examples / "data" / "speech.wav").stdout.split()
    assert Levenshtein.distance(heard, expected) < 0.4 * len(expected)


def test_phones_goes_on_after_a_bad_file(run, examples, tmp_path):
    whole = (examples / "data" / "speech.wav").read_bytes()
    (tmp_path / "a.wav").write_bytes(whole[:20_000])
    (tmp_path / "b.WAV").write_bytes(whole)
    done = run("phones", ".", ok=False)
    assert [line.split("\t")[0] for line in done.stdout.splitlines()] == ["b"]
    assert done.stderr == "Error: a.wav: the recording is cut short or damaged; copy or export it again\n"


def output_of(script, folder):
    return subprocess.run([sys.executable, script], cwd=folder, capture_output=True, text=True, check=True).stdout


def test_the_three_state_example(examples, tmp_path):
    lines = output_of(examples / "three_state_phone.py", tmp_path).splitlines()
    assert [float(line.split("=")[1]) for line in lines if "=" in line] == [0.16, 0.0004, 0.0192]


def test_the_tiers_example(examples, tmp_path, said):
    _, phones, words, sentences = output_of(examples / "audio_tiers.py", tmp_path).split("\n\n")
    assert "M AA R K" in phones
    assert "market" in words
    assert Levenshtein.distance(sentences.splitlines()[1].split()[1:], said) <= 2


def test_errors_on_twenty_real_recordings_do_not_rise(decoder, shared):
    references = read_transcripts(shared / "speech" / "dev.ref.txt")
    results = decoder.decode_many(sorted((shared / "speech" / "dev").iterdir())[::14])
    assert len(results) == 20
    errors = wer(
        {result.id: references[result.id] for result in results}, {result.id: result.text for result in results}
    )
    assert errors.rate <= 25 / 268  # one more than today's, for other processors' rounding
