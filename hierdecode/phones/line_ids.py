"""Telling a line's id from its first phone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from hierdecode.phones.notation import detect_notation, is_phonemes
from hierdecode.phones.phone_set import CMUDICT, PhoneSet

_FIRST_FIELD = r"""\s*["']?([^\s,;|"']+?)["':]?(?:\s*[,;|]\s*|\s+|$)"""
_TWO_CELLS = r'"?([A-Za-z]+)"?[,;]"?(?!\s|eword|esyll)([^,;"]+)"?'
_NUMBERED = r"(?=.*\d)[\w.=+@/\\-]+|\S+\.[a-z\d]{3,4}"
_MISAKI_WORD = r"[a-z]{1,3}[AIOWY][a-z]{0,2}|[AIOWY][a-z]?"


@dataclass(frozen=True)
class IdSplitter:
    """A line speaks for itself. Its neighbours settle only what it leaves open: `AA<tab>AY`, or `FIRST HH AY`."""

    phone_set: PhoneSet
    has_tabbed_ids: bool = False
    has_word_ids: bool = False
    has_ids_throughout: bool = False  # such as AA, AB, AC, AD, AE, of which some are phones

    @classmethod
    def of(cls, sample: Sequence[str], phone_set: PhoneSet) -> "IdSplitter":
        plain, trusting = cls(phone_set), cls(phone_set, has_word_ids=True)
        has_tabbed_ids = 2 * sum(plain._at_tab(text) is not None for text in sample) >= len(sample)
        # One word before phonemes may be a slip, but not a new one on every line.
        words = {split[0] for text in sample if (split := trusting._at_space(text))}
        are_distinct = len({text.split()[0] for text in sample}) == len(sample) > 1 and 3 * len(words) >= 2 * len(
            sample
        )
        return cls(
            phone_set,
            has_tabbed_ids,
            are_distinct and (len(words) > 3 or max(map(len, words)) > 2),
            are_distinct and len(words) > 3 and all(map(str.isalpha, words)),
        )

    def __call__(self, text: str) -> tuple[str | None, str]:
        return self._at_tab(text) or self._at_space(text) or (None, text)

    def _at_tab(self, text: str) -> tuple[str, str] | None:
        """What stands before a tab is an id, unless tabs are only the spaces between phones or words."""
        first, tab, rest = text.lstrip().partition("\t")
        cells = None if tab else re.fullmatch(_TWO_CELLS, text.strip())  # a lone comma serves as a tab
        if cells and (" " in cells[2] or self.has_tabbed_ids) and detect_notation(cells[2]) != "espeak":
            return cells[1], cells[2]
        first, rest = first.strip().strip('"'), rest.strip()
        if not tab or ("\t" in rest and " " not in rest and self._fits(first)) or (" " in first and not rest):
            return None
        is_one_field = " " not in first and "\t" not in rest
        is_unlike = first.isascii() != rest.isascii() and not first.islower()
        if is_one_field and (" " in rest or is_unlike or self.has_tabbed_ids):
            return first, rest
        return None if self._fits(first) else (first, rest)

    def _at_space(self, text: str) -> tuple[str, str] | None:
        """A first field is an id only if it could not be a mistyped phone."""
        match = re.match(_FIRST_FIELD, text)
        if not match or not any(map(str.isalnum, match[1])):
            return None
        first, rest = match[1], text[match.end() :]
        if self.has_ids_throughout or first in self.phone_set.ids:
            return (first, rest) if self.has_ids_throughout else None
        if self.phone_set != CMUDICT and self._fits(rest) and detect_notation(rest) != "ipa":
            is_long = len(first) > max(map(len, self.phone_set.symbols[:1000])) or re.search(r"[a-z]\d|\d\d", first)
            is_numbered = is_long and re.fullmatch(_NUMBERED, first) and first[:-1] not in self.phone_set.ids
            return (first, rest) if (is_numbered or self.has_word_ids) and not self._fits(first) else None
        notation = detect_notation(rest)
        if notation == "ipa":
            is_word = (
                first == "SIL"
                or first.endswith("*")
                or (re.fullmatch(_MISAKI_WORD, first) and "ˈ" in rest and not re.search("ː|[aeoɔ][ɪʊ]", rest))
            )
            is_id = not is_word and re.search(r"[\dA-Z]|\.[a-z]{3,4}$", first) is not None and first.isascii()
        elif notation in ("espeak", "x-sampa") or (
            notation is None and rest and detect_notation(text) in ("espeak", "x-sampa")
        ):
            is_id = re.fullmatch(r"[A-Za-z]*[_.-]?\d{2,}[\w.-]*|\d+|(utt|u|id|s|line)[_-]?\d+", first) is not None
        elif first.isalpha():
            other_case = first[-1].islower() == rest.isupper()
            is_unknown = (other_case and len(first) == 1) or not is_phonemes(first)
            is_id = (other_case or self.has_word_ids) and is_unknown and notation is not None and first.isascii()
        else:
            is_slip = re.fullmatch(r"(?i)[AEIOU][A-Z]\d|[\[({/<`].*|.*\*", first)
            is_id = not is_slip and not is_phonemes(first) and (first.isascii() or notation is not None)
            is_id = is_id and (self.phone_set == CMUDICT or notation is not None or self.has_word_ids)
        return (first, rest) if is_id else None

    def _fits(self, text: str) -> bool:
        return is_phonemes(text, self.phone_set)
