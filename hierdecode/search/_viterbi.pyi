import numpy as np

from hierdecode.search._backpointers import Backpointers
from hierdecode.search._network import Network
from hierdecode.search.topology import Topology

class Viterbi:
    network: Network
    backpointers: Backpointers
    time: int
    token_count: int
    word_count: int
    most_tokens: int
    def __init__(self, network: Network) -> None: ...
    def begin(
        self,
        topology: Topology,
        beam: float,
        word_beam: float,
        max_tokens: int,
        keeps_links: bool,
        keeps_moves: bool,
        history: int,
    ) -> None: ...
    def feed(self, costs: np.ndarray, look_ahead: bool) -> None: ...
    def finish(self) -> list[tuple[float, int, int]]: ...
    def leader(self) -> tuple[float, int, int, int] | None: ...
    def live(self) -> list[tuple[float, int, int]]: ...
    def language_of(self, trace: int) -> tuple[int, float, float]: ...
    def settled_trace(self) -> int: ...
