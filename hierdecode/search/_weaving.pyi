import numpy as np

from hierdecode.search._network import Network
from hierdecode.search._trail import Trail

def weave(
    trail: Trail, network: Network, finals: list[tuple[float, int, int]], beam: float
) -> tuple[np.ndarray, np.ndarray]: ...
