import numpy as np

from hierdecode.markov.tagging.model import WordTable

def features(forms: list[tuple[str, bool]]) -> np.ndarray: ...

class Emissions:
    def __init__(
        self,
        features: np.ndarray,
        weights: np.ndarray,
        cased_counts: WordTable,
        folded_counts: WordTable,
        own_states: WordTable,
        state_priors: np.ndarray,
    ) -> None: ...
    def choices(self, sentences: list[list[str]]) -> tuple[np.ndarray, ...]: ...
