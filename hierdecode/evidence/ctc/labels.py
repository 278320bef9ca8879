"""What each column of a recogniser's output stands for: phones, letters, a word break or the blank."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.lexicon.spellings import LETTERS, letter_units
from hierdecode.phones.inventory import PHONES, WORD_BREAK
from hierdecode.phones.notation import detect_notation, symbol_phones

MAX_LABELS = 5000
# Likeliest first: where several occur, the later ones mean something else.
BLANK_NAMES = (
    "<blank>", "<blk>", "<ctc_blank>", "[blank]", "blank", "<b>", "<pad>", "[pad]", "<eps>", "ε", "_", "", "-",
)  # fmt: skip
_BREAK_NAMES = frozenset({"|", "_", "-", "▁", "ġ", "<space>", "[space]", "<sp>", "<sil>", "[sil]"})
_PHONE_BREAK_NAMES = frozenset({"sil", "sp", "space"})
_SPECIAL = r"<.*>|\[.*\]|#\d+"
_WORD_START_MARKS = "▁Ġ "
_LEAST_READING = 0.02
_LEAST_KNOWN_SHARE = 0.5


class Spelling(NamedTuple):
    units: tuple[int, ...]
    starts_word: bool = False  # as SentencePiece marks it


Readings = dict[Spelling, float]


@dataclass(frozen=True, eq=False)
class Labels:
    names: tuple[str, ...]
    blank: int
    are_letters: bool
    spellings: tuple[Spelling, ...]  # every single unit, then whatever longer labels spell
    shares: np.ndarray  # float32[labels, spellings + 2]: how a label divides among spellings, the blank and the break

    @classmethod
    def of(cls, labels: Sequence[str] | Mapping[str, int], notation: str | None = None) -> "Labels":
        """From the labels in column order, or from each label's column, as in Hugging Face's vocab.json."""
        names = _in_column_order(labels)
        bare = [_unquoted(name) for name in names]
        blank = _blank_column(bare)
        breaks = {column for column, name in enumerate(bare) if name.isspace() or name.strip().lower() in _BREAK_NAMES}
        sounds = {
            column: name
            for column, name in enumerate(bare)
            if name and column not in {blank, *breaks} and not re.fullmatch(_SPECIAL, name)
        }
        notation = notation or _notation([name.strip() for name in sounds.values()])
        if notation:
            breaks |= {column for column, name in sounds.items() if name.lower() in _PHONE_BREAK_NAMES}
        readings = {
            column: _phone_readings(name, notation) if notation else _letter_readings(name)
            for column, name in sounds.items()
            if column not in breaks
        }
        if sum(map(bool, readings.values())) <= _LEAST_KNOWN_SHARE * len(readings):
            raise HierdecodeError("the labels are not English letters, ARPAbet or IPA; check the label file")
        singles = [Spelling((unit,)) for unit in range(len(PHONES if notation else LETTERS))]
        found = (spelling for options in readings.values() for spelling in options)
        columns = {spelling: at for at, spelling in enumerate(dict.fromkeys([*singles, *found]))}
        shares = np.zeros((len(names), len(columns) + 2), np.float32)
        for column in range(len(names)):
            for spelling, share in readings.get(column, {}).items():
                shares[column, columns[spelling]] = share
            if not readings.get(column):  # what spells nothing, such as <s> or a comma, is as good as a blank
                shares[column, -1 if column in breaks and column != blank else -2] = 1
        return cls(names, blank, notation is None, tuple(columns), shares)

    @property
    def unit_count(self) -> int:
        return len(LETTERS if self.are_letters else PHONES)

    @property
    def has_break(self) -> bool:
        return bool(self.shares[:, -1].any())


def _in_column_order(labels: Sequence[str] | Mapping[str, int]) -> tuple[str, ...]:
    if len(labels) > MAX_LABELS:
        raise HierdecodeError(f"{len(labels):,} labels are more than {MAX_LABELS:,}; use phones, letters or subwords")
    if isinstance(labels, Mapping):
        if {column for column in labels.values() if type(column) is int} != set(range(len(labels))):
            raise HierdecodeError(f"the labels' columns must be 0 to {len(labels) - 1}, each once; check the labels")
        labels = sorted(labels, key=labels.__getitem__)
    if not all(isinstance(name, str) for name in labels):
        raise HierdecodeError("a label is not text; give a string for each column")
    return tuple(labels)


def _unquoted(name: str) -> str:
    quoted = re.fullmatch(r"""\s*(['"])(.*)\1,?\s*""", name)
    return quoted[2] if quoted else name


def _blank_column(names: list[str]) -> int:
    folded = [name.lower() if name.isspace() else name.strip().lower() for name in names]
    for blank in BLANK_NAMES:
        if blank in folded:
            return folded.index(blank)
    raise HierdecodeError(f"none of the {len(names)} labels is the CTC blank; put <blank> at its column's place")


def _notation(names: list[str]) -> str | None:
    """None for letters. Many letters and subwords are phones' names too, so nearly all must be."""
    notation = detect_notation(" ".join(names))
    if notation in (None, "ipa"):
        return notation if sum(bool(re.search("[ðŋθɐ-ʯ]", name)) for name in names) > 1 else None
    known = sum(name.lower() in _PHONE_BREAK_NAMES or _is_symbol(name, notation) for name in names)
    return notation if known >= 0.9 * len(names) else None


def _is_symbol(name: str, notation: str) -> bool:
    try:
        symbol_phones(name, notation)
    except HierdecodeError:
        return False
    return True


def _phone_readings(name: str, notation: str) -> Readings:
    if not _is_symbol(name, notation):
        return {}
    rows = symbol_phones(name, notation).weights[:, :WORD_BREAK]
    choices = [[(unit, float(row[unit])) for unit in np.flatnonzero(row > _LEAST_READING).tolist()] for row in rows]
    if not 0 < len(choices) <= 4:
        return {}
    return {
        Spelling(tuple(unit for unit, _ in choice)): prod(share for _, share in choice) for choice in product(*choices)
    }


def _letter_readings(name: str) -> Readings:
    units = letter_units(name.lstrip(_WORD_START_MARKS))
    return {Spelling(units, name[0] in _WORD_START_MARKS): 1.0} if units else {}
