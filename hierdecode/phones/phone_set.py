"""The units of one model: phones, or the letters of a script. English has CMUdict's 39 phones."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType

from hierdecode.io.errors import HierdecodeError

MAX_UNITS = 30_000


@dataclass(frozen=True, repr=False)
class PhoneSet:
    """Everywhere else a unit is its index in `symbols`. Sets are equal if their symbols and their order are."""

    symbols: tuple[str, ...]
    language: str | None = field(default=None, compare=False)  # its code, if it is known
    unnamed: str = field(default="", compare=False)  # the sound that espeak-ng prints as ?? in that language

    def __post_init__(self) -> None:
        if len(self.symbols) > MAX_UNITS:
            raise HierdecodeError(f"{len(self.symbols):,} units are more than {MAX_UNITS:,}; use a smaller set")
        if not (isinstance(self.language, str | None) and isinstance(self.unnamed, str)):
            raise ValueError("the language is not text")
        if not all(isinstance(symbol, str) and symbol for symbol in self.symbols) or len(self.ids) < len(self):
            raise ValueError("the units are not distinct symbols")

    @cached_property
    def ids(self) -> Mapping[str, int]:
        return {symbol: unit for unit, symbol in enumerate(self.symbols)}

    def names(self, units: Iterable[int]) -> tuple[str, ...]:
        return tuple(map(self.symbols.__getitem__, units))

    def __hash__(self) -> int:
        return hash((len(self), self.symbols[:8]))  # a key of caches, where 30,000 symbols would be slow

    def __len__(self) -> int:
        return len(self.symbols)

    def __repr__(self) -> str:
        return f"<PhoneSet of {len(self):,}: {' '.join(self.symbols[:10])}{' ...' * (len(self) > 10)}>"


PHONES = (
    "AA", "AE", "AH", "AO", "AW", "AY", "B", "CH", "D", "DH", "EH", "ER", "EY", "F", "G", "HH", "IH", "IY", "JH", "K",
    "L", "M", "N", "NG", "OW", "OY", "P", "R", "S", "SH", "T", "TH", "UH", "UW", "V", "W", "Y", "Z", "ZH",
)  # fmt: skip
PHONE_IDS = MappingProxyType({phone: index for index, phone in enumerate(PHONES)})
WORD_BREAK = len(PHONES)
CMUDICT = PhoneSet(PHONES)
VOWEL_IDS = frozenset(index for index, phone in enumerate(PHONES) if phone[0] in "AEIOU")
IN_IPA = (
    "ɑ", "æ", "ə", "ɔ", "aʊ", "aɪ", "b", "tʃ", "d", "ð", "ɛ", "ɚ", "eɪ", "f", "ɡ", "h", "ɪ", "i", "dʒ", "k",
    "l", "m", "n", "ŋ", "oʊ", "ɔɪ", "p", "ɹ", "s", "ʃ", "t", "θ", "ʊ", "u", "v", "w", "j", "z", "ʒ",
)  # fmt: skip
