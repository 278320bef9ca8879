"""Evidence that is read once and then gone through in any order. A long recording's steps wait in a temporary file."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from tempfile import SpooledTemporaryFile

import numpy as np

from hierdecode.evidence.scorer import Evidence
from hierdecode.io.errors import HierdecodeError

CostBlocks = Callable[[], Iterable[np.ndarray]]  # can be gone through more than once
Transforms = Sequence[tuple[range, np.ndarray | None]]  # neighbouring steps, each with what suits their speaker

_MEMORY_BYTES = 16 << 20
_KEPT_COSTS = 10_000_000


class Steps:
    def __init__(self, evidence: Evidence):
        self.scorer = evidence.scorer
        self._file = SpooledTemporaryFile(_MEMORY_BYTES)  # noqa: SIM115 (see `close`)
        self._starts, edges = [0], list[np.ndarray]()
        self._row: np.dtype = np.dtype(np.float32)
        try:
            for segment in evidence.segments():
                self._write(segment.observations[:])
                edges.append(segment.edges[1:] if edges else segment.edges)
        except BaseException:
            self.close()
            raise
        self.edges = np.concatenate(edges or [np.zeros(1)])

    def __len__(self) -> int:
        return self._starts[-1]

    def close(self) -> None:
        self._file.close()

    def between(self, start: float, end: float) -> range:
        """The steps whose middles lie between two times."""
        return range(*((self.edges[:-1] + self.edges[1:]) / 2).searchsorted([start, end]).tolist())

    def segments(self, steps: range) -> list[range]:
        """Those steps, parted where the scorer parted them."""
        inner = self._starts[bisect_right(self._starts, steps.start) : bisect_right(self._starts, steps.stop - 1)]
        return [range(*ends) for ends in pairwise([steps.start, *inner, steps.stop]) if ends[0] < ends[1]]

    def observations(self, steps: range) -> np.ndarray:
        self._file.seek(steps.start * self._row.itemsize)
        return np.frombuffer(self._file.read(len(steps) * self._row.itemsize), self._row)

    def costs(self, steps: range, transforms: Transforms) -> CostBlocks:
        """They are computed once, unless they are too many to keep."""

        def blocks() -> Iterator[np.ndarray]:
            for part, transform in transforms:
                if shared := range(max(part.start, steps.start), min(part.stop, steps.stop)):
                    yield from self.scorer.cost_blocks(self.observations(shared), transform)

        return list(blocks()).copy if len(steps) * self.scorer.topology.columns <= _KEPT_COSTS else blocks

    def _write(self, observations: np.ndarray) -> None:
        if len(observations):
            self._row = np.dtype((observations.dtype, observations.shape[1:]))
        try:
            self._file.write(observations.tobytes())
        except OSError as error:
            raise HierdecodeError(f"cannot write a temporary file ({error.strerror}); make room for it") from None
        self._starts.append(self._starts[-1] + len(observations))
