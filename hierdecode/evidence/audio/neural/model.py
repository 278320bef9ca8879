"""The neural acoustic model, and its file."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from hierdecode.evidence.audio.framing import pieces
from hierdecode.evidence.audio.neural.biphones import Biphones
from hierdecode.evidence.audio.neural.network import FRAMES_PER_STEP, AcousticNetwork, NetworkStream, Shape
from hierdecode.evidence.audio.sound import Audio
from hierdecode.evidence.audio.spectra import BANDS, SECONDS_PER_STEP, band_powers
from hierdecode.io import storage
from hierdecode.io.storage import shipped_model
from hierdecode.phones.phone_set import PhoneSet
from hierdecode.search.topology import Topology

FORMAT = storage.StoredFormat("neural acoustic model", 1)
_SEARCH_SETTINGS = ("lm_weight", "word_penalty", "pause_cost", "beam", "word_beam", "max_tokens")
_OFFLINE_FRAMES = 1200  # at once, since larger matrix products are quicker


@dataclass(frozen=True, eq=False)
class NeuralAcousticModel:
    phone_set: PhoneSet
    biphones: Biphones
    network: AcousticNetwork
    phone_bigram_costs: np.ndarray  # [models, models]: a phone after a phone; silence stands for a word's edge
    search_defaults: Mapping[str, Any]

    seconds_per_step = FRAMES_PER_STEP * SECONDS_PER_STEP

    def __post_init__(self) -> None:
        sound = (
            (self.biphones.silence, self.biphones.count) == (len(self.phone_set), self.network.columns)
            and self.phone_bigram_costs.shape == self.biphones.columns.shape[:2]
            and 0 <= self.phone_bigram_costs.min() <= self.phone_bigram_costs.max() < np.inf
            and all(math.isfinite(self.search_defaults[name]) for name in _SEARCH_SETTINGS)
        )
        if not sound:
            raise ValueError("the acoustic model's parts do not fit together")

    @classmethod
    def load(cls, path: str | PathLike[str] | None = None) -> "NeuralAcousticModel":
        """A model written by `hierdecode train acoustic --neural`, or the shipped one."""
        with storage.load(shipped_model("neural") if path is None else Path(path), FORMAT) as stored:
            arrays, metadata = dict(stored.arrays), stored.metadata
            biphones, bigram = Biphones(arrays.pop("biphones").copy()), arrays.pop("phone_bigram_costs").copy()
            network = AcousticNetwork(
                Shape(**metadata["shape"]), {name: a.astype(np.float32) for name, a in arrays.items()}
            )
            return cls(PhoneSet(tuple(metadata["phones"])), biphones, network, bigram, metadata["search_defaults"])

    def save(self, path: str | PathLike[str]) -> None:
        arrays = {name: array.astype(np.float16) for name, array in self.network.weights.items()}
        metadata = {
            "phones": self.phone_set.symbols,
            "shape": asdict(self.network.shape),
            "search_defaults": dict(self.search_defaults),
        }
        tables = {"biphones": self.biphones.columns, "phone_bigram_costs": self.phone_bigram_costs}
        storage.save(Path(path), FORMAT, arrays | tables, metadata)

    @property
    def size(self) -> str:
        weights = sum(array.size for array in self.network.weights.values())
        return f"{self.network.columns:,} states and {weights:,} weights"

    @cached_property
    def topology(self) -> Topology:
        return self.biphones.topology(self.search_defaults["pause_cost"])

    def segments(self, blocks: Iterable[Audio]) -> Iterator[tuple[int, np.ndarray]]:
        """A recording's features in pieces of at most 40 s, cut at pauses, each with the number of its first step."""
        return pieces(self._features(blocks), self.seconds_per_step, self._speech_scores)

    def feature_stream(self) -> NetworkStream:
        """It gives the features that the whole recording would, about half a second late."""
        return NetworkStream(self.network)

    def costs(self, features: np.ndarray) -> np.ndarray:
        return self.network.costs(features)

    def _features(self, blocks: Iterable[Audio]) -> Iterator[np.ndarray]:
        stream, waiting = NetworkStream(self.network), np.zeros((0, BANDS), np.float32)
        for powers in band_powers(blocks):
            if len(waiting) >= _OFFLINE_FRAMES:
                yield stream.feed(waiting)
                waiting = waiting[:0]
            waiting = np.concatenate([waiting, powers])
        yield stream.feed(waiting, last=True)

    def _speech_scores(self, features: np.ndarray) -> np.ndarray:
        costs = self.costs(features)
        return costs[:, -1] - costs[:, :-1].min(axis=1)
