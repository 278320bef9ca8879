from numpy import ndarray

def align_to_slots(
    source: ndarray, target: ndarray, word: ndarray, share: ndarray, place: ndarray, slots: ndarray
) -> tuple[float, ndarray, ndarray, ndarray]: ...
def closest_path(
    source: ndarray, target: ndarray, word: ndarray, node_count: int, reference: ndarray
) -> tuple[int, list[int]]: ...
