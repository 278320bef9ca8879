"""Progress bars: on standard error, and only where a person is watching."""

import sys
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


def with_progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm  # slow to import, and pipes never need it

    return tqdm(items, description, total, leave=False, delay=1)
