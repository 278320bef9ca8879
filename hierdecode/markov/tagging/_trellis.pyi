from typing import Any

import numpy as np

from hierdecode.language.automaton import WordAutomaton

def decode(
    state_model: WordAutomaton,
    tag_model: WordAutomaton,
    tag_model_weight: float,
    beam: float,
    posterior_scale: float,
    choice_count: np.ndarray,
    choice_state: np.ndarray,
    choice_tag: np.ndarray,
    choice_cost: np.ndarray,
    tokens: np.ndarray,
    sentence_lengths: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]: ...
def trellis_of(
    state_model: WordAutomaton,
    tag_model: WordAutomaton,
    tag_model_weight: float,
    beam: float,
    posterior_scale: float,
    choice_count: np.ndarray,
    choice_state: np.ndarray,
    choice_tag: np.ndarray,
    choice_cost: np.ndarray,
    tokens: np.ndarray,
) -> tuple[list[dict[str, Any]], list[dict[str, Any]], list[int]]: ...
def records(
    record: type,
    sentences: list[list[str]],
    names: list[str],
    choice_tag: np.ndarray,
    tokens: np.ndarray,
    best: np.ndarray,
    posteriors: np.ndarray,
) -> list[Any]: ...
