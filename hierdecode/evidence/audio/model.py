"""The acoustic model: three-state hidden Markov models of phones in context, with all that decoding needs."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from hierdecode.evidence.audio import framing
from hierdecode.evidence.audio.adaptation import MIN_FRAMES, TransformBasis, transformed
from hierdecode.evidence.audio.features import ChannelPrior, FrontEnd
from hierdecode.evidence.audio.gaussians import GaussianMixtures
from hierdecode.evidence.audio.sound import Audio
from hierdecode.evidence.audio.spectra import SECONDS_PER_STEP
from hierdecode.evidence.audio.tying import STATES, WORD_FINAL, WORD_INITIAL, Tying
from hierdecode.io import storage
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.storage import shipped_model
from hierdecode.phones.phone_set import CMUDICT, PhoneSet
from hierdecode.search.topology import Topology

if TYPE_CHECKING:
    from hmmlearn.hmm import GMMHMM

FORMAT = storage.StoredFormat("acoustic model", 2)
SILENCE_NAME = "SIL"
_SEARCH_SETTINGS = ("lm_weight", "word_penalty", "beam", "word_beam", "max_tokens")


@dataclass(frozen=True, eq=False)
class AcousticModel:
    """A column is a tied state. `mixtures` score features as they are, `adapted_mixtures` after a transform.

    The models are the phones, and after them silence.
    """

    phone_set: PhoneSet
    front_end: FrontEnd
    tying: Tying
    stays: np.ndarray  # [models, STATES]: the chance of each state's self-loop
    topology: Topology
    mixtures: GaussianMixtures
    adapted_mixtures: GaussianMixtures
    basis: TransformBasis
    phone_bigram_costs: np.ndarray  # [models, models]: a phone after a phone; silence stands for a word's edge
    search_defaults: Mapping[str, Any]

    seconds_per_step = SECONDS_PER_STEP

    def __post_init__(self) -> None:
        shape, models = (len(self.tying.column_roots), len(self.front_end.pause)), self.tying.models
        sound = (
            all((len(each.sizes), each.means.shape[1]) == shape for each in (self.mixtures, self.adapted_mixtures))
            and (self.topology.columns, self.basis.directions.shape[1]) == shape
            and self.topology.units == len(self.phone_set) == models - 1
            and (self.stays.shape, self.phone_bigram_costs.shape) == ((models, STATES), (models, models))
            and 0 < self.stays.min() <= self.stays.max() < 1
            and 0 <= self.phone_bigram_costs.min() <= self.phone_bigram_costs.max() < np.inf
            and all(math.isfinite(self.search_defaults[name]) for name in _SEARCH_SETTINGS)
        )
        if not sound:
            raise ValueError("the acoustic model's parts do not fit together")

    @classmethod
    def load(cls, path: str | PathLike[str] | None = None) -> "AcousticModel":
        """A model written by `hierdecode train acoustic`, or the shipped one."""
        with storage.load(shipped_model("acoustic") if path is None else Path(path), FORMAT) as stored:
            arrays, metadata = stored.arrays, stored.metadata
            if stored.version == 1:  # it had CMUdict's phones, and the trees' questions as 64-bit masks
                metadata = {**metadata, "phones": CMUDICT.symbols}
                arrays = {**arrays, "tying_members": arrays["tying_members"].view(np.uint8).reshape(-1, 8)}
            return cls(
                PhoneSet(tuple(metadata["phones"])),
                FrontEnd(from_arrays(ChannelPrior, arrays, "channel"), arrays["projection"], arrays["pause"]),
                from_arrays(Tying, arrays, "tying"),
                arrays["stays"],
                Topology.from_arrays(arrays),
                from_arrays(GaussianMixtures, arrays, "mixtures"),
                from_arrays(GaussianMixtures, arrays, "adapted"),
                from_arrays(TransformBasis, arrays, "basis"),
                arrays["phone_bigram_costs"],
                metadata["search_defaults"],
            )

    def save(self, path: str | PathLike[str]) -> None:
        arrays = {
            **to_arrays(self.front_end.channel, "channel"),
            "projection": self.front_end.projection,
            "pause": self.front_end.pause,
            **to_arrays(self.tying, "tying"),
            "stays": self.stays,
            **self.topology.to_arrays(),
            **to_arrays(self.mixtures, "mixtures"),
            **to_arrays(self.adapted_mixtures, "adapted"),
            **to_arrays(self.basis, "basis"),
            "phone_bigram_costs": self.phone_bigram_costs,
        }
        metadata = {"phones": self.phone_set.symbols, "search_defaults": dict(self.search_defaults)}
        storage.save(Path(path), FORMAT, arrays, metadata)

    @property
    def silence(self) -> int:
        return len(self.phone_set)

    @property
    def size(self) -> str:
        return f"{len(self.mixtures.sizes):,} states and {len(self.mixtures.weights):,} Gaussians"

    def model_id(self, name: str) -> int:
        """The number of a phone, or of silence."""
        ids = {**self.phone_set.ids, SILENCE_NAME: self.silence}
        if (found := ids.get(name, ids.get(name.upper()))) is None:
            raise HierdecodeError(f"no phone '{name}'; name one of {' '.join(ids)}")
        return found

    @cached_property
    def column_phones(self) -> np.ndarray:
        """The phone of each column, or `silence`."""
        return self.tying.column_roots // STATES

    @cached_property
    def column_positions(self) -> np.ndarray:
        """Which of its phone's three states each column is."""
        return self.tying.column_roots % STATES

    def segments(self, blocks: Iterable[Audio]) -> Iterator[tuple[int, np.ndarray]]:
        """A recording's features in pieces of at most 40 s, cut at pauses, each with the number of its first step."""
        return framing.segments(self.front_end, blocks)

    def feature_stream(self) -> framing.CepstrumStream:
        return framing.CepstrumStream(self.front_end)

    def costs(self, features: np.ndarray, transform: np.ndarray | None = None) -> np.ndarray:
        """float32[frames, columns]: negative log densities of the features."""
        if transform is None:
            return self.mixtures.costs(features)
        costs = self.adapted_mixtures.costs(transformed(features, transform))
        costs -= np.linalg.slogdet(transform[:, :-1])[1]
        return costs

    def adapt(self, features: np.ndarray, columns: np.ndarray) -> np.ndarray | None:
        """A transform for `costs`, from a first pass's column for each frame. None with too little speech."""
        speech = self.column_phones[columns] != self.silence
        if np.count_nonzero(speech) < MIN_FRAMES:
            return None
        return self.basis.estimate(self.adapted_mixtures, features[speech], columns[speech])

    def phone_columns(
        self, phone: str, left: str = "SIL", right: str = "SIL", initial: bool = False, final: bool = False
    ) -> np.ndarray:
        """The columns of a phone's three states between two neighbours, at the start or end of a word or not."""
        position = WORD_INITIAL * initial + WORD_FINAL * final
        return self.tying.columns(self.model_id(phone), self.model_id(left), self.model_id(right), position)

    def phone_hmm(
        self, phone: str, left: str = "SIL", right: str = "SIL", initial: bool = False, final: bool = False
    ) -> "GMMHMM":
        """That phone as an hmmlearn model, whose states' log densities are minus `costs` in `phone_columns`."""
        from hierdecode.evidence.audio.phone_hmm import as_hmmlearn  # hmmlearn takes seconds to import

        states = self.mixtures.select(self.phone_columns(phone, left, right, initial, final))
        return as_hmmlearn(states, self.stays[self.model_id(phone)])


def to_arrays(record: Any, prefix: str) -> dict[str, np.ndarray]:
    """The fields of a dataclass of arrays, for `storage.save`."""
    return {f"{prefix}_{field.name}": getattr(record, field.name) for field in fields(record)}


def from_arrays(kind: Any, arrays: Mapping[str, np.ndarray], prefix: str) -> Any:
    return kind(*(arrays[f"{prefix}_{field.name}"] for field in fields(kind)))
