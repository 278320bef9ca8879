"""The phones' hidden Markov models at 30 ms a step: an onset of one step, then a body of any length or none.

Both depend on the phone before and on whether a word begins. The network itself hears what follows.
"""

from dataclasses import dataclass

import numpy as np

from hierdecode.evidence.audio.tying import WORD_FINAL, WORD_INITIAL, Tying
from hierdecode.search.topology import Topology, TopologyBuilder

ONSET, BODY = range(2)


@dataclass(frozen=True, eq=False)
class Biphones:
    columns: np.ndarray  # int32[phone, left, starts a word, ONSET or BODY]; the last phone is silence

    def __post_init__(self) -> None:
        models, seen = len(self.columns), np.unique(self.columns)
        sound = (self.columns.dtype, self.columns.shape) == (np.int32, (models, models, 2, 2)) and models > 1
        if not (sound and np.array_equal(seen, np.arange(len(seen)))):
            raise ValueError("the biphones' columns do not fit together")

    @classmethod
    def of(cls, tying: Tying, phone_bigram_costs: np.ndarray) -> "Biphones":
        """The first and middle states that a Gaussian model most often gives each phone after each neighbour."""
        models, silence = np.arange(tying.models), tying.silence
        states = np.zeros((len(models), len(models), 2, 2), np.int32)
        positions = WORD_INITIAL * np.arange(2)[:, None] + WORD_FINAL * (models == silence)
        for phone in range(silence):
            tied = tying.columns(phone, models[:, None, None], models, positions)
            for left, initial, state in np.ndindex(states.shape[1:]):
                votes = np.bincount(tied[left, initial, :, state], np.exp(-phone_bigram_costs[phone]))
                states[phone, left, initial, state] = votes.argmax()
        states[silence] = len(tying.column_roots)
        return cls(np.unique(states, return_inverse=True)[1].reshape(states.shape).astype(np.int32))

    @property
    def silence(self) -> int:
        return len(self.columns) - 1

    @property
    def count(self) -> int:
        return int(self.columns.max()) + 1

    def column_labels(self) -> tuple[np.ndarray, np.ndarray]:
        """The phone of each column, and whether it is an ONSET or a BODY."""
        labels = np.zeros((2, self.count), int)
        labels[:, self.columns] = np.indices(self.columns.shape)[[0, 3]]
        return labels[0], labels[1]

    def topology(self, pause_cost: float) -> Topology:
        """A context is the phone before; across a word's edge, the number of phones is added to it."""
        silence = word_edge = self.silence
        phones, pause_column = range(silence), self.columns.item(silence, 0, 0, BODY)
        builder = TopologyBuilder(silence, word_edge + silence + 1)
        pause = builder.add_state(phones, word_edge + silence, final_cost=0.0)
        builder.add_stay(pause, pause, pause_column)
        for phone in phones:
            junction = builder.add_state(phones, word_edge + phone, final_cost=0.0)
            builder.add_stay(junction, pause, pause_column, pause_cost)
            bodies = {}
            for body in np.unique(self.columns[phone, ..., BODY]).tolist():
                bodies[body] = builder.add_state(phones, phone, junction=junction)
                builder.add_stay(bodies[body], bodies[body], body)
            inside, initial = self.columns[phone, :silence, 0], self.columns[phone, :, 1]
            for context, (onset, body) in enumerate(np.vstack([inside, initial]).tolist()):
                builder.add_entry(context, phone, bodies[body], onset)
        return builder.build()
