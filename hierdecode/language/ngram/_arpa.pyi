from numpy import ndarray

def read_entries(
    lines: list[str], position: int, word_ids: dict[bytes, int], rows: ndarray, logs: ndarray
) -> tuple[int, int]: ...
