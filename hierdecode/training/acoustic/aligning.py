"""Forced alignment of the training set, by the search that also decodes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hierdecode.evidence.audio.gaussians import GaussianMixtures
from hierdecode.evidence.audio.tying import STATES, WORD_FINAL, WORD_INITIAL, Tying
from hierdecode.lexicon.lexicon import Pronunciation
from hierdecode.search.forced import align
from hierdecode.search.topology import Topology
from hierdecode.training.acoustic.extraction import TAKES
from hierdecode.training.acoustic.spans import SPAN, Features, make_spans
from hierdecode.training.acoustic.workspace import Arrays, Workspace

Script = Sequence[Sequence[Pronunciation]]  # each word's variants
UNALIGNED = "cannot be aligned with its transcript; check that they match"
_BEAMS = (120.0, 600.0)  # the second is for utterances that the first loses
_UNUSED_COLUMN_COST = 1e4
_SPEECH_SHARE = 0.3  # of the way from the quiet frames to the loud ones
_USUAL_PAUSE_CHANCE, _PAUSE_PRIOR_WORDS = 0.15, 20


def even_spans(utterance: int, script: Script, loudness: np.ndarray, silence: int) -> np.ndarray:
    """The flat start: equal time for every state, between the quiet frames at each end, if there are any."""
    quiet, loud = np.percentile(loudness, (5, 90))
    speech, frames = np.flatnonzero(loudness >= quiet + _SPEECH_SHARE * (loud - quiet)), len(loudness)
    start, end = (
        speech[0] if speech[0] >= STATES else 0,
        speech[-1] + 1 if speech[-1] < frames - STATES else frames,
    )
    phones = [phone for word in script for phone in word[0].phones]
    if end - start < STATES * len(phones):
        return np.zeros(0, SPAN)
    parts = [
        part for part in ((0, start, [silence]), (start, end, phones), (end, frames, [silence])) if part[0] < part[1]
    ]
    firsts = np.concatenate([np.linspace(first, last, STATES * len(own), endpoint=False) for first, last, own in parts])
    durations = np.diff(firsts.astype(int), append=frames).reshape(-1, STATES)
    return make_spans(utterance, np.concatenate([own for _, _, own in parts]), durations, ((), ()), silence)


@dataclass(frozen=True)
class CorpusAligner:
    tying: Tying
    topology: Topology
    mixtures: GaussianMixtures

    def align_all(
        self, features: Features, scripts: Sequence[Script], utterances: Sequence[int], workspace: Workspace
    ) -> Arrays:
        """The spans of the utterances that could be aligned, and which variant each of their words was."""
        results = workspace.map(
            "Aligning", lambda u: self.align(u, features.of_take(u * TAKES), scripts[u]), utterances
        )
        spans, variants = zip(*results, strict=True)
        return {"spans": np.concatenate(spans).view(np.uint8), "variants": np.concatenate(variants, dtype=np.int32)}

    def align(self, utterance: int, features: np.ndarray, script: Script) -> tuple[np.ndarray, np.ndarray]:
        usable = self._usable_columns(script)
        # A cheap gather: every column that the script cannot use reads the one extra column.
        places = np.full(self.topology.columns, len(usable))
        places[usable] = np.arange(len(usable))
        costs = np.pad(self.mixtures.costs(features, usable), ((0, 0), (0, 1)), constant_values=_UNUSED_COLUMN_COST)
        costs = costs.take(places, axis=1)
        for beam in _BEAMS:
            if path := align(self.topology, costs, script, beam):
                return self._spans(utterance, path.columns, path.words), path.words["variant"]
        return np.zeros(0, SPAN), np.zeros(0, np.int32)

    def _usable_columns(self, script: Script) -> np.ndarray:
        firsts = [{variant.phones[0] for variant in word} for word in script] + [set()]
        lasts = [{variant.phones[-1] for variant in word} for word in script] + [set()]
        silence = self.tying.silence
        contexts = {(silence, silence, silence, 0)}
        for index, word in enumerate(script):
            for phones, _ in word:
                for place, phone in enumerate(phones):
                    initial, final = place == 0, place == len(phones) - 1
                    lefts = {silence, *lasts[index - 1]} if initial else {phones[place - 1]}
                    rights = {silence, *firsts[index + 1]} if final else {phones[place + 1]}
                    position = WORD_INITIAL * initial + WORD_FINAL * final
                    contexts.update((phone, left, right, position) for left in lefts for right in rights)
        return np.unique(self.tying.columns(*np.array(list(contexts)).T))

    def _spans(self, utterance: int, columns: np.ndarray, words: np.ndarray) -> np.ndarray:
        roots = self.tying.column_roots[columns]
        starts = np.flatnonzero(np.diff(roots, prepend=-1))
        whole = len(starts) - len(starts) % STATES  # the recording may end inside a pause
        durations = np.diff(starts, append=len(roots))[:whole].reshape(-1, STATES)
        phones = roots[starts[:whole:STATES]] // STATES
        return make_spans(utterance, phones, durations, (words["start"], words["end"]), self.tying.silence)


def pause_chances(spans: np.ndarray, silence: int) -> np.ndarray:
    """For each phone, how often a word that ends in it is followed by a pause. An utterance's last word is left out."""
    speech = spans[spans["phone"] != silence]
    inner = speech[:-1][np.diff(speech["utterance"]) == 0]
    ends = inner[inner["position"] & WORD_FINAL > 0]
    words = np.bincount(ends["phone"], minlength=silence + 1)
    pauses = np.bincount(ends["phone"], ends["right"] == silence, silence + 1)
    return (pauses + _USUAL_PAUSE_CHANCE * _PAUSE_PRIOR_WORDS) / (words + _PAUSE_PRIOR_WORDS)


def phone_bigram_costs(spans: np.ndarray, silence: int) -> np.ndarray:
    """Add-one costs of a phone after a phone, with silence for the edges of words."""
    speech = spans[spans["phone"] != silence]
    phones = np.hstack(
        [np.insert(speech["phone"], np.flatnonzero(speech["position"] & WORD_INITIAL), silence), silence]
    )
    counts = np.ones((silence + 1, silence + 1))
    np.add.at(counts, (phones[:-1], phones[1:]), 1)
    return np.log(counts.sum(axis=1, keepdims=True) / counts).astype(np.float32)
