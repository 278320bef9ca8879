"""Tier 1 on its own: the likeliest phones of a recording, with no dictionary and no language model."""

from collections.abc import Iterable, Iterator

from hierdecode.evidence.audio.model import AcousticModel
from hierdecode.evidence.audio.neural.model import NeuralAcousticModel
from hierdecode.evidence.audio.sound import Audio
from hierdecode.search.forced import read_units

_BIGRAM_WEIGHT_AND_BEAM = {AcousticModel: (5.0, 70.0), NeuralAcousticModel: (0.7, 10.0)}


def read_phones(model: AcousticModel | NeuralAcousticModel, blocks: Iterable[Audio]) -> list[str]:
    return [phone for _, _, phone in timed_phones(model, blocks)]


def timed_phones(
    model: AcousticModel | NeuralAcousticModel, blocks: Iterable[Audio]
) -> Iterator[tuple[float, float, str]]:
    """Each with its start and its end, in seconds."""
    weight, beam = _BIGRAM_WEIGHT_AND_BEAM[type(model)]
    for first, features in model.segments(blocks):
        path = read_units(model.topology, model.costs(features), weight * model.phone_bigram_costs, beam)
        starts, ends = (((first + path.units[edge]) * model.seconds_per_step).round(6) for edge in ("start", "end"))
        yield from zip(starts.tolist(), ends.tolist(), model.phone_set.names(path.units["unit"]), strict=True)
