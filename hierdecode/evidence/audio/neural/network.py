"""The network, run on NumPy: online mean normalisation, two convolutions, then blocks that filter in time and mix."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import as_strided

from hierdecode.evidence.audio.spectra import BANDS

CHANNELS = 2  # the spectrum against the recent level, and the recent shape of the spectrum
LOOK_AHEAD = 15  # frames; without it a word's first sound would set its own level
_MEMORY = 200.0  # frames in which a weight falls to 1/e
_LONGEST_BATCH = 2000  # keeps the growing weights far from overflow
_LEVEL_FLOOR, _SHAPE_FLOOR = 1e-5, 1e-4
_NO_POWER = 1e-24
_SPREAD = 3.0
_TILT = np.geomspace(1, 0.02, BANDS, dtype=np.float32)  # undoes most of the pre-emphasis, or an S would set the level

FRAMES_PER_STEP = 3
FIRST_KERNEL, SECOND_KERNEL = (5, 5), (3, 3)  # in time and in frequency
FIRST_MAPS, SECOND_MAPS = 32, 48
TAPS = 7
EPSILON = 1e-5


class MeanNormaliser:
    """Only the last seconds count, and loud frames most, so a file and a stream get the same inputs.

    Inputs are float32[frames, BANDS, CHANNELS]."""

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


@dataclass(frozen=True)
class Shape:
    width: int = 256
    hidden: int = 384
    steps_ahead: tuple[int, ...] = (2, 2, 2, 1, 1, 1, 1, 1, 1, 0)  # of each block's TAPS

    def weights(self, columns: int) -> dict[str, tuple[int, ...]]:
        """The shape of each array. A layer's matrix has a row for each input, and its bias is `name_bias`."""
        layers = {
            "first": (FIRST_KERNEL[0] * FIRST_KERNEL[1] * CHANNELS, FIRST_MAPS),
            "second": (SECOND_KERNEL[0] * SECOND_KERNEL[1] * FIRST_MAPS, SECOND_MAPS),
            "merge": (BANDS // 2 * SECOND_MAPS, self.width),
            "output": (self.width, columns),
        }
        for block in range(len(self.steps_ahead)):
            layers[f"filter{block}"] = (TAPS, self.width)
            layers[f"gate{block}"] = layers[f"value{block}"] = (self.width, self.hidden)
            layers[f"back{block}"] = (self.hidden, self.width)
        return layers | {f"{name}_bias": shape[1:] for name, shape in layers.items()}


@dataclass(frozen=True, eq=False)
class AcousticNetwork:
    shape: Shape
    weights: Mapping[str, np.ndarray]  # float32

    def __post_init__(self) -> None:
        sound = (
            {name: array.shape for name, array in self.weights.items()} == self.shape.weights(self.columns)
            and all(ahead in range(TAPS) for ahead in self.shape.steps_ahead)
            and all(-1e3 < array.min() <= array.max() < 1e3 for array in self.weights.values())
        )
        if not sound:
            raise ValueError("the network's arrays do not fit together")

    @property
    def columns(self) -> int:
        return len(self.weights["output_bias"])

    def layer(self, name: str, rows: np.ndarray) -> np.ndarray:
        outputs = rows @ self.weights[name]
        outputs += self.weights[f"{name}_bias"]
        return outputs

    def costs(self, features: np.ndarray) -> np.ndarray:
        """float32[steps, columns]: negative log likelihoods, but for a constant at each step."""
        scores = self.layer("output", features)
        return np.subtract(scores.max(axis=1, keepdims=True), scores, out=scores)


class NetworkStream:
    """Band powers in, features out: the last hidden layer, float32[steps, width]. No step is computed twice."""

    batch_seconds = 0.12  # of live audio

    def __init__(self, network: AcousticNetwork):
        self._network, self._normaliser = network, MeanNormaliser()
        self._frames = _Windows(FIRST_KERNEL[0], 1, FIRST_KERNEL[0] - 2, FRAMES_PER_STEP)
        self._maps = _Windows(SECOND_KERNEL[0], 1, 1)
        self._blocks = [_Windows(TAPS, TAPS - 1 - ahead, ahead) for ahead in network.shape.steps_ahead]

    def feed(self, powers: np.ndarray, last: bool = False) -> np.ndarray:
        network = self._network
        frames = self._frames.feed(_widened(self._normaliser.feed(powers, last), FIRST_KERNEL[1] // 2), last)
        maps = self._convolved("first", frames, FIRST_KERNEL[1], 1)
        maps = self._convolved("second", self._maps.feed(_widened(maps, 1), last), SECOND_KERNEL[1], 2)
        rows = network.layer("merge", maps.reshape(len(maps), BANDS // 2 * SECOND_MAPS))
        for block, waiting in enumerate(self._blocks):
            windows = waiting.feed(rows, last)
            filtered = np.einsum("tkc,kc->tc", windows, network.weights[f"filter{block}"])
            filtered = _normalised(filtered + network.weights[f"filter{block}_bias"])
            hidden = _rectified(network.layer(f"gate{block}", filtered))
            hidden *= network.layer(f"value{block}", filtered)
            rows = network.layer(f"back{block}", hidden)
            rows += windows[:, waiting.before]
        return _normalised(rows)

    def _convolved(self, name: str, windows: np.ndarray, height: int, stride: int) -> np.ndarray:
        """From [steps, taps, bands, maps] to [steps, bands, maps]."""
        (steps, taps, _, maps), (by_step, by_tap, by_band, by_map) = windows.shape, windows.strides
        bands = BANDS // stride
        patches = as_strided(windows, (steps, bands, taps, height * maps), (by_step, by_band * stride, by_tap, by_map))
        outputs = _rectified(self._network.layer(name, patches.reshape(steps * bands, taps * height * maps)))
        return outputs.reshape(steps, bands, outputs.shape[1])


class _Windows:
    """Overlapping views of rows that arrive in parts, with zeros before the first row and after the last."""

    def __init__(self, size: int, before: int, after: int, hop: int = 1):
        self._size, self.before, self._after, self._hop = size, before, after, hop
        self._kept: np.ndarray | None = None

    def feed(self, rows: np.ndarray, last: bool) -> np.ndarray:
        def zeros(count: int) -> np.ndarray:
            return np.zeros((count, *rows.shape[1:]), np.float32)

        kept = zeros(self.before) if self._kept is None else self._kept
        rows = np.concatenate([kept, rows, zeros(self._after * last)])
        count = max((len(rows) - self._size) // self._hop + 1, 0)
        self._kept = rows[count * self._hop :]
        return as_strided(rows, (count, self._size, *rows.shape[1:]), (rows.strides[0] * self._hop, *rows.strides))


def _widened(maps: np.ndarray, bands: int) -> np.ndarray:
    wide = np.zeros((len(maps), BANDS + 2 * bands, maps.shape[2]), np.float32)
    wide[:, bands:-bands] = maps
    return wide


def _rectified(rows: np.ndarray) -> np.ndarray:
    return np.maximum(rows, np.zeros(rows.shape[1], np.float32), out=rows)  # a scalar zero is not vectorised


def _normalised(rows: np.ndarray) -> np.ndarray:
    rows -= rows.mean(axis=1, keepdims=True)
    rows /= np.sqrt(np.einsum("tc,tc->t", rows, rows) / rows.shape[1] + EPSILON)[:, None]
    return rows
