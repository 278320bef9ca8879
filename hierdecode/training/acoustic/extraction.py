"""The cepstra of a corpus, on disk. Each utterance has two takes: as recorded, and altered."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import soxr

from hierdecode.evidence.audio.features import (
    CEPSTRA,
    CONTEXT,
    ChannelPrior,
    Voice,
    cepstra,
    pad_context,
    splice,
    still_frames,
)
from hierdecode.evidence.audio.sound import Audio, read_audio
from hierdecode.evidence.audio.spectra import RATE, band_powers
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.failures import Report
from hierdecode.io.files import write_bytes
from hierdecode.training.acoustic.augmentation import altered
from hierdecode.training.acoustic.corpus import Utterance
from hierdecode.training.acoustic.workspace import Arrays, Workspace

MIN_SECONDS, MAX_SECONDS = 0.1, 120
TAKES = 2
_UTTERANCES_PER_SHARD = 100
_FRAMES_PER_SOUND = 15  # cepstra this far apart are about independent
_TAKE = np.dtype([("length", "<i4"), ("speech", "<i4"), ("mean", "<f4", CEPSTRA), ("spread", "<f4", (CEPSTRA,) * 2)])


@dataclass(frozen=True)
class Recordings:
    """Take `TAKES * u` is utterance u as recorded; the next is its altered copy, of the same length."""

    spliced: np.ndarray  # a view of the file: a row for each frame
    firsts: np.ndarray  # the row at which each take starts
    lengths: np.ndarray  # of each utterance; 0 if it cannot be used
    channel: ChannelPrior

    def take(self, take: int) -> np.ndarray:
        return np.ascontiguousarray(self.spliced[self.firsts[take] :][: self.lengths[take // TAKES]])

    def loudness(self, utterance: int) -> np.ndarray:
        return self.take(utterance * TAKES)[:, CONTEXT * CEPSTRA]


def extract(utterances: Sequence[Utterance], workspace: Workspace, skip: Report) -> Recordings:
    def shard(first: int) -> Arrays:
        return workspace.stage(f"cepstra-{first}", lambda: _shard(utterances[first:][:_UTTERANCES_PER_SHARD], first))

    shards, takes, problems = range(0, len(utterances), _UTTERANCES_PER_SHARD), [], []
    for arrays in workspace.map("Reading audio", shard, shards):
        takes.append(arrays["takes"].view(_TAKE))
        problems += arrays["problems"].tolist()
    for utterance, problem in zip(utterances, problems, strict=True):
        if problem:
            skip(HierdecodeError(problem, utterance.name))
    if all(problems):
        raise HierdecodeError("none of the recordings can be used; see the reasons above")
    table = np.concatenate(takes)
    channel = _channel_prior(table[table["length"] > 0])
    path = workspace.folder / "cepstra.f32"
    if not path.exists():
        with write_bytes(path) as stream:
            for first in shards:
                stream.write(_centred(shard(first), channel).data)
    sizes = _padded_sizes(table)
    spliced = splice(np.asarray(np.memmap(path, np.float32, "r")))
    return Recordings(spliced, np.cumsum(sizes) - sizes, table["length"][::TAKES].astype(np.int64), channel)


def _padded_sizes(takes: np.ndarray) -> np.ndarray:
    return np.where(takes["length"] > 0, takes["length"] + 2 * CONTEXT, 0).astype(np.int64)


def _centred(shard: Arrays, channel: ChannelPrior) -> np.ndarray:
    takes = shard["takes"].view(_TAKE)
    offsets = np.array([channel.offset(Voice(1.0, take["mean"], int(take["speech"]))) for take in takes], np.float32)
    return shard["cepstra"] - np.repeat(offsets, _padded_sizes(takes), axis=0)


def _channel_prior(takes: np.ndarray) -> ChannelPrior:
    least = 0.01 * np.eye(CEPSTRA)
    between = np.cov(takes["mean"].T) + least
    within = takes["spread"].mean(axis=0) * _FRAMES_PER_SOUND + least
    return ChannelPrior(takes["mean"].mean(axis=0), between.astype(np.float32), within.astype(np.float32))


def _shard(utterances: Sequence[Utterance], seed: int) -> Arrays:
    random = np.random.default_rng(seed)
    read = lru_cache(maxsize=1)(read_audio)  # the segments of one recording are neighbours
    takes = np.zeros((len(utterances), TAKES), _TAKE)
    frames, problems = [np.zeros((0, CEPSTRA))], [""] * len(utterances)
    for index, utterance in enumerate(utterances):
        try:
            both = _band_powers(samples_of(utterance, read), random)
        except HierdecodeError as error:
            problems[index] = error.problem
            continue
        moving = ~still_frames(both[0])
        if not moving.any():
            problems[index] = "holds only silence or steady noise; check the recording"
            continue
        for take, powers in enumerate(both):
            voice = Voice.measure(powers[moving])
            normalised = cepstra(powers, voice.level)
            takes[index, take] = (len(powers), voice.frames, voice.mean, np.cov(normalised.T))
            frames.append(pad_context(normalised))
    return {
        "takes": takes.ravel().view(np.uint8),
        "cepstra": np.concatenate(frames, dtype=np.float16),
        "problems": np.array(problems),
    }


def samples_of(utterance: Utterance, read: Callable[[Path], Audio]) -> np.ndarray:
    audio = read(utterance.audio)
    start, end = (round(min(time, audio.seconds) * audio.rate) for time in (utterance.start, utterance.end))
    seconds = (end - start) / audio.rate
    if not MIN_SECONDS <= seconds <= MAX_SECONDS:
        raise HierdecodeError(f"lasts {seconds:.2f} s; give utterances of {MIN_SECONDS} to {MAX_SECONDS} s")
    samples = audio.samples[start:end]
    return samples if audio.rate == RATE else soxr.resample(samples, audio.rate, RATE)


def _band_powers(samples: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    copy, rate, warp = altered(samples, random)
    recorded = np.concatenate([*band_powers([Audio(samples, RATE)])])
    return [recorded, np.concatenate([*band_powers([Audio(copy, rate)], warp)])[: len(recorded)]]
