"""Guessing a word's phones from its spelling, and the reverse, with one joint-sequence model (Bisani and Ney)."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hierdecode.io import storage
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.storage import shipped_model
from hierdecode.language.arc_table import ArcTable
from hierdecode.lexicon._transduction import transduce
from hierdecode.lexicon.entries import MAX_PHONES, Pronunciation, headword
from hierdecode.phones.phone_set import CMUDICT, PhoneSet

FORMAT = storage.StoredFormat("pronouncer", 3)
NOTHING = -1  # pads a graphone's sides
MAX_GUESSES = 1000
MAX_WORD_LETTERS = MAX_PHONES // 2
_LETTERS = "letter_model_"
_LETTER_WEIGHT = 0.3  # tuned on German, Spanish and Russian
_RERANKED = 8
_SURROGATES = range(0xD800, 0xE000)


class Spelling(NamedTuple):
    text: str
    cost: float  # of the spelling and the phones together


@dataclass(frozen=True, eq=False, repr=False)
class Pronouncer:
    """Words are read from their end, which in English says much about the vowels before it."""

    letters: np.ndarray  # int32[graphones, 4]: code points, last first
    phones: np.ndarray  # int32[graphones, 2]: phone ids, last first
    automaton: ArcTable  # over the graphones, then a start and an end symbol
    phone_set: PhoneSet = CMUDICT
    stress: np.ndarray | None = None  # bool, beside `phones`: the main stress, by which some languages write accents
    letter_model: ArcTable | None = None  # an n-gram model of `alphabet` in whole words, which is read forwards

    def __post_init__(self) -> None:
        graphones = self.automaton.word_count - 2
        if not (
            _is_side(self.letters, graphones, sys.maxunicode + 1)
            and _is_side(self.phones, graphones, len(self.phone_set))
            and (self.stress is None or (self.stress.dtype, self.stress.shape) == (bool, self.phones.shape))
            and (self.letter_model is None or self.letter_model.word_count == len(self.alphabet) + 2)
            and not ((self.letters >= _SURROGATES.start) & (self.letters < _SURROGATES.stop)).any()
        ):
            raise HierdecodeError("the pronouncer's arrays contradict each other; train it again")

    @classmethod
    def load(cls, path: Path | str | None = None) -> "Pronouncer":
        """The shipped model, or one from `hierdecode train pronouncer`."""
        with storage.load(shipped_model("pronouncer") if path is None else Path(path), FORMAT) as stored:
            automaton = ArcTable.from_stored(stored.arrays, stored.metadata)
            phone_set = CMUDICT if stored.version == 1 else PhoneSet(tuple(stored.metadata["phones"]))
            arrays, letter_model = stored.arrays, None
            if known := stored.metadata.get("letter_model"):
                own = {name.removeprefix(_LETTERS): arrays[name] for name in arrays if name.startswith(_LETTERS)}
                letter_model = ArcTable.from_stored(own, known)
            return cls(arrays["letters"], arrays["phones"], automaton, phone_set, arrays.get("stress"), letter_model)

    def save(self, path: Path | str) -> None:
        arrays, metadata = self.automaton.to_stored()
        arrays = {"letters": self.letters, "phones": self.phones, **arrays}
        metadata = {**metadata, "phones": self.phone_set.symbols}
        arrays |= {} if self.stress is None else {"stress": self.stress}
        if self.letter_model:
            more, metadata["letter_model"] = self.letter_model.to_stored()
            arrays |= {_LETTERS + name: array for name, array in more.items()}
        storage.save(Path(path), FORMAT, arrays, metadata)

    @cached_property
    def alphabet(self) -> dict[str, int]:
        return {chr(code): at for at, code in enumerate(np.unique(self.letters[self.letters > NOTHING]).tolist())}

    def __repr__(self) -> str:
        return f"<Pronouncer of {len(self.letters):,} graphones>"

    def knows(self, word: str) -> bool:
        """Whether it has seen each of the word's letters."""
        return bool(np.isin([ord(letter) for letter in headword(word)], self.letters).all())

    def pronounce(self, word: str, n: int = 1) -> list[Pronunciation]:
        """Up to `n` guesses, the likeliest first and at no cost. None for a word with a letter it has never seen."""
        if len(word) > MAX_WORD_LETTERS:
            return []
        guesses = self._guesses([ord(letter) for letter in headword(word)], self.letters, self.phones, n)
        return [Pronunciation(tuple(phones), cost - guesses[0][1], (), self.phone_set) for phones, cost in guesses]

    def spell(self, phone_ids: Sequence[int] | np.ndarray, n: int = 1, stress: Sequence[bool] = ()) -> list[Spelling]:
        """Up to `n` spellings of one word's phones, the likeliest first. `stress` says which has the main stress."""
        if len(phone_ids) > MAX_PHONES:
            return []
        phones, guesses, most = [int(phone) for phone in phone_ids], [], max(n, _RERANKED) if self.letter_model else n
        if self.stress is not None and any(stress):
            marked = [2 * phone + is_stressed for phone, is_stressed in zip(phones, stress, strict=True)]
            guesses = self._guesses(marked, np.maximum(2 * self.phones + self.stress, NOTHING), self.letters, most)
        guesses = guesses or self._guesses(phones, self.phones, self.letters, most)
        spellings = [Spelling("".join(map(chr, letters)), cost) for letters, cost in guesses]
        if model := self.letter_model:
            costs = (model.sentence_cost(map(self.alphabet.__getitem__, text)) for text, _ in spellings)
            spellings = [
                Spelling(text, cost + _LETTER_WEIGHT * more)
                for (text, cost), more in zip(spellings, costs, strict=True)
            ]
        return sorted(spellings, key=lambda spelling: spelling.cost)[:n]

    def _guesses(
        self, symbols: list[int], read: np.ndarray, written: np.ndarray, n: int
    ) -> list[tuple[list[int], float]]:
        if not 1 <= n <= MAX_GUESSES:
            raise HierdecodeError(f"cannot make {n} guesses; ask for 1 to {MAX_GUESSES}")
        if not symbols or not 0 <= min(symbols) <= max(symbols) <= sys.maxunicode:
            return []
        beam, width = 10 + 2.5 * np.log(n), 20 + 4 * n
        found = transduce(self.automaton, read, written, symbols[::-1], n, beam, width)
        return [(output[::-1], cost) for output, cost in found]


def _is_side(side: np.ndarray, graphones: int, limit: int) -> bool:
    return bool(
        side.dtype == np.int32
        and side.ndim == 2
        and side.size > 0
        and len(side) == graphones
        and side[:, 0].min() >= 0
        and NOTHING <= side.min() <= side.max() < limit
    )
