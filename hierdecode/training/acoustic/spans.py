"""Where each phone lies in the recordings, and the features found there."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hierdecode.evidence.audio.adaptation import transformed
from hierdecode.evidence.audio.tying import STATES, WORD_FINAL, WORD_INITIAL, Tying
from hierdecode.language import ragged
from hierdecode.training.acoustic.extraction import TAKES, Recordings

SPAN = np.dtype(
    [
        ("utterance", "<i4"),
        ("start", "<i4"),
        ("durations", "<i2", STATES),
        ("phone", "<u2"),
        ("left", "<u2"),
        ("right", "<u2"),
        ("position", "<u2"),
    ]
)
MAX_SPAN_FRAMES = 60  # longer spans, mostly pauses, are thinned
_MAX_PHONE_FRAMES = 600_000  # bounds memory; beyond it a phone's spans are sampled
_FRAMES_PER_GATHER = 8192


def make_spans(
    utterance: int, phones: np.ndarray, durations: np.ndarray, word_edges: tuple[ArrayLike, ArrayLike], silence: int
) -> np.ndarray:
    """SPAN records for an utterance's phones and pauses, in order, from the frames spent in each state."""
    spans = np.zeros(len(phones), SPAN)
    ends = np.cumsum(durations.sum(axis=1))
    starts = ends - durations.sum(axis=1)
    spans["utterance"], spans["start"], spans["durations"], spans["phone"] = utterance, starts, durations, phones
    spans["left"], spans["right"] = np.hstack([silence, phones[:-1]]), np.hstack([phones[1:], silence])
    spans["position"] = WORD_INITIAL * np.isin(starts, word_edges[0]) + WORD_FINAL * np.isin(ends, word_edges[1])
    return spans


def span_columns(tying: Tying, spans: np.ndarray) -> np.ndarray:
    return tying.columns(spans["phone"], spans["left"], spans["right"], spans["position"])


@dataclass(frozen=True)
class PhoneFrames:
    """All that one phone is trained on: its spans, one after another."""

    spans: np.ndarray
    lengths: np.ndarray
    features: np.ndarray
    states: np.ndarray  # of each frame, as aligned

    def columns(self, tying: Tying) -> np.ndarray:
        """The column of each frame, as aligned."""
        return span_columns(tying, self.spans)[np.repeat(np.arange(len(self.spans)), self.lengths), self.states]


@dataclass(frozen=True)
class Features:
    """Projects frames from disk as they are asked for."""

    recordings: Recordings
    projection: np.ndarray
    takes: int = 1  # of each utterance: 1 leaves the altered copies out
    transforms: np.ndarray | None = None  # one for each take

    def of_take(self, take: int) -> np.ndarray:
        features = self.recordings.take(take) @ self.projection
        return features if self.transforms is None else transformed(features, self.transforms[take])

    def of_phone(self, spans: np.ndarray, phone: int, share: float = 1.0) -> PhoneFrames:
        spans = spans[spans["phone"] == phone]
        takes = (spans["utterance"] * TAKES + np.arange(self.takes)[:, None]).ravel()
        spans = np.tile(spans, self.takes)
        lengths = np.minimum(spans["durations"].sum(axis=1), MAX_SPAN_FRAMES)
        share = min(share, _MAX_PHONE_FRAMES / max(lengths.sum(), 1))
        kept = np.arange(0, len(spans) - 0.5, 1 / share).astype(int)
        spans, takes, lengths = spans[kept], takes[kept], lengths[kept]

        owners = np.repeat(np.arange(len(spans)), lengths)
        bounds = np.cumsum(spans["durations"], axis=1)[owners]
        steps = ragged.spans(np.zeros_like(lengths), lengths) * bounds[:, -1] // lengths[owners]
        rows = (self.recordings.firsts[takes] + spans["start"])[owners] + steps
        states = (steps[:, None] >= bounds).sum(axis=1)
        return PhoneFrames(spans, lengths, self._gather(rows, takes[owners]), states)

    def _gather(self, rows: np.ndarray, takes: np.ndarray) -> np.ndarray:
        features = np.empty((len(rows), self.projection.shape[1]), np.float32)
        for first in range(0, len(rows), _FRAMES_PER_GATHER):
            batch = slice(first, first + _FRAMES_PER_GATHER)
            features[batch] = self.recordings.spliced[rows[batch]] @ self.projection
        if self.transforms is not None:
            firsts = np.flatnonzero(np.diff(takes, prepend=-1))
            for take, frames in zip(takes[firsts], np.split(features, firsts)[1:], strict=True):
                frames[:] = transformed(frames, self.transforms[take])
        return features
