"""A word, and one way to say it."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hierdecode.phones.phone_set import CMUDICT, PhoneSet

MAX_PHONES = 200


class Entry(NamedTuple):
    word: str
    phones: Sequence[int]
    probability: float  # of this variant
    stress: Sequence[int] = ()  # a mask for each phone, if known


EntryLike = Entry | tuple[str, Sequence[int], float]


@dataclass(frozen=True, order=True)
class Pronunciation:
    """Unpacks as `phones, cost`."""

    phones: tuple[int, ...]
    cost: float
    stress: tuple[int, ...] = field(default=(), compare=False)
    phone_set: PhoneSet = field(default=CMUDICT, compare=False, repr=False)

    def __iter__(self) -> Iterator[Any]:
        return iter((self.phones, self.cost))

    def __str__(self) -> str:
        return " ".join(self.phone_set.names(self.phones))


def headword(word: str) -> str:
    """The key under which a lexicon lists a word."""
    return unicodedata.normalize("NFC", word.lower().replace("’", "'"))
