"""Tier 1 on its own: the likeliest phones of a recording, with no dictionary and no language model."""

from collections.abc import Iterable

from hierdecode.evidence.audio.model import AcousticModel
from hierdecode.evidence.audio.sound import Audio
from hierdecode.search.forced import read_units

_BIGRAM_WEIGHT = 5.0
_BEAM = 70.0


def read_phones(model: AcousticModel, blocks: Iterable[Audio]) -> list[str]:
    phones: list[str] = []
    for _, features in model.segments(blocks):
        path = read_units(model.topology, model.costs(features), _BIGRAM_WEIGHT * model.phone_bigram_costs, _BEAM)
        phones += model.phone_set.names(path.units["unit"])
    return phones
