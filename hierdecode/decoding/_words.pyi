from collections.abc import Callable, Iterable
from typing import Any

from hierdecode.decoding.decoded_word import DecodedWord
from hierdecode.search.search import Span

def read_words(
    spans: Iterable[Span],
    edges: list[float],
    known: dict[int, tuple[dict[str, Any], float]],
    describe: Callable[[Span], tuple[dict[str, Any], float]],
) -> tuple[tuple[DecodedWord, ...], list[float]]: ...
