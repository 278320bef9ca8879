"""What each column of a recogniser's output stands for: phones, letters, a word break or the blank."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import groupby, product
from math import prod
from typing import NamedTuple

import numpy as np

from hierdecode.evidence.ctc.label_list import Columns
from hierdecode.evidence.ctc.pieces import WordPiece, has_marks, is_break, is_special, is_unspaced, read_pieces
from hierdecode.io.errors import HierdecodeError
from hierdecode.phones.notation import detect_notation, symbol_phones
from hierdecode.phones.phone_set import CMUDICT, PhoneSet
from hierdecode.phones.phonemes import Phonemes
from hierdecode.phones.segments import segments_of
from hierdecode.phones.symbols import notation_of_set, parse_symbols
from hierdecode.text.words import letters_of

LETTERS = "letters"  # as a notation, for an alphabet that looks like phones
_PHONE_BREAK_NAMES = frozenset({"sil", "sp", "space", "_", "-"})
_IPA_SIGNS, _SHARED_WITH_ALPHABETS = frozenset("ɪʃɹʊʌɑʒːɚɝʁɡˈ"), frozenset("ðθŋəɛɔ")
_IN_CONTEXT = r"[^-+\s]+->?(?P<phone>[^-+\s]+)(?:\+[^-+\s]+)?"
_LEAST_READING = 0.02
_LEAST_KNOWN_SHARE = 0.5
_NEARLY_ALL = 0.9


class Spelling(NamedTuple):
    """With no units, the blank or the word break."""

    units: tuple[int, ...]
    starts_word: bool = False
    ends_word: bool = False
    unspaced: bool = False  # a word may start or end with it, and no break say so


_BLANK, _BREAK = Spelling(()), Spelling((), True, True)
Readings = dict[Spelling, float]


@dataclass(frozen=True, eq=False)
class Labels:
    """The search reads *merged* columns: one for each of the `spellings`, then the blank, then the word break."""

    columns: Columns
    phone_set: PhoneSet
    readings: tuple[Readings, ...]  # for each label, the share of its probability that each spelling gets
    pieces: tuple[WordPiece, ...] = ()  # for each label, unless they are phones

    @classmethod
    def of(cls, columns: Columns, notation: str | None = None, lexicon_phones: PhoneSet = CMUDICT) -> "Labels":
        names = {column: name for column, name in enumerate(columns.names) if column != columns.blank}
        names = _without_neighbours(names)
        sounds = [name.strip() for name in names.values() if name and not is_break(name) and not is_special(name)]
        if notation == LETTERS or has_marks(sounds):
            return cls._of_letters(columns, names)
        notation = notation or _notation(sounds)
        if notation == "ipa" and _can_spell_any_ipa(lexicon_phones):
            sounds = [name for name in sounds if name.lower() not in _PHONE_BREAK_NAMES]
            read = {name: _readings(name, partial(parse_symbols, phone_set=lexicon_phones)) for name in sounds}
            return cls._of_phones(columns, names, lexicon_phones, read)
        if lexicon_phones != CMUDICT and _are_its_phones(sounds, notation, lexicon_phones):
            own = dict.fromkeys(sound for sound in sounds if sound.lower() not in _PHONE_BREAK_NAMES)
            own |= dict.fromkeys(sound for sound in sounds if sound in lexicon_phones.ids)
            phone_set = lexicon_phones if own.keys() == lexicon_phones.ids.keys() else PhoneSet(tuple(own))
            return cls._of_phones(
                columns, names, phone_set, {name: {Spelling((phone_set.ids[name],)): 1} for name in own}
            )
        if not notation:
            return cls._of_letters(columns, names)
        english = partial(symbol_phones, notation=notation)
        read = {name: _readings(name, english) for name in sounds if name.lower() not in _PHONE_BREAK_NAMES}
        if sum(map(bool, read.values())) <= _LEAST_KNOWN_SHARE * len(read):
            raise HierdecodeError(f"most labels are not phones in {notation}; give a --lexicon in their phones")
        return cls._of_phones(columns, names, CMUDICT, read)

    @classmethod
    def _of_phones(
        cls, columns: Columns, names: Mapping[int, str], phone_set: PhoneSet, read: Mapping[str, Readings]
    ) -> "Labels":
        readings: list[Readings] = [{_BLANK: 1} for _ in columns.names]
        for column, name in names.items():
            parts_words = is_break(name) or name.lower() in _PHONE_BREAK_NAMES
            readings[column] = read.get(name.strip()) or {_BREAK if parts_words else _BLANK: 1}
        return cls(columns, phone_set, tuple(readings))

    @classmethod
    def _of_letters(cls, columns: Columns, names: Mapping[int, str]) -> "Labels":
        by_column = read_pieces(names)
        pieces = tuple(by_column.get(column, WordPiece()) for column in range(len(columns.names)))
        # Some models have "peut-être" as a word and others "worn out", so a hyphen may be a letter or not.
        spelt = [letters_of(piece.text) or "-" * (piece.text == "-") for piece in pieces]
        if not any(spelt):
            raise HierdecodeError("no label is a letter, a digit or a phone; check the labels")
        letters = PhoneSet(tuple(sorted(set("".join(spelt)))))
        readings = []
        for piece, text in zip(pieces, spelt, strict=True):
            units = tuple(map(letters.ids.__getitem__, text))
            roles = [Spelling(units, piece.starts_word, piece.ends_word, is_unspaced(text))] if units else []
            if text in ("", "-"):  # punctuation may stand inside a word or between two
                marked = piece.starts_word or piece.ends_word
                roles += [_BREAK] if marked else [_BLANK, _BREAK] if piece.text else [_BLANK]
            readings.append(dict.fromkeys(roles, 1.0))
        return cls(columns, letters, tuple(readings), pieces)

    @cached_property
    def spellings(self) -> tuple[Spelling, ...]:
        """Every single unit, at its own index, then whatever else the labels spell."""
        names = enumerate(self.phone_set.symbols)
        singles = (Spelling((unit,), unspaced=bool(self.pieces) and is_unspaced(name)) for unit, name in names)
        found = (spelling for options in self.readings for spelling in options if spelling.units)
        return tuple(dict.fromkeys([*singles, *found]))

    @cached_property
    def marks_words(self) -> bool:
        if self.pieces:
            return any(piece.starts_word or piece.ends_word for piece in self.pieces)
        return any(_BREAK in options for options in self.readings)

    @cached_property
    def are_letters(self) -> bool:
        """Also where a lexicon has letters for its phones, as flashlight's do."""
        symbols = self.phone_set.symbols
        return bool(self.pieces) or (
            all(re.fullmatch(r"[^\W\d_]|['-]", each) for each in symbols) and not _notation([*symbols])
        )

    @cached_property
    def are_pieces(self) -> bool:
        return bool(self.pieces) and any(len(spelling.units) > 1 for spelling in self.spellings)

    @cached_property
    def are_plain(self) -> bool:
        """Whether they write nothing that is spoken otherwise, as capitals, digits, accents and punctuation are."""
        return re.fullmatch("[a-z']*", "".join(piece.text for piece in self.pieces)) is not None

    def greedy_units(self, costs: np.ndarray) -> tuple[int, ...]:
        """From costs[steps, merged columns]."""
        columns = (column for column, _ in groupby(costs.argmin(axis=1).tolist()) if column < len(self.spellings))
        return tuple(unit for column in columns for unit in self.spellings[column].units)

    def merged(self, chances: np.ndarray) -> np.ndarray:
        """From probabilities[frames, labels] to those of the merged columns."""
        labels, shares, firsts = self._sums
        return np.add.reduceat(chances[:, labels] * shares, firsts, axis=1)

    @cached_property
    def _sums(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The terms of each merged column, as labels and shares, and where each column's terms begin."""
        terms: dict[Spelling, list[tuple[int, float]]] = {each: [] for each in (*self.spellings, _BLANK, _BREAK)}
        for label, options in enumerate(self.readings):
            for spelling, share in options.items():
                terms[spelling].append((label, share))
        sums = [each or [(0, 0.0)] for each in terms.values()]
        labels, shares = zip(*(term for each in sums for term in each), strict=True)
        return np.array(labels), np.array(shares, np.float32), np.cumsum([0, *map(len, sums[:-1])])


def _without_neighbours(names: dict[int, str]) -> dict[int, str]:
    """Diphones and triphones, such as `AA-B` and `AA-B+IY`, stand for their own phone, here B."""
    found = {column: re.fullmatch(_IN_CONTEXT, name.strip()) for column, name in names.items()}
    phones = {column: match["phone"] for column, match in found.items() if match}
    return names | phones if 2 * len(phones) > len(names) and _notation(sorted({*phones.values()})) else names


def _notation(names: list[str]) -> str | None:
    """None for letters. Many letters and subwords are phones' names too, and some alphabets borrow from IPA."""
    notation = detect_notation(" ".join(names))
    if notation in (None, "ipa"):
        characters = set("".join(names))
        is_ipa = characters & _IPA_SIGNS and len(characters & (_IPA_SIGNS | _SHARED_WITH_ALPHABETS)) > 1
        return "ipa" if is_ipa and sum(_is_symbol(name, "ipa") for name in names) > len(names) / 2 else None
    known = sum(name.lower() in _PHONE_BREAK_NAMES or _is_symbol(name, notation) for name in names)
    return notation if known >= _NEARLY_ALL * len(names) else None


def _are_its_phones(names: list[str], notation: str | None, phones: PhoneSet) -> bool:
    if notation == "ipa" and re.search("[ðŋθɐ-˿]", "".join(phones.symbols)):
        return True
    return len(phones.ids.keys() & names) >= _NEARLY_ALL * len(phones)


def _is_symbol(name: str, notation: str) -> bool:
    try:
        symbol_phones(name, notation)
    except HierdecodeError:
        return False
    return True


def _can_spell_any_ipa(phones: PhoneSet) -> bool:
    """As a set of single segments can, where "aɪ" is two. Labels are then read in it, each as its nearest phones."""
    is_ipa = phones.language is not None and notation_of_set(phones) == "ipa"
    return is_ipa and all(len(segments_of(symbol)) == 1 for symbol in phones.symbols)


def _readings(name: str, parse: Callable[[str], Phonemes]) -> Readings:
    try:
        rows = parse(name).weights[:, :-1]
    except HierdecodeError:
        return {}
    choices = [[(unit, float(row[unit])) for unit in np.flatnonzero(row > _LEAST_READING).tolist()] for row in rows]
    if not 0 < len(choices) <= 4:
        return {}
    return {
        Spelling(tuple(unit for unit, _ in choice)): prod(share for _, share in choice) for choice in product(*choices)
    }
