"""Written phonemes in terms of CMUdict's phones, keeping what the notation leaves open."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from hierdecode.phones.inventory import PHONE_IDS, WORD_BREAK

_COLUMNS = WORD_BREAK + 1


class Sound(NamedTuple):
    """One row of `Phonemes`."""

    symbol: str
    weights: bytes  # float32: joining bytes is ten times as fast as stacking arrays
    absence: float


@cache
def sound(symbol: str, meaning: str) -> Sound:
    """`meaning` lists phones with their odds: `T:6 D:4`. `|` is a word break, and `-` is no phone at all."""
    odds = {name: float(count or 1) for name, _, count in (part.partition(":") for part in meaning.split())}
    absent = odds.pop("-", 0)
    present = sum(odds.values())
    weights = np.zeros(_COLUMNS, np.float32)
    for name, count in odds.items():
        weights[WORD_BREAK if name == "|" else PHONE_IDS[name]] = count / present
    return Sound(symbol, weights.tobytes(), absent / (absent + present))


BREAK = sound("|", "|")


@dataclass(frozen=True, eq=False, repr=False)
class Phonemes:
    symbols: tuple[str, ...]  # as shown to users; one that is implied but not written stands in parentheses
    weights: np.ndarray  # float32[T, 40]: the phones, or the word break, that a symbol stands for; rows sum to 1
    absence: np.ndarray  # float32[T]: the probability that CMUdict has nothing for the symbol
    notation: str
    break_probability: float  # that a boundary between words shows as a break; 0 where none does
    exact: bool = False  # its neighbours in a file are free of recognition errors

    @classmethod
    def from_sounds(cls, sounds: Iterable[Sound], notation: str, break_probability: float) -> "Phonemes":
        """`break_probability` holds if there is a break between two phones. A run of breaks becomes one."""
        last = None
        kept = [(last := item) for item in sounds if item is not BREAK or last is not BREAK]
        symbols, rows, absence = zip(*kept, strict=True) if kept else ((), (), ())
        return cls(
            symbols,
            np.frombuffer(b"".join(rows), np.float32).reshape(-1, _COLUMNS),
            np.array(absence, np.float32),
            notation,
            break_probability if BREAK.symbol in symbols[1:-1] else 0.0,
        )

    @property
    def optional(self) -> np.ndarray:
        """bool[T]: the symbols that may well have no counterpart in CMUdict."""
        return self.absence > 0

    @property
    def phone_ids(self) -> np.ndarray:
        """The likeliest phone of each row."""
        return self.weights.argmax(axis=1)

    def likeliest_phones(self) -> tuple[int, ...]:
        """The phone ids of the first reading: no breaks, and nothing for a symbol that is likelier absent."""
        absence = self.absence[:, None].astype(float)
        shares = np.hstack([absence + self.weights[:, WORD_BREAK:], self.weights[:, :WORD_BREAK] * (1 - absence)])
        return tuple(column - 1 for column in shares.argmax(axis=1).tolist() if column)

    def readings(self, n: int) -> list[tuple[tuple[int, ...], float]]:
        """The `n` likeliest sequences of phone ids, without breaks, each with its odds against the first."""
        if not self.absence.any() and np.count_nonzero(self.weights) == len(self):
            return [(tuple(phone for phone in self.phone_ids.tolist() if phone != WORD_BREAK), 1.0)]
        paths = [(b"", 1.0)]
        for weights, absence in zip(self.weights.tolist(), self.absence.tolist(), strict=True):
            shares = [(b"", absence + weights.pop())]
            shares += [(bytes([phone]), weight * (1 - absence)) for phone, weight in enumerate(weights) if weight]
            most = max(share for _, share in shares)
            longer = [(path + phone, odds * share / most) for path, odds in paths for phone, share in shares if share]
            paths = sorted(longer, key=lambda item: -item[1])[:n]
        return [(tuple(path), odds) for path, odds in paths]

    def __len__(self) -> int:
        return len(self.symbols)

    def __str__(self) -> str:
        return " ".join(self.symbols)

    def __repr__(self) -> str:
        return f"<Phonemes in {self.notation}: {self}>"
