import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from hierdecode.evidence.audio.sound import Audio, read_audio, read_blocks
from hierdecode.io.errors import HierdecodeError

RATE = 16_000
SUFFIXES = ["wav", "flac", "ogg", "mp3", "aiff", "au"]


def tone(seconds):
    return 0.5 * np.sin(np.arange(round(seconds * RATE)) * 0.1)


def test_integers_and_channels_give_the_same_samples():
    mono = tone(0.1)
    integers = np.round(mono * 32768).astype(np.int16)
    for samples in (integers, np.stack([integers] * 2), np.stack([mono * 1.5, mono * 0.5], axis=1), mono.tolist()):
        assert Audio(samples, RATE).samples == pytest.approx(mono, abs=1e-4)
    assert Audio(np.array([0, 128], np.uint8), RATE).samples.tolist() == [-1, 0]


@pytest.mark.parametrize(
    ("samples", "rate", "message"),
    [
        ([0.0, np.nan], RATE, "NaN"),
        ([0.0], 16, "sample rate is 16"),
        (np.zeros((100, 100)), RATE, "at most 64 channels"),
        (["a"], RATE, "array of numbers"),
    ],
)
def test_what_is_not_audio_is_refused(samples, rate, message):
    with pytest.raises(HierdecodeError, match=message):
        Audio(samples, rate)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_blocks_join_up_to_the_whole_file(tmp_path, suffix):
    path = tmp_path / f"long.{suffix}"
    soundfile.write(path, tone(34), RATE)
    blocks = list(read_blocks(path))
    assert len(blocks) > 1
    joined = np.concatenate([block.samples for block in blocks])
    np.testing.assert_allclose(joined, soundfile.read(path)[0], atol=1e-4)


@pytest.mark.parametrize("suffix", [*SUFFIXES, "w64", "caf"])
def test_a_cut_off_file_is_an_error(tmp_path, suffix):
    path = tmp_path / f"cut.{suffix}"
    soundfile.write(path, np.random.default_rng(0).normal(0, 0.1, 5 * RATE), RATE)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(HierdecodeError, match=rf"cut\.{suffix}: .*cut short"):
        read_audio(path)


@pytest.mark.parametrize("size", [0xFFFFFFFF, 0x7FFFF000])
def test_a_wav_written_to_a_pipe_is_not_taken_for_cut_off(tmp_path, size):
    path = tmp_path / "piped.wav"
    soundfile.write(path, tone(1), RATE)
    data = bytearray(path.read_bytes())
    data[4:8] = data[40:44] = size.to_bytes(4, "little")
    path.write_bytes(data)
    assert read_audio(path).seconds == 1


def test_missing_empty_and_text_files_are_errors(tmp_path):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "text.mp3").write_text("hello\n" * 100)
    for name, message in [("none.wav", "no such file"), ("empty.wav", "not audio"), ("text.mp3", "not audio")]:
        with pytest.raises(HierdecodeError, match=f"{name}: {message}"):
            read_audio(tmp_path / name)


@pytest.mark.parametrize("suffix", ["wav", "flac", "ogg", "mp3"])
@given(changes=st.lists(st.tuples(st.integers(0, 199), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, suffix, changes):
    path = tmp_path_factory.getbasetemp() / f"damaged.{suffix}"
    soundfile.write(path, tone(0.2), RATE)
    data = bytearray(path.read_bytes())
    for place, value in changes:
        data[place] = value
    path.write_bytes(data)
    try:
        assert np.isfinite(read_audio(path).samples).all()
    except HierdecodeError as error:
        assert error.source == path
