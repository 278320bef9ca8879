"""The folder in which training keeps what it has done, so that it can go on after being stopped."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import numpy as np

from hierdecode.io import storage
from hierdecode.io.files import writing
from hierdecode.io.progress import with_progress

FORMAT = storage.StoredFormat("training stage", 1)
Arrays = Mapping[str, np.ndarray]
Item = TypeVar("Item")
Result = TypeVar("Result")


class Workspace:
    def __init__(self, folder: Path, jobs: int):
        self.folder = folder
        self.jobs = jobs
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)

    def stage(self, name: str, compute: Callable[[], Arrays]) -> Arrays:
        """The stage's arrays, read from disk. They are computed only if they are not there yet."""
        return {name: array.copy() for name, array in self.mapped_stage(name, compute).items()}

    def mapped_stage(self, name: str, compute: Callable[[], Arrays]) -> Arrays:
        """Like `stage`, for arrays that may outgrow memory. The file stays open as long as they live."""
        path = self.folder / f"{name}.hdm"
        if not path.exists():
            self.save(name, compute())
        with storage.load(path, FORMAT, mapped=True) as stored:
            return stored.arrays

    def save(self, name: str, arrays: Arrays) -> None:
        storage.save(self.folder / f"{name}.hdm", FORMAT, arrays, {})

    def map(self, description: str, work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """In order, on all jobs. Threads are enough: the heavy calls release the interpreter's lock."""
        pool = ThreadPoolExecutor(self.jobs)
        try:
            yield from with_progress(pool.map(work, items), description, len(items))
        finally:
            pool.shutdown(cancel_futures=True)
