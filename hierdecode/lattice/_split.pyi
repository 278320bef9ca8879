from collections.abc import Callable

from numpy import ndarray

from hierdecode.language.automaton import WordAutomaton

class Stepper: ...

class AutomatonStepper(Stepper):
    def __init__(self, automaton: WordAutomaton, first: ndarray, ids: ndarray, added: ndarray) -> None: ...

class FunctionStepper(Stepper):
    def __init__(self, function: Callable[[int, int], tuple[float, int]]) -> None: ...

def split_nodes(
    source: ndarray,
    word: ndarray,
    entering: ndarray,
    first_entering: ndarray,
    end_word: int,
    model: Stepper,
    other_score: ndarray,
    weight: float,
    beam: float,
    max_arcs: int,
) -> tuple[ndarray, ndarray] | None: ...
