"""Telling a file of dictionary pronunciations from a recogniser's output.

One line cannot show whether "a cup of toffee" is meant. A file can: if allowing errors hardly improves any of its
sentences, it has none, and the few that would improve are only unusual.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby

from hierdecode.errors import HierdecodeError
from hierdecode.evidence.inputs import Item
from hierdecode.files import STANDARD_STREAM, source_name
from hierdecode.phones.phonemes import Phonemes

_SAMPLE_SYMBOLS = 2000
_SAMPLE_LINES = 500
_LEAST_LINES = 3
_GAIN_PER_SYMBOL = 0.03

Read = Item | HierdecodeError


def marking_exact_files(items: Iterator[Read], total_of: Callable[[Phonemes], float]) -> Iterator[Read]:
    """The same items, with `exact` set on the phonemes of files whose first lines show no errors."""
    for _, of_file in groupby(items, key=lambda item: str(item.source)):
        opening, sample = _opening(of_file)
        exact = len(sample) >= _LEAST_LINES and _shows_no_errors(sample, total_of)
        for item in chain(opening, of_file):
            yield item._replace(value=replace(item.value, exact=True)) if exact and isinstance(item, Item) else item


def _opening(items: Iterator[Read]) -> tuple[list[Read], list[Phonemes]]:
    """A file's first items, and those of them that serve as a sample. A pipe is never waited for."""
    opening, sample, symbols = [], [], 0
    for item in items:
        opening.append(item)
        if isinstance(item, Item) and isinstance(item.value, Phonemes) and 0 < len(item.value) <= _SAMPLE_SYMBOLS:
            sample.append(item.value)
            symbols += len(item.value)
        more_at_hand = item.more_at_hand if isinstance(item, Item) else item.source != source_name(STANDARD_STREAM)
        if not more_at_hand or symbols >= _SAMPLE_SYMBOLS or len(opening) >= _SAMPLE_LINES:
            break
    return opening, sample


def _shows_no_errors(sample: Sequence[Phonemes], total_of: Callable[[Phonemes], float]) -> bool:
    if any(phonemes.notation != "arpabet" for phonemes in sample):
        return False  # even faultless IPA only approximates CMUdict's phones
    allowance = _GAIN_PER_SYMBOL * sum(map(len, sample))
    for phonemes in sample:
        allowance -= max(0, total_of(phonemes) - total_of(replace(phonemes, exact=True)))
        if allowance < 0:
            return False
    return True
