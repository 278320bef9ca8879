import numpy as np

from hierdecode.search._backpointers import Backpointers
from hierdecode.search._network import Network
from hierdecode.search.overlay import Overlay
from hierdecode.search.pruning import Pruning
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
        overlay: Overlay | None,
        pruning: Pruning,
        history: int,
        may_guess: bool,
        keeps_word_ends: bool,
        keeps_frames: bool,
    ) -> None: ...
    def feed(self, costs: np.ndarray, look_ahead: bool) -> None: ...
    def finish(self) -> list[tuple[float, int, int]]: ...
    def leader(self) -> tuple[float, int, int, int] | None: ...
    def live(self) -> list[tuple[float, int, int]]: ...
    def costs_to(self, word_backpointer: int) -> tuple[int, tuple[float, float], tuple[float, float]]: ...
    def settled_backpointer(self) -> int: ...
