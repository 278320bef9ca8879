"""Band powers to the network's inputs. Only the last seconds count, so a file and a stream are heard alike."""

import numpy as np

from hierdecode.evidence.audio.spectra import BANDS

CHANNELS = 2  # the spectrum against the recent level, and the recent shape of the spectrum
LOOK_AHEAD = 15  # frames; without it a word's first sound would set its own level
_MEMORY = 200.0  # frames in which a weight falls to 1/e
_LONGEST_BATCH = 2000  # keeps the growing weights far from overflow
_LEVEL_FLOOR, _SHAPE_FLOOR = 1e-5, 1e-4
_NO_POWER = 1e-24
_SPREAD = 3.0
_TILT = np.geomspace(1, 0.02, BANDS, dtype=np.float32)  # undoes most of the pre-emphasis, or an S would set the level


class MeanNormaliser:
    """Averages favour loud frames. Inputs are float32[frames, BANDS, CHANNELS]."""

    def __init__(self) -> None:
        self._sums = np.zeros(2 + BANDS)  # of the weights, the log loudness and the shape
        self._waiting = np.zeros((0, BANDS), np.float32)

    def feed(self, powers: np.ndarray, last: bool = False) -> np.ndarray:
        powers = powers * _TILT
        batches = [self._running_sums(powers[at : at + _LONGEST_BATCH]) for at in range(0, len(powers), _LONGEST_BATCH)]
        sums = np.concatenate([*batches, np.tile(self._sums, (LOOK_AHEAD * last, 1))])
        powers = np.concatenate([self._waiting, powers])
        ready = len(powers) if last else max(len(powers) - LOOK_AHEAD, 0)
        powers, self._waiting, sums = powers[:ready], powers[ready:], sums[len(sums) - ready :]
        means = (sums[:, 1:] / sums[:, :1]).astype(np.float32)
        inputs = np.empty((ready, BANDS, CHANNELS), np.float32)
        inputs[..., 0], inputs[..., 1] = np.log(powers * np.exp(-means[:, :1]) + _LEVEL_FLOOR), means[:, 1:]
        inputs *= 1 / _SPREAD
        inputs += 1
        return inputs

    def _running_sums(self, powers: np.ndarray) -> np.ndarray:
        loudness = powers.mean(axis=1, keepdims=True) + _NO_POWER
        terms = np.hstack([np.ones_like(loudness), np.log(loudness), np.log(powers / loudness + _SHAPE_FLOOR)])
        growth = np.exp(np.arange(1, len(powers) + 1) / _MEMORY)[:, None]
        sums = (self._sums + np.cumsum(terms * (np.sqrt(loudness) * growth), axis=0)) / growth
        self._sums = sums[-1]
        return sums
