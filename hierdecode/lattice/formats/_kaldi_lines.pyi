from collections.abc import Iterable, Iterator

import numpy as np

from hierdecode.lattice.formats.parsing import Line

def archive(lines: Iterable[Line]) -> Iterator[tuple[Line, list[Line]]]: ...

class Arcs:
    source: np.ndarray
    target: np.ndarray
    label: np.ndarray
    acoustic: np.ndarray
    language: np.ndarray
    frames: np.ndarray
    labels: list[str]
    lines: list[int]
    end: int
    end_line: int
    are_numbers: bool
    node_count: int
    def __init__(self, lines: list[Line]) -> None: ...
    def state_of(self, node: int) -> int: ...

class WordTable:
    def __init__(self, text: str) -> None: ...
    def __getitem__(self, label: str) -> str: ...
    def labels_by_word(self) -> dict[str, str]: ...
