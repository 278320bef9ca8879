"""Batches for training: recordings augmented anew each time from speech, noises, rooms and a channel."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hierdecode.evidence.audio.neural.network import CHANNELS, FRAMES_PER_STEP, TAPS, MeanNormaliser
from hierdecode.evidence.audio.spectra import BANDS, BIN_HERTZ, OVERHANG, RATE, STEP, WINDOW, frame_powers, mel_filters
from hierdecode.evidence.audio.tying import WORD_INITIAL
from hierdecode.training.acoustic.augmentation import add_noise, mu_law
from hierdecode.training.acoustic.neural.noises_and_rooms import NoisesAndRooms
from hierdecode.training.acoustic.neural.speech import Clip

BATCH_STEPS = 1500
PHONE = np.dtype([("phone", "i4"), ("initial", "i4"), ("start", "f4")])
_GAP = TAPS - 2  # steps between recordings: no layer sees across it
_CHANCES = {
    "few words": 0.4,
    "tight cut": 0.5,
    "another part": 0.15,
    "no speech": 0.1,
    "room": 0.3,
    "noise": 0.45,
    "babble": 0.07,
    "distortion": 0.08,
    "colouring": 0.6,
    "narrow band": 0.13,
    "narrow command": 0.25,
    "lost treble": 0.12,
    "masks": 0.3,
}


@dataclass(frozen=True)
class Batch:
    """Recordings end to end."""

    inputs: np.ndarray  # [frames, BANDS, CHANNELS]
    mask: np.ndarray  # [steps]: 0 in the gaps
    phones: np.ndarray  # PHONE, with starts in steps; the gaps are silence


@dataclass(frozen=True)
class Batches:
    clips: Sequence[Clip]
    noises_and_rooms: NoisesAndRooms
    silence: int

    def batch(self, number: int) -> Batch:
        """It depends on its number alone, so that a stopped training goes on as it would have."""
        random = np.random.default_rng([1, number])
        clips = self._clips_from(round(number * self._clips_per_batch))
        inputs = np.zeros((BATCH_STEPS * FRAMES_PER_STEP, BANDS, CHANNELS), np.float32)
        mask, phones, step = np.zeros(BATCH_STEPS, np.float32), [], 0
        while step < BATCH_STEPS:
            own, spoken = self._recording(clips, random)
            own = own[: len(inputs) - step * FRAMES_PER_STEP]
            end = step + -(-len(own) // FRAMES_PER_STEP)
            inputs[step * FRAMES_PER_STEP :][: len(own)], mask[step:end] = own, 1
            spoken["start"] += step
            phones += [spoken[spoken["start"] < end], self._pause(end)]
            step = end + _GAP
        spoken = np.concatenate(phones)
        pauses = spoken["phone"] == self.silence
        return Batch(inputs, mask, spoken[~(pauses & np.hstack([False, pauses[:-1]]))])

    @cached_property
    def _clips_per_batch(self) -> float:
        frames = [clip.spans["start"][-1] - clip.spans["start"][1] + 60 for clip in self.clips]
        return BATCH_STEPS * FRAMES_PER_STEP / float(np.mean(frames))

    def _clips_from(self, position: int) -> Iterator[Clip]:
        first_epoch, position = divmod(position, len(self.clips))
        for epoch in count(first_epoch):
            yield from (self.clips[at] for at in np.random.default_rng(epoch).permutation(len(self.clips))[position:])
            position = 0

    def _pause(self, start: float) -> np.ndarray:
        return np.array([(self.silence, 1, start)], PHONE)

    def _recording(self, clips: Iterator[Clip], random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        parts: list[np.ndarray] = []
        phones, speaks, is_command = [], False, _happens("few words", random)
        while not parts or _happens("another part", random) or (not speaks and random.random() < 0.6):
            if _happens("no speech", random):
                samples, own = self.noises_and_rooms.sound(round(random.uniform(0.5, 4) * RATE), random), self._pause(0)
            else:
                (samples, own), speaks = self._speech(next(clips), is_command, random), True
            own["start"] += sum(map(len, parts))
            parts.append(samples * np.float32(10 ** (random.normal(0, 4.5) / 20) / (samples.std() or 1)))
            phones.append(own)
        samples, spoken = self._placed(np.concatenate(parts), speaks, random), np.concatenate(phones)
        pace = random.uniform(-0.4, 0.1) if is_command else random.uniform(-0.13, 0.2)  # lone words are said slowly
        hop = round(STEP * np.exp(pace))  # a longer hop is quicker speech at the same pitch
        is_narrow = _happens("narrow command" if is_command else "narrow band", random)
        windows = sliding_window_view(np.pad(samples, OVERHANG, "reflect"), WINDOW)[::hop]
        inputs = MeanNormaliser().feed(frame_powers(windows, _channel(is_narrow, random)), last=True)
        if _happens("masks", random):
            _mask(inputs, random)
        spoken["start"] /= hop * FRAMES_PER_STEP
        return inputs, spoken

    def _speech(self, clip: Clip, few: bool, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Some or all of its words, with more or less of the pauses around them. Starts are in samples."""
        spans, pauses = clip.spans, clip.spans["phone"] == self.silence
        initial = pauses | (spans["position"] & WORD_INITIAL > 0)
        if few:  # often the last, which sound most like words on their own
            words, count = np.hstack([np.flatnonzero(initial & ~pauses), len(spans)]), random.choice([1, 1, 2, 3])
            first = max(len(words) - 1 - count, 0) if random.random() < 0.5 else random.integers(len(words) - 1)
            kept = slice(words[first], words[min(first + count, len(words) - 1)])
            kept = slice(kept.start - (kept.start > 0 and pauses[kept.start - 1]), kept.stop)
            spans, pauses, initial = spans[kept], pauses[kept], initial[kept]
        if is_tight := few and _happens("tight cut", random):
            kept = slice(int(pauses[0]), len(spans) - pauses[-1])
            spans, pauses, initial = spans[kept], pauses[kept], initial[kept]
        edges = np.hstack([spans["start"], spans["start"][-1] + spans["durations"][-1].sum()])
        lead, tail = np.round(random.exponential((10, 10) if few else (35, 25))).astype(int)
        if pauses[0]:
            edges[0] = max(edges[0], edges[1] - 3 - lead)
        if pauses[-1]:
            edges[-1] = min(edges[-1], edges[-2] + 3 + tail)
        if is_tight and len(spans) > 1:
            _cut_weak_edges(edges, clip.samples, random)
        phones = np.zeros(len(spans), PHONE)
        phones["phone"], phones["initial"], phones["start"] = spans["phone"], initial, (edges[:-1] - edges[0]) * STEP
        samples = clip.samples[edges[0] * STEP : edges[-1] * STEP].astype(np.float32)
        if random.random() < 0.08:  # as editors and noise gates leave it
            lead, tail = random.integers(3 * STEP, RATE // 2, 2)
            phones["start"] += lead
            phones = np.concatenate([self._pause(0), phones, self._pause(lead + len(samples))])
            samples = np.pad(samples, (lead, tail))
        return samples, phones

    def _placed(self, samples: np.ndarray, speaks: bool, random: np.random.Generator) -> np.ndarray:
        if _happens("room", random):
            samples = self.noises_and_rooms.reverberate(samples, random)
        if _happens("noise", random) and (noise := self.noises_and_rooms.sound(len(samples), random)).any():
            samples = add_noise(samples, noise, random.triangular(2, 10, 32))
        if speaks and _happens("babble", random):
            talkers = (self.clips[at].samples for at in random.integers(len(self.clips), size=random.integers(3, 8)))
            babble = sum(np.resize(np.roll(each, random.integers(len(each))), len(samples)) / 1e4 for each in talkers)
            samples = add_noise(samples, np.asarray(babble, np.float32) + samples / 1e4, random.uniform(9, 22))
        if _happens("distortion", random):
            peak = np.abs(samples).max() or 1
            clipped = np.tanh(samples * np.float32(random.uniform(1, 8) / peak))
            samples = clipped if random.random() < 0.5 else mu_law(samples / peak, int(random.integers(10, 128)))
        return samples.astype(np.float32)


def _happens(what: str, random: np.random.Generator) -> bool:
    return random.random() < _CHANCES[what]


def _cut_weak_edges(edges: np.ndarray, samples: np.ndarray, random: np.random.Generator) -> None:
    """As a voice detector does: most of a quiet first or last consonant is lost."""
    frames = samples[edges[0] * STEP : edges[-1] * STEP].astype(np.float32).reshape(-1, STEP // 4, 4)
    powers = np.square(frames.sum(axis=2)).sum(axis=1)  # of the low frequencies
    loud = edges[0] + np.flatnonzero(powers >= powers.max() * 10 ** -random.uniform(1.2, 3))
    edges[0], edges[-1] = min(loud[0], edges[1] - 1), max(loud[-1] + 1, edges[-2] + 2)


def _channel(is_narrow: bool, random: np.random.Generator) -> np.ndarray:
    """Mel filters that hear another throat, through another microphone and line."""
    gains, hertz = np.ones(len(BIN_HERTZ)), BIN_HERTZ + 1
    if _happens("colouring", random):
        decibels = np.interp(np.log1p(hertz / 700), np.linspace(0, 2.52, 8), random.normal(0, 4, 8))
        gains *= 10 ** (decibels / 10) / (1 + (random.uniform(20, 250) / hertz) ** 4)
    if is_narrow:
        gains /= 1 + (hertz / random.uniform(3300, 3950)) ** random.uniform(20, 100)
        gains /= 1 + (random.choice([20, random.uniform(150, 400)]) / hertz) ** 8
    elif _happens("lost treble", random):
        gains /= 1 + (hertz / random.uniform(2500, 7500)) ** random.uniform(4, 40)
    return (mel_filters(np.exp(random.triangular(-0.17, 0, 0.17))) * gains[:, None]).astype(np.float32)


def _mask(inputs: np.ndarray, random: np.random.Generator) -> None:
    for low in random.integers(BANDS, size=2):
        bands = inputs[:, low : low + random.integers(1, 5), 0]
        bands[:] = bands.mean()
    for first in random.integers(len(inputs), size=len(inputs) // 150):
        inputs[first : first + random.integers(2, 10), :, 0] = 0
