"""Written phonemes in terms of a set of phones, keeping what the notation leaves open."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from hierdecode.phones.phone_set import CMUDICT, PHONE_IDS, WORD_BREAK, PhoneSet

# Stress is a mask of the levels that a phone may have, and 0 where it is unknown.
UNSTRESSED, PRIMARY, SECONDARY = 1, 2, 4
STRESS_DIGITS = {"0": UNSTRESSED, "1": PRIMARY, "2": SECONDARY}
BREAK_SYMBOL = "|"


class Sound(NamedTuple):
    """One row of `Phonemes`."""

    symbol: str
    weights: bytes  # float32: joining bytes is ten times as fast as stacking arrays
    absence: float
    stress: int = 0


class Reading(NamedTuple):
    phones: tuple[int, ...]
    odds: float  # against the likeliest
    stress: tuple[int, ...]


@cache
def sound(symbol: str, meaning: str) -> Sound:
    """`meaning` lists English phones with their odds: `T:6 D:4`. `|` is a word break, and `-` is no phone at all."""
    odds = {name: float(count or 1) for name, _, count in (part.partition(":") for part in meaning.split())}
    absent = odds.pop("-", 0)
    present = sum(odds.values())
    weights = np.zeros(WORD_BREAK + 1, np.float32)
    for name, count in odds.items():
        weights[WORD_BREAK if name == "|" else PHONE_IDS[name]] = count / present
    return Sound(symbol, weights.tobytes(), absent / (absent + present))


BREAK = sound(BREAK_SYMBOL, "|")


@dataclass(frozen=True, eq=False, repr=False)
class Phonemes:
    symbols: tuple[str, ...]  # as shown to users; one that is implied but not written stands in parentheses
    meanings: np.ndarray  # float32[kinds, phones + 1]: the phones, or the word break (last), that a symbol stands for
    kinds: np.ndarray  # [T]: each symbol's row of those
    absence: np.ndarray  # float32[T]: the probability that a dictionary has nothing for the symbol
    stress: np.ndarray  # uint8[T]
    notation: str
    break_probability: float  # that a boundary between words shows as a break; 0 where none does
    phone_set: PhoneSet = CMUDICT
    edges: np.ndarray | None = None  # float64[T + 1], for timed phones: when each starts, and the last ends, in seconds
    spelt: tuple[tuple[int, str], ...] = ()  # the row and the letters of each word that came as letters

    @classmethod
    def from_sounds(
        cls, sounds: Iterable[Sound], notation: str, break_probability: float, phone_set: PhoneSet = CMUDICT
    ) -> "Phonemes":
        """`break_probability` holds if there is a break between two phones. A run of breaks becomes one."""
        last = None
        kept = [(last := item) for item in sounds if item is not last or item.symbol != BREAK_SYMBOL]
        symbols, rows, absence, stress = zip(*kept, strict=True) if kept else ((), (), (), ())
        kinds = {row: kind for kind, row in enumerate(dict.fromkeys(rows))}
        return cls(
            symbols,
            np.frombuffer(b"".join(kinds), np.float32).reshape(-1, len(phone_set) + 1),
            np.fromiter(map(kinds.__getitem__, rows), np.int32, len(rows)),
            np.array(absence, np.float32),
            np.array(stress, np.uint8),
            notation,
            break_probability if BREAK_SYMBOL in symbols[1:-1] else 0.0,
            phone_set,
        )

    def sounds(self) -> list[Sound]:
        rows = zip(self.symbols, map(bytes, self.weights), self.absence.tolist(), self.stress.tolist(), strict=True)
        return [BREAK if row[:2] == BREAK[:2] else Sound(*row) for row in rows]

    def with_spelt_words(self, say: Callable[[str], Sequence[int]]) -> "Phonemes":
        """With the phones that `say` gives for each word that came as letters, in place of its rough reading."""
        old, sounds, spelt, done = self.sounds(), list[Sound](), [], 0
        for start, word in self.spelt:
            sounds += old[done:start]
            spelt.append((len(sounds), word))
            done = (*self.symbols, BREAK_SYMBOL).index(BREAK_SYMBOL, start)
            sounds += [sound(name, name) for name in CMUDICT.names(say(word))] or old[start:done]
        return replace(self.from_sounds(sounds + old[done:], self.notation, self.break_probability), spelt=tuple(spelt))

    @property
    def weights(self) -> np.ndarray:
        """float32[T, phones + 1]: the meaning of each symbol."""
        return self.meanings[self.kinds]

    @property
    def optional(self) -> np.ndarray:
        """bool[T]: the symbols that may well have no counterpart in a dictionary."""
        return self.absence > 0

    @property
    def phone_ids(self) -> np.ndarray:
        """The likeliest phone of each row."""
        return self.meanings.argmax(axis=1)[self.kinds]

    def likeliest_phones(self) -> tuple[int, ...]:
        """The phone ids of the first reading: no breaks, and nothing for a symbol that is likelier absent."""
        return self.readings(1)[0].phones

    def readings(self, n: int) -> list[Reading]:
        """The `n` likeliest sequences of phone ids, without breaks."""
        rows = self.weights
        if n == 1 or (not self.absence.any() and np.count_nonzero(rows) == len(self)):
            absence = self.absence.astype(float)
            kept = rows[:, :-1].max(axis=1) * (1 - absence) > absence + rows[:, -1]
            return [Reading(tuple(self.phone_ids[kept].tolist()), 1.0, tuple(self.stress[kept].tolist()))]
        paths = [Reading((), 1.0, ())]
        for weights, absence, stress in zip(rows, self.absence.tolist(), self.stress.tolist(), strict=True):
            ways = [Reading((), absence + weights.item(-1), ())]
            for phone in weights[:-1].nonzero()[0].tolist():
                ways.append(Reading((phone,), weights.item(phone) * (1 - absence), (stress,)))
            most = max(way.odds for way in ways)
            longer = [
                Reading(path.phones + way.phones, path.odds * way.odds / most, path.stress + way.stress)
                for path in paths
                for way in ways
                if way.odds
            ]
            paths = sorted(longer, key=lambda path: -path.odds)[:n]
        return paths

    def __len__(self) -> int:
        return len(self.symbols)

    def __str__(self) -> str:
        return " ".join(self.symbols)

    def __repr__(self) -> str:
        return f"<Phonemes in {self.notation}: {self}>"
