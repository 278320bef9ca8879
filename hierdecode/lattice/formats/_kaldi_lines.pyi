import numpy as np

FINAL: int

def columns(
    lines: list[tuple[int, str]],
) -> tuple[np.ndarray, np.ndarray, list[str], np.ndarray, np.ndarray, np.ndarray]: ...
def labels_of(lines: list[str]) -> np.ndarray: ...
