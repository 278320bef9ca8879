import numpy as np

from hierdecode.language.automaton import WordAutomaton

def transduce(
    model: WordAutomaton, read: np.ndarray, written: np.ndarray, symbols: list[int], n: int, beam: float, width: int
) -> list[tuple[list[int], float]]: ...
