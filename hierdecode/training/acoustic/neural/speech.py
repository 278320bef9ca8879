"""The training speech: samples on disk, aligned by a Gaussian model and cut at pauses."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from hierdecode.evidence.audio.model import AcousticModel
from hierdecode.evidence.audio.sound import Audio, read_audio
from hierdecode.evidence.audio.spectra import RATE, STEP
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.failures import Report
from hierdecode.training.acoustic.aligning import UNALIGNED, CorpusAligner, Script
from hierdecode.training.acoustic.corpus import Utterance
from hierdecode.training.acoustic.extraction import samples_of
from hierdecode.training.acoustic.spans import SPAN
from hierdecode.training.acoustic.workspace import Arrays, Workspace

_UTTERANCES_PER_SHARD = 100
_SHORTEST_CLIP = 350  # frames on each side of a cut
_LEAST_PAUSE = 12


@dataclass(frozen=True)
class Clip:
    samples: np.ndarray  # int16, of the whole utterance
    spans: np.ndarray  # those of this clip; a pause at which it was cut also belongs to its neighbour


@dataclass(frozen=True)
class Speech:
    clips: list[Clip]
    spans: np.ndarray  # of all utterances
    variants: np.ndarray  # chosen for each of their words

    @classmethod
    def prepare(
        cls,
        utterances: Sequence[Utterance],
        scripts: Sequence[Script],
        model: AcousticModel,
        workspace: Workspace,
        skip: Report,
    ) -> "Speech":
        def shard(first: int) -> Arrays:
            numbers = range(len(utterances))[first:][:_UTTERANCES_PER_SHARD]
            return workspace.mapped_stage(f"speech-{first}", lambda: _shard(numbers, utterances, scripts, model))

        shards = list(workspace.map("Aligning", shard, range(0, len(utterances), _UTTERANCES_PER_SHARD)))
        samples = [each for arrays in shards for each in np.split(arrays["samples"], arrays["ends"][:-1])]
        for utterance, problem in zip(utterances, np.concatenate([a["problems"] for a in shards]), strict=True):
            if problem:
                skip(HierdecodeError(str(problem), utterance.name))
        spans, variants = (np.concatenate([arrays[name] for arrays in shards]) for name in ("spans", "variants"))
        spans = spans.view(SPAN)
        if not len(spans):
            raise HierdecodeError("no recording could be aligned with its transcript; check that they belong together")
        parts = np.split(spans, np.flatnonzero(np.diff(spans["utterance"])) + 1)
        clips = [Clip(samples[own["utterance"][0]], cut) for own in parts for cut in _cut(own, model.silence)]
        return cls(clips, spans, variants)


def _shard(numbers: range, utterances: Sequence[Utterance], scripts: Sequence[Script], model: AcousticModel) -> Arrays:
    read, aligner = lru_cache(maxsize=1)(read_audio), CorpusAligner(model.tying, model.topology, model.mixtures)
    rows = []
    for number in numbers:
        try:
            samples = samples_of(utterances[number], read)
            features = np.concatenate([features for _, features in model.segments([Audio(samples, RATE)])])
            spans, variants = aligner.align(number, features, scripts[number])
            if not len(spans):
                raise HierdecodeError(UNALIGNED)
            samples = np.pad(samples * (32000 / (np.abs(samples).max() or 1)), (0, STEP))
            rows.append((samples.astype(np.int16), spans, variants, ""))
        except HierdecodeError as error:
            rows.append((np.zeros(0, np.int16), np.zeros(0, SPAN), np.zeros(0, np.int32), error.problem))
    all_samples, all_spans, all_variants, problems = zip(*rows, strict=True)
    return {
        "samples": np.concatenate(all_samples),
        "ends": np.cumsum([len(samples) for samples in all_samples]),
        "spans": np.concatenate(all_spans).view(np.uint8),
        "variants": np.concatenate(all_variants, dtype=np.int32),
        "problems": np.array(problems),
    }


def _cut(spans: np.ndarray, silence: int) -> list[np.ndarray]:
    """Short clips put more voices into a batch. Each pause becomes one span."""
    pauses = spans["phone"] == silence
    end = spans["start"][-1] + spans["durations"][-1].sum()
    spans = spans[~(pauses & np.hstack([False, pauses[:-1]]))]
    spans["durations"] = np.diff(spans["start"], append=end)[:, None] * [1, 0, 0]
    clips, first = [], 0
    for at in np.flatnonzero((spans["phone"] == silence) & (spans["durations"][:, 0] >= _LEAST_PAUSE)).tolist():
        sides = (spans["start"][at] - spans["start"][first + 1], end - spans["start"][at] - spans["durations"][at, 0])
        if min(sides) >= _SHORTEST_CLIP:
            clips.append(spans[first : at + 1])
            first = at
    return [*clips, spans[first:]]
