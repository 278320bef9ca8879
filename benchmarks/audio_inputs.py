"""The speech that the audio benchmarks hear, and the ways in which they alter it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle
from pathlib import Path

import numpy as np
import soxr
from measuring import SHARED
from scipy.signal import oaconvolve

from hierdecode.evidence.audio.sound import Audio, read_audio
from hierdecode.evidence.audio.spectra import RATE
from hierdecode.io.transcripts import read_transcripts
from hierdecode.text.word_errors import wer
from hierdecode.training.acoustic.augmentation import add_noise, coloured_noise, reverberate, telephone

BABBLERS = 6


@dataclass(frozen=True)
class Speech:
    name: str

    @property
    def folder(self) -> Path:
        return SHARED / "speech" / self.name

    @cached_property
    def references(self) -> dict[str, str]:
        return read_transcripts(SHARED / "speech" / f"{self.name}.ref.txt")

    @property
    def tuning(self) -> list[str]:
        return list(self.references)[::3]

    @property
    def unseen(self) -> list[str]:
        """Half of the files on which nothing was tuned."""
        return list(self.references)[1::3]

    def samples(self, id: str) -> np.ndarray:
        return resampled(next(self.folder.glob(f"{id}.*")))

    def errors(self, texts: dict[str, str]) -> str:
        return f"{wer({id: self.references[id] for id in texts}, texts).rate:.1%}"

    def errors_by_part(self, texts: dict[str, str]) -> str:
        rest = {id: text for id, text in texts.items() if id not in self.tuning}
        third = {id: texts[id] for id in self.tuning}
        return f"{self.errors(texts)} ({self.errors(third)} on the tuning third, {self.errors(rest)} on the rest)"


DEV, VOICES = Speech("dev"), Speech("voices")


def resampled(path: Path) -> np.ndarray:
    audio = read_audio(path)
    return soxr.resample(audio.samples, audio.rate, RATE)


def sounds(folder: Path) -> list[np.ndarray]:
    """At most the first minute of each."""
    return [resampled(path)[: 60 * RATE].copy() for path in sorted(folder.iterdir())]


def conditions(recorded: Path | None) -> dict[str, Callable[[np.ndarray], Audio]]:
    """`recorded` has the folders noises, music and rooms."""
    random = np.random.default_rng(0)

    def noisy(noise: Callable[[int], np.ndarray], decibels: float) -> Callable[[np.ndarray], Audio]:
        return lambda x: Audio(add_noise(x, noise(len(x)), decibels), RATE)

    def pink(length: int) -> np.ndarray:
        return coloured_noise(length, 1, random)

    def babble(length: int) -> np.ndarray:
        voices = map(DEV.samples, random.choice(list(DEV.references)[2::3], BABBLERS))
        return np.sum([np.resize(voice / voice.std(), length) for voice in voices], axis=0)

    def each_of(kind: str) -> Iterator[np.ndarray]:
        return cycle(sound[np.argmax(abs(sound) > abs(sound).max() / 3) :] for sound in sounds(recorded / kind))

    changes = {
        "clean": lambda x: Audio(x, RATE),
        "pink noise, 20 dB": noisy(pink, 20),
        "pink noise, 10 dB": noisy(pink, 10),
        "babble, 15 dB": noisy(babble, 15),
        "room, 0.5 s": lambda x: Audio(reverberate(x, 0.5, 3, random), RATE),
        "telephone": lambda x: Audio(telephone(x), RATE // 2),
    }
    if recorded:
        noises, music, rooms = map(each_of, ("noises", "music", "rooms"))
        changes["recorded noises, 10 dB"] = noisy(lambda length: np.resize(next(noises), length), 10)
        changes["recorded music, 15 dB"] = noisy(lambda length: np.resize(next(music), length), 15)
        changes["recorded rooms"] = lambda x: Audio(oaconvolve(x, next(rooms))[: len(x)], RATE)
    return changes
