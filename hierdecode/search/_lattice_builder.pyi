import numpy as np

from hierdecode.search._backpointers import Backpointers
from hierdecode.search._network import Network

def build_lattice(
    backpointers: Backpointers, network: Network, finals: list[tuple[float, int, int]], beam: float
) -> tuple[np.ndarray, np.ndarray]: ...
