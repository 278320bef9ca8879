"""Band powers to features: cepstra freed of level and channel, spliced, then projected."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hierdecode.evidence.audio.spectra import BANDS

CEPSTRA = 13
CONTEXT = 4  # frames spliced on each side
SPLICED = CEPSTRA * (2 * CONTEXT + 1)
STILL_BEFORE, STILL_AFTER = 100, 25  # frames around a still frame in which the level does not move
_STILL_DECIBELS = 4.0
_SMOOTHED_FRAMES = 5
_LOUD_PERCENTILE = 90
_SPEECH_RANGE = 10**-2.5  # speech is what lies within 25 dB of the loud frames
_FLOOR = 10**-4.5  # under the loud frames; hides the difference between faint noise and none
_NO_POWER = 1e-30


@dataclass(frozen=True)
class Voice:
    """What a stretch of speech shows of its level and channel."""

    level: float
    mean: np.ndarray
    frames: int

    @classmethod
    def measure(cls, powers: np.ndarray) -> "Voice":
        if len(powers) == 0:
            return cls(1.0, np.zeros(CEPSTRA, np.float32), 0)
        loudness = powers.mean(axis=1) + _NO_POWER
        audible = loudness[loudness >= loudness.max() * _FLOOR]
        level = float(np.percentile(audible, _LOUD_PERCENTILE))
        speech = powers[loudness >= level * _SPEECH_RANGE]
        return cls(level, cepstra(speech, level).mean(axis=0), len(speech))


@cache
def _cosines() -> np.ndarray:
    angles = np.outer(np.arange(BANDS) + 0.5, np.arange(CEPSTRA)) * np.pi / BANDS
    return (np.cos(angles) * np.sqrt(2 / BANDS)).astype(np.float32)


def cepstra(powers: np.ndarray, level: float) -> np.ndarray:
    return (np.log(powers + level * _FLOOR) - np.float32(np.log(level))) @ _cosines()


def still_frames(powers: np.ndarray) -> np.ndarray:
    """Which frames lie in silence or steady noise. Normalising would make these as loud as speech."""
    floors = powers.max(axis=1, keepdims=True) * _FLOOR + _NO_POWER
    decibels = np.pad(10 * np.log10(powers + floors).mean(axis=1), _SMOOTHED_FRAMES // 2, "reflect")
    smoothed = sliding_window_view(decibels, _SMOOTHED_FRAMES).mean(axis=1)
    around = sliding_window_view(np.pad(smoothed, (STILL_BEFORE, STILL_AFTER), "edge"), STILL_BEFORE + STILL_AFTER + 1)
    return np.ptp(around, axis=1) < _STILL_DECIBELS


def pad_context(frames: np.ndarray) -> np.ndarray:
    return np.pad(frames, ((CONTEXT, CONTEXT), (0, 0)), "edge")


def splice(padded: np.ndarray) -> np.ndarray:
    """A view in which each row holds a frame and its neighbours."""
    return sliding_window_view(padded.reshape(-1), SPLICED)[::CEPSTRA]


@dataclass(frozen=True, eq=False)
class ChannelPrior:
    """How recordings differ in their mean cepstrum. The plain mean of one word would take the word away with it."""

    centre: np.ndarray
    between: np.ndarray  # covariance of recordings' means
    within: np.ndarray  # covariance of a mean about its recording's, times its frames

    def offset(self, voice: Voice) -> np.ndarray:
        spread = self.between * voice.frames
        return self.centre + spread @ np.linalg.solve(spread + self.within, voice.mean - self.centre)


@dataclass(frozen=True, eq=False)
class FrontEnd:
    channel: ChannelPrior
    projection: np.ndarray  # [SPLICED, dimensions]
    pause: np.ndarray  # the features that stand in for a still frame

    def __post_init__(self) -> None:
        channel, square = self.channel, (CEPSTRA, CEPSTRA)
        arrays = (channel.centre, channel.between, channel.within, self.projection, self.pause)
        sound = (
            [array.shape for array in arrays[:4]] == [(CEPSTRA,), square, square, (SPLICED, *self.pause.shape)]
            and all(array.dtype == np.float32 and (np.abs(array) < 1e6).all() for array in arrays)
            and all(np.linalg.eigvalsh(spread + spread.T).min() > 0 for spread in (channel.between, channel.within))
        )
        if not sound:
            raise ValueError("the front end's arrays do not fit together")

    def features(self, powers: np.ndarray, voice: Voice, still: np.ndarray) -> np.ndarray:
        centred = cepstra(powers, voice.level) - self.channel.offset(voice)
        features = np.ascontiguousarray(splice(pad_context(centred))) @ self.projection
        features[still] = self.pause
        return features
