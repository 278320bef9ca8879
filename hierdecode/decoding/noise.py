"""Telling a file of dictionary pronunciations from a recogniser's output.

One line cannot show whether "a cup of toffee" is meant. Its neighbours can: if allowing errors hardly improves their
sentences, they have none, and the few that would improve a little are only unusual.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from hierdecode.evidence.inputs import Item
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import STANDARD_STREAM, source_name
from hierdecode.phones.phonemes import Phonemes

MOST_FORGONE_GAIN = 12.0  # a line that errors would explain better than this has them, whatever its neighbours
_WINDOW_SYMBOLS = 2000
_WINDOW_LINES = 500
_LEAST_LINES = 3
_LATER_STRIDE = 6  # once a file has looked exact, a few lines of each window show whether it still does
_GAIN_PER_SYMBOL = 0.05  # dictionary pronunciations gain under 0.01, and phonemes with 2% errors over 0.1

Read = Item | HierdecodeError


def marking_exact_files(items: Iterator[Read], error_gain: Callable[[Phonemes], float]) -> Iterator[Read]:
    """The same items, with `exact` set on a file's phonemes until a window of its lines shows errors."""
    for _, of_file in groupby(items, key=lambda item: str(item.source)):
        yield from _marked(of_file, error_gain)


def _marked(items: Iterator[Read], error_gain: Callable[[Phonemes], float]) -> Iterator[Read]:
    window, sample = _next_window(items)
    is_long_enough = len(sample) >= _LEAST_LINES
    while window and is_long_enough and _shows_no_errors(sample, error_gain):
        for item in window:
            yield item._replace(value=replace(item.value, exact=True)) if isinstance(item, Item) else item
        window, sample = _next_window(items)
        sample = sample[::-_LATER_STRIDE]
    yield from window
    yield from items


def _next_window(items: Iterator[Read]) -> tuple[list[Read], list[Phonemes]]:
    """The next items, and those of them that can serve as a sample. A pipe is never waited for."""
    window, sample, symbols = [], [], 0
    for item in items:
        window.append(item)
        if isinstance(item, Item) and isinstance(item.value, Phonemes) and 0 < len(item.value) <= _WINDOW_SYMBOLS:
            sample.append(item.value)
            symbols += len(item.value)
        more_at_hand = item.more_at_hand if isinstance(item, Item) else item.source != source_name(STANDARD_STREAM)
        if not more_at_hand or symbols >= _WINDOW_SYMBOLS or len(window) >= _WINDOW_LINES:
            break
    return window, sample


def _shows_no_errors(sample: Sequence[Phonemes], error_gain: Callable[[Phonemes], float]) -> bool:
    if any(phonemes.notation != "arpabet" for phonemes in sample):
        return False  # even faultless IPA only approximates CMUdict's phones
    allowance = _GAIN_PER_SYMBOL * sum(map(len, sample))
    for phonemes in sample:
        allowance -= error_gain(phonemes)
        if allowance < 0:
            return False
    return True
