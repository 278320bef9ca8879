"""CTC posteriors as costs for the search, and the defaults for each kind of label."""

import math
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from hierdecode.evidence.ctc._frames import choose_steps
from hierdecode.evidence.ctc.labels import Labels
from hierdecode.evidence.ctc.matrices import as_matrix, probabilities
from hierdecode.evidence.ctc.topology import ctc_topology
from hierdecode.evidence.ctc.transcription import Transcriber, respelt
from hierdecode.evidence.scorer import (
    AlignmentDefaults,
    Blocks,
    Defaults,
    Evidence,
    Feeder,
    Scorer,
    Segment,
    Verification,
    concatenated,
)
from hierdecode.evidence.strings.confusions import Confusions
from hierdecode.io.errors import HierdecodeError
from hierdecode.lattice.weights import Weights
from hierdecode.search.pruning import Preview, Pruning
from hierdecode.search.topology import Topology

FRAME_SECONDS = 0.02

# Tuned at FRAME_SECONDS on benchmarks/ctc.py's tuning halves.
_PHONE_PRUNING = Pruning(20, 15, 400, preview=Preview(7.5, 11, 4.9))
_PHONE_DEFAULTS = Defaults(
    Weights(1.4, 2.5), _PHONE_PRUNING, guess_cost=0.0, mismatch_cost=1.5, verification=Verification(0.46, 0.48, 2.5)
)
_LETTER_DEFAULTS = Defaults(
    Weights(0.75, 0.3),
    Pruning(12, 10, 300),
    guess_cost=5.0,
    alignment=AlignmentDefaults(poor_fit=1.0),
    mismatch_cost=3.0,
    verification=Verification(0.43, 0.37, 5.0),
    posterior_scale=0.35,
    guess_limits=(7.0, 2.5),
)
_PIECE_DEFAULTS = replace(_LETTER_DEFAULTS, weights=Weights(0.5, -1.0), guess_cost=4.0)
# For each doubling of a frame of phones, up to two. It repeats a phone's evidence less often, so the weights shrink.
# It also loses phones, to the blank or altogether. Letters and pieces take one frame or so at any rate.
_WEIGHT_FACTOR, _BLANK_COST, _DELETION_COST = 0.75, 1.4, 10.0  # the last is divided by the doublings
_PHONE_ERROR_RATE = 0.001
_PHONE_BREAK_COST, _LETTER_BREAK_COST = 4.0, 8.0  # of a break inside a word, or of none between words
_CONFIDENT = 0.998  # a run of such blanks, or of one such word piece, is one step
# Where unknown words can be spelt, the rivals of a confident label cost more than a language model can offer, and so
# does any label so far behind the best. That leaves few paths, so the beam can keep a guess beside any known word.
_HOPELESS_COST, _OVERRULING_COST = 8.0, 60.0
_BINDING_PRUNING = Pruning(56, 37, 60, lattice_beam=10, preview=Preview(7, 12, 2, _OVERRULING_COST))

_LEAST_CHANCE = 1e-12
_MOST_MIXED = 250_000  # labels times columns
_BLOCK_FRAMES, _STREAM_SECONDS = 2000, 0.1
_TELLING_FRAMES = 50


class CtcModel(Scorer):
    """Its columns are the labels' `spellings`, then the blank, then the word break."""

    kind = "posteriors"
    state_names = ("label", "blank", "break")

    def __init__(self, labels: Labels, frame_seconds: float = FRAME_SECONDS):
        if not 0 < frame_seconds < math.inf:
            raise HierdecodeError(f"a frame lasts {frame_seconds} seconds; give a positive number, such as 0.02")
        self.labels, self.step_time = labels, frame_seconds
        self.phone_set, self.spells_letters = labels.phone_set, bool(labels.pieces)
        self.marks_words = labels.marks_words
        self.units_per_step = max(len(spelling.units) for spelling in labels.spellings)
        tuned = _PIECE_DEFAULTS if labels.are_pieces else _LETTER_DEFAULTS if labels.are_letters else _PHONE_DEFAULTS
        self._doublings = 0 if labels.are_letters else min(max(math.log2(frame_seconds / FRAME_SECONDS), 0), 2)
        self.units_per_step += self._doublings > 0
        self.defaults = _scaled(tuned, _WEIGHT_FACTOR**self._doublings)
        self._misplaced = _LETTER_BREAK_COST if labels.are_letters else _PHONE_BREAK_COST
        self._is_binding = False

    @cached_property
    def topology(self) -> Topology:  # type: ignore[override]
        deletion = _DELETION_COST / self._doublings if self._doublings else None
        return ctc_topology(self.labels, self._misplaced, deletion)

    @cached_property
    def with_guesses(self) -> Scorer:
        """A word that is spelt with confidence needs no correcting, if it can stand as it is."""
        if not self.spells_letters:
            return self
        binding = copy(self)
        binding.topology, binding._is_binding = ctc_topology(self.labels, _OVERRULING_COST), True
        binding.defaults = replace(self.defaults, pruning=_BINDING_PRUNING)
        return binding

    def evidence(self, posteriors: Any) -> Evidence:
        matrix, feeder = as_matrix(posteriors, len(self.labels.columns.names)), PosteriorFeeder(self, _BLOCK_FRAMES)
        segment = concatenated([*feeder.feed(matrix), *feeder.finish()])
        return Evidence(self, lambda: [segment], matrix)

    def feeder(self, chunk: Any, rate: int | None) -> Feeder:
        return PosteriorFeeder(self, max(1, round(_STREAM_SECONDS / self.step_time)))

    def costs(self, observations: np.ndarray, transform: np.ndarray | None = None) -> np.ndarray:
        if self._doublings:
            observations = observations.copy()
            observations[:, -2] += _BLANK_COST * self._doublings
        if not self._is_binding:
            return observations
        least = np.take_along_axis(observations, observations.argmin(axis=1)[:, None], axis=1)  # quicker than `min`
        overrules = observations > np.where(least < -math.log(_CONFIDENT), 1, least + _HOPELESS_COST)
        return observations + overrules * np.float32(_OVERRULING_COST)

    def observations(self, chances: np.ndarray) -> np.ndarray:
        merged = self.labels.merged(chances) if self._mixing is None else chances @ self._mixing
        return -np.log(np.maximum(merged, _LEAST_CHANCE, out=merged), out=merged)

    def heard(self, observations: np.ndarray) -> tuple[int, ...]:
        return self.labels.greedy_units(observations)

    def respelt(self, segment: Segment, keys: Sequence[str | None]) -> Segment:
        return respelt(segment, keys, self.labels)

    def state_of(self, column: int) -> int:
        return max(column - len(self.labels.spellings) + 1, 0)

    def posteriors(self, source: Any) -> tuple[np.ndarray, Sequence[str], int] | None:
        names, blank, _ = self.labels.columns
        return probabilities(source, blank), names, blank

    @cached_property
    def _mixing(self) -> np.ndarray | None:
        """From labels to columns in one product, if the labels are few."""
        labels, units = len(self.labels.columns.names), len(self.phone_set)
        if labels * len(self.labels.spellings) > _MOST_MIXED:
            return None
        mixing = self.labels.merged(np.eye(labels, dtype=np.float32))
        if not self.spells_letters:  # a recogniser gives the phone said, which may not be the dictionary's
            mixing[:, :units] @= Confusions.typical(_PHONE_ERROR_RATE, self.phone_set).outcomes[:, :-1].T
        return np.ascontiguousarray(mixing)


class PosteriorFeeder(Feeder):
    def __init__(self, model: CtcModel, block_frames: int):
        self._model, self._labels, self._blocks = model, model.labels, Blocks(block_frames)
        self._transcriber = None if model.labels.are_plain else Transcriber(model.labels)
        self._frames, self._confident_label = 0, -1
        self._leads = np.zeros(len(model.labels.columns.names), int)  # in how many frames each label was likeliest

    def feed(self, chunk: Any) -> Iterable[Segment]:
        chances = probabilities(as_matrix(chunk, len(self._leads)), self._labels.columns.blank, self._frames)
        self._frames += len(chances)
        return [self._steps(*block) for block in self._blocks.add(chances)]

    def finish(self) -> Iterable[Segment]:
        (rest,) = self._blocks.rest() or [(self._frames, np.zeros((0, len(self._leads)), np.float32))]
        return [self._steps(*rest, is_last=True)]

    def _steps(self, first_frame: int, chances: np.ndarray, is_last: bool = False) -> Segment:
        merging = (self._labels.columns.blank, self._labels.are_pieces, self._confident_label)
        frames, best, highest, self._confident_label = choose_steps(chances, _CONFIDENT, *merging)
        self._leads += np.bincount(best, minlength=len(self._leads))
        if is_last or first_frame >= _TELLING_FRAMES:
            self._labels.columns.check(self._leads)
        edges = (np.concatenate([frames, [len(best)]]) + first_frame) * self._model.step_time
        steps = Segment(self._model.observations(chances.take(frames, axis=0)), edges.round(6))
        return self._transcriber.add(steps, best[frames], highest[frames], is_last) if self._transcriber else steps


def _scaled(tuned: Defaults, scale: float) -> Defaults:
    weights = Weights(round(tuned.weights.lm_weight * scale, 2), round(tuned.weights.word_penalty * scale, 2))
    pruning = tuned.pruning if scale == 1 else replace(tuned.pruning.rescaled(scale), preview=None)  # steps are few
    return replace(tuned, weights=weights, pruning=pruning)
