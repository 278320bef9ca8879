"""Noises, music and rooms: the user's recordings of them, and made-up ones."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soxr
from scipy import signal

from hierdecode.evidence.audio.files.formats import RECORDING_SUFFIXES
from hierdecode.evidence.audio.sound import read_audio
from hierdecode.evidence.audio.spectra import RATE
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.failures import Report
from hierdecode.training.acoustic.augmentation import coloured_noise, room_response

_MADE_UP = 120
_CLIP = 6 * RATE
_CLIPS_PER_FILE = 12
_LONGEST_ECHO = round(0.8 * RATE)
_DIRECT_SOUND = RATE // 400


@dataclass(frozen=True)
class NoisesAndRooms:
    steady: list[np.ndarray]
    music: list[np.ndarray]
    noises: list[np.ndarray]
    rooms: list[np.ndarray]

    @classmethod
    def gather(cls, noises: Iterable[Path], rooms: Iterable[Path], skip: Report) -> "NoisesAndRooms":
        random = np.random.default_rng(0)
        steady = [_steady_noise(random) for _ in range(_MADE_UP)]
        music = [_music(random) for _ in range(_MADE_UP)]
        clips = [clip for sound in _sounds(noises, skip) for clip in _clips(sound)]
        responses = [sound[np.abs(sound).argmax() :][:_LONGEST_ECHO].copy() for sound in _sounds(rooms, skip)]
        return cls(steady, music, clips or steady, responses)

    def sound(self, length: int, random: np.random.Generator) -> np.ndarray:
        """Anything but speech, at a standard deviation of about 1."""
        bank = (self.steady, self.music, self.noises)[random.choice(3, p=(0.35, 0.15, 0.5))]
        clip = bank[random.integers(len(bank))]
        return np.resize(np.roll(clip, random.integers(len(clip))), length)

    def reverberate(self, samples: np.ndarray, random: np.random.Generator) -> np.ndarray:
        if self.rooms and random.random() < 0.5:
            response = self.rooms[random.integers(len(self.rooms))].copy()
            direct, echoes = response[:_DIRECT_SOUND], response[_DIRECT_SOUND:]
            echoes *= np.linalg.norm(direct) / (np.linalg.norm(echoes) or 1) * 10 ** (-random.uniform(-6, 10) / 20)
        else:
            response = room_response(random.uniform(0.15, 0.8), random.uniform(-5, 10), random)
        return signal.oaconvolve(samples, response)[: len(samples)]


def _sounds(folders: Iterable[Path], skip: Report) -> Iterable[np.ndarray]:
    for folder in folders:
        paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in RECORDING_SUFFIXES)
        if not paths:
            raise HierdecodeError("holds no recordings; name a folder of sound files", folder)
        for path in paths:
            try:
                audio = read_audio(path)
                if not audio.samples.any():
                    raise HierdecodeError("holds only silence; check the recording", path)
                yield soxr.resample(audio.samples, audio.rate, RATE)
            except HierdecodeError as error:
                skip(error)


def _clips(sound: np.ndarray) -> list[np.ndarray]:
    starts = np.linspace(0, max(len(sound) - _CLIP, 0), np.clip(len(sound) // _CLIP, 1, _CLIPS_PER_FILE)).astype(int)
    return [clip / clip.std() for start in starts if (clip := sound[start : start + _CLIP]).std() > 0]


def _steady_noise(random: np.random.Generator) -> np.ndarray:
    noise, seconds = coloured_noise(_CLIP, random.uniform(-0.3, 2.3), random), np.arange(_CLIP) / RATE
    noise /= noise.std()
    if random.random() < 0.25:  # a hum or a whine
        hertz = random.choice([50, 60, random.uniform(80, 1500)])
        noise += sum(random.exponential(1 / k) * np.sin(2 * np.pi * hertz * k * seconds) for k in range(1, 6))
    if random.random() < 0.25:
        noise *= 1 + random.uniform(0.2, 0.9) * np.sin(2 * np.pi * random.uniform(0.2, 8) * seconds)
    return noise / noise.std()


def _music(random: np.random.Generator) -> np.ndarray:
    """A few voices of random timbre that play random notes, sometimes over drums."""
    music, beat = np.zeros(_CLIP, np.float32), round(random.uniform(0.12, 0.5) * RATE)
    for _ in range(random.integers(1, 5)):
        harmonics = np.arange(1, random.choice([2, 5, 12, 30]))
        strengths = random.lognormal(0, random.uniform(0, 1), len(harmonics)) * harmonics ** -random.uniform(0.5, 2)
        wave = strengths @ np.sin(np.outer(harmonics, np.linspace(0, 2 * np.pi, 1024, endpoint=False)))
        lowest, fade = 55 * 2 ** random.uniform(0, 4), random.choice([0, 1, 3, 10])
        attack, vibrato, tremolo = random.uniform(0.003, 0.1), *(random.random(2) * (random.random(2) < 0.3))
        start = 0
        while start < _CLIP:
            length = min(beat * random.choice([1, 1, 2, 4]), _CLIP - start)
            seconds = np.arange(length) / RATE
            wobble = np.sin(2 * np.pi * random.uniform(4, 7) * seconds)
            cycles = np.cumsum(lowest * 2 ** (random.integers(15) / 12) * (1 + 0.02 * vibrato * wobble)) / RATE
            envelope = np.minimum(np.minimum(seconds, seconds[::-1]) / attack, 1) * np.exp(-fade * seconds)
            note = wave[(cycles % 1 * len(wave)).astype(int)] * envelope * (1 + 0.6 * tremolo * wobble)
            music[start : start + length] += note * (start == 0 or random.random() < 0.85)
            start += length
    if random.random() < 0.4:
        hits = np.exp(-(np.arange(_CLIP) % (2 * beat)) / (random.uniform(0.01, 0.08) * RATE))
        drums = coloured_noise(_CLIP, random.uniform(0, 2), random) * hits
        music += drums * (music.std() / drums.std() * random.uniform(0.2, 1))
    return music / music.std()
