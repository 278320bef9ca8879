"""Recordings as recorders, phones and careless copying leave them."""

import io
import subprocess

import av
import numpy as np
import pytest
import soundfile

from hierdecode import Audio, HierdecodeError
from hierdecode.evidence.audio.sound import read_audio

RATE = 16_000
NOISE = np.random.default_rng(0).normal(0, 0.1, 3 * RATE).astype(np.float32)
SWELL = np.concatenate([NOISE, np.zeros(RATE, np.float32)])  # costly frames first, so that lengths are guessed short
ID3 = b"ID3\3\0\0\0\0\0\x10TIT2\0\0\0\6\0\0\0title"
ID3_V1 = b"TAG" + bytes(125)
MEMOS = {
    "avi": "aac",
    "m4a": "aac",
    "mp4": "aac",
    "mov": "pcm_s16le",
    "webm": "libopus",
    "mkv": "flac",
    "aac": "aac",
    "caf": "alac",
}


def by_soundfile(format, samples=NOISE, rate=RATE, **options):
    soundfile.write(buffer := io.BytesIO(), samples, rate, format=format, **options)
    return buffer.getvalue()


def by_ffmpeg(path, codec, samples=NOISE, picture_seconds=0, delay=0, **options):
    with av.open(str(path), "w", options=options) as container:
        picture = container.add_stream("mpeg4", 5, width=16, height=16) if picture_seconds else None
        sound = container.add_stream(codec, RATE, layout="mono") if codec else None
        for _ in range(5 * picture_seconds):
            container.mux(picture.encode(av.VideoFrame(16, 16, "yuv420p")))
        if sound:
            frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
            frame.rate, frame.pts = RATE, delay * RATE
            container.mux([*sound.encode(frame), *sound.encode(None)])
    return path.read_bytes()


@pytest.fixture
def seconds_of(tmp_path):
    def seconds_of(data):
        (tmp_path / "recording").write_bytes(data)
        return read_audio(tmp_path / "recording").seconds

    return seconds_of


@pytest.mark.parametrize(("suffix", "codec"), MEMOS.items())
def test_voice_memos(tmp_path, seconds_of, suffix, codec):
    assert seconds_of(by_ffmpeg(tmp_path / f"a.{suffix}", codec)) == pytest.approx(3, abs=0.15)


@pytest.mark.parametrize("suffix", ["m4a", "mov", "webm", "mkv", "caf", "avi"])
def test_cut_memos_are_refused(tmp_path, seconds_of, suffix):
    data = by_ffmpeg(tmp_path / f"a.{suffix}", MEMOS[suffix], movflags="faststart")
    with pytest.raises(HierdecodeError, match="cut short"):
        seconds_of(data[: len(data) * 2 // 3])


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_the_sound_of_a_video_keeps_in_step_with_its_picture(tmp_path, suffix):
    by_ffmpeg(path := tmp_path / f"a.{suffix}", "aac", picture_seconds=8, delay=2)
    heard = read_audio(path)
    assert np.argmax(np.abs(heard.samples) > 0.05) / RATE == pytest.approx(2, abs=0.1)
    by_ffmpeg(path, None, picture_seconds=1)
    with pytest.raises(HierdecodeError, match="no sound track"):
        read_audio(path)


def test_a_playlist_is_not_followed(tmp_path, seconds_of):
    (tmp_path / "a.wav").write_bytes(by_soundfile("WAV"))
    with pytest.raises(HierdecodeError, match="not audio"):
        seconds_of(b"ffconcat version 1.0\nfile a.wav\n")


def test_an_mp3_without_a_length_header(seconds_of):
    data = by_soundfile("MP3", SWELL, bitrate_mode="VARIABLE", compression_level=0)
    assert b"Xing" in data
    assert seconds_of(data.replace(b"Xing", bytes(4))) == pytest.approx(4, abs=0.2)


@pytest.mark.parametrize(("before", "after"), [(b"", b""), (ID3, b""), (b"", ID3_V1), (ID3 + ID3, ID3_V1)])
@pytest.mark.parametrize("rate", [RATE, 2 * RATE])
def test_joined_mp3s(seconds_of, before, after, rate):
    data = b"".join(before + by_soundfile("MP3", rate=each) + after for each in (RATE, rate))
    assert seconds_of(data) == pytest.approx(3 + 3 * RATE / rate, abs=0.2)


@pytest.mark.parametrize(("format", "subtype"), [("OGG", "VORBIS"), ("OGG", "OPUS"), ("WAV", "FLOAT")])
def test_chained_ogg_and_joined_wav(seconds_of, format, subtype):
    second = by_soundfile(format, np.stack([NOISE] * 2, 1), 48_000, subtype=subtype)
    assert seconds_of(by_soundfile(format) + second) == pytest.approx(4, abs=0.01)


@pytest.mark.parametrize(("riff", "data"), [(None, 0), (0, 0), (36, 0), (1036, 1000)])
def test_a_wav_whose_length_was_never_finished(seconds_of, riff, data):
    wav = bytearray(by_soundfile("WAV"))
    wav[4:8], wav[40:44] = wav[4:8] if riff is None else riff.to_bytes(4, "little"), data.to_bytes(4, "little")
    assert seconds_of(wav) == 3


def test_a_wav_without_samples(seconds_of):
    assert seconds_of(by_soundfile("WAV", [])) == 0


@pytest.mark.parametrize(("before", "after"), [(ID3, b""), (b"", ID3_V1), (ID3, ID3_V1)])
def test_flac_with_tags(seconds_of, before, after):
    assert seconds_of(before + by_soundfile("FLAC") + after) == 3


@pytest.mark.parametrize("format", ["RF64", "NIST"])
def test_cut_rf64_and_sphere_are_refused(seconds_of, format):
    data = by_soundfile(format, np.stack([NOISE] * 2, 1))
    assert seconds_of(data) == 3
    with pytest.raises(HierdecodeError, match="cut short"):
        seconds_of(data[: len(data) // 2])


def test_channels_of_opposite_polarity_are_heard(tmp_path):
    stereo = np.stack([NOISE, -NOISE], 1)
    soundfile.write(tmp_path / "a.wav", stereo, RATE, "FLOAT")
    for audio in (read_audio(tmp_path / "a.wav"), Audio(stereo, RATE), Audio(stereo.T, RATE)):
        np.testing.assert_allclose(audio.samples, NOISE, atol=1e-6)


def test_sound_on_standard_input(program, speech, tmp_path):
    memo = by_ffmpeg(tmp_path / "a.m4a", "aac", speech.samples)  # its index is at its end
    done = subprocess.run([program, "decode", "-"], input=memo, capture_output=True)
    assert done.stdout.endswith(b"along the river\n")
