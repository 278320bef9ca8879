"""A phone as a hidden Markov model: three states, each of which either stays or moves on."""

import math

import numpy as np

from hierdecode.evidence.audio.phone_hmm import left_to_right

STATES = ["N1", "N2", "N3", "exit"]
transitions = left_to_right(np.array([0.6, 0.2, 0.5]))

for index, state in enumerate(STATES[:-1]):
    print(f"{state} stays {transitions[index, index]:g}, goes to {STATES[index + 1]} {transitions[index, index + 1]:g}")

for path in ["N1 N2 N3", "N1 N2 N2 N2 N3 N3 N3 N3 N3", "N1 N1 N2 N2 N3"]:
    visited = [STATES.index(state) for state in [*path.split(), "exit"]]
    steps = transitions[visited[:-1], visited[1:]]
    print(f"{path}: {' x '.join(f'{step:g}' for step in steps)} = {math.prod(steps):g}")
