"""How text becomes the symbols of a chain (words, characters or phonemes), and symbols become text again."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.markov.prose import split_items
from hierdecode.markov.sequences import END_ID, Sequences
from hierdecode.text.sentences import CLOSERS, SENTENCE_MARKS, is_abbreviation

_TRAILING = SENTENCE_MARKS + CLOSERS + ",;:，、；：،؛"
_UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uff65\U00020000-\U000323af"  # Chinese and Japanese
_SINGLE_OPENER, _SINGLE_CLOSER = re.compile(r"‘|(?<![\w.,;:!?])'\w"), re.compile(r"['’](?<=[.,;:!?].)(?!\w)")
_BEFORE_PUNCTUATION = re.compile(rf" (?=[{re.escape(_TRAILING)}]+(?: |$))")
_PAIRS = dict(zip('"“„«([「『（', '"”“»)]」』）', strict=True))


class Unit(ABC):
    name: str
    default_order: int

    @abstractmethod
    def read(self, line_batches: Iterable[list[str]], split: str) -> Sequences:
        """A corpus's items."""

    @abstractmethod
    def symbols(self, text: str) -> list[str]:
        """The symbols of one item, or of its beginning."""

    @abstractmethod
    def text(self, symbols: Sequence[str]) -> str: ...

    def order_or_default(self, order: int | None) -> int:
        return self.default_order if order is None else order

    def length(self, symbol: str) -> int:
        """What a symbol counts for in limits on length."""
        return 1


class Words(Unit):
    """A run of closing punctuation is a symbol of its own, which is written straight after the word before it."""

    name, default_order = "word", 1

    def __init__(self) -> None:
        self._pieces = re.compile(rf"[{_UNSPACED}]|[^{_UNSPACED}]+")
        self._joint = re.compile(rf" (?:(?=[{_UNSPACED}])|(?<=[{_UNSPACED}] ))")
        self._quote_or_bracket = re.compile(f"[{re.escape(''.join([*_PAIRS, *_PAIRS.values()]))}]")

    def read(self, line_batches: Iterable[list[str]], split: str) -> Sequences:
        return split_items(line_batches, split).split(self._chunk_symbols)

    def symbols(self, text: str) -> list[str]:
        return [*chain.from_iterable(map(self._chunk_symbols, unicodedata.normalize("NFC", text).split()))]

    def text(self, symbols: Sequence[str]) -> str:
        text = _BEFORE_PUNCTUATION.sub("", " ".join(symbols))
        return self._balanced((text if text.isascii() else self._joint.sub("", text)).lstrip())

    def length(self, symbol: str) -> int:
        return int(bool(symbol.strip(_TRAILING + " ")))

    def _chunk_symbols(self, chunk: str) -> list[str]:
        word = chunk.rstrip(_TRAILING)
        if not word:
            return [chunk if chunk in (".", ",") else " " + chunk]  # French sets a space before ! and »
        tail = chunk[len(word) :]
        if tail and (tail[0] in "'’" or (tail[0] == "." and is_abbreviation(word + "."))):
            word, tail = word + tail[0], tail[1:]
        pieces = [word] if word.isascii() else self._pieces.findall(word)
        return [*pieces, tail] if tail else pieces

    def _balanced(self, text: str) -> str:
        """A chain forgets an open quotation or bracket: close those left open, and drop closers of nothing."""
        if _SINGLE_CLOSER.search(text):  # anywhere but after punctuation, it may be an apostrophe
            opened = _SINGLE_OPENER.search(text)
            unopened = opened.start() if opened else len(text)
            text = _SINGLE_CLOSER.sub("", text[:unopened]) + text[unopened:]
        if not self._quote_or_bracket.search(text):
            return text
        awaited: list[str] = []

        def kept(match: re.Match[str]) -> str:
            mark, before = match.group(), text[max(match.start() - 2, 0) : match.start()]
            opens = mark in _PAIRS and (mark != '"' or before[-1:] in " ([-—")
            if awaited and mark == awaited[-1]:
                return "" if opens and mark == '"' and text[match.end() :][:1].isalnum() else awaited.pop()
            if opens and not before.endswith((":", ":-")):
                awaited.append(_PAIRS[mark])
            return mark if opens or before in (" :", " ;", ":-", ";-") else ""  # a smiley closes nothing

        return self._quote_or_bracket.sub(kept, text) + "".join(reversed(awaited))


class Characters(Unit):
    name, default_order = "char", 3

    def read(self, line_batches: Iterable[list[str]], split: str) -> Sequences:
        spaced = split_items(line_batches, split).split(lambda chunk: chunk + " ")
        return Sequences(spaced.symbols, spaced.ids[np.roll(spaced.ids, -1) != END_ID])

    def symbols(self, text: str) -> list[str]:
        return list(re.sub(r"\s+", " ", unicodedata.normalize("NFC", text)))

    def text(self, symbols: Sequence[str]) -> str:
        return "".join(symbols)


class Phones(Unit):
    """An item is a line of a phoneme file, or the pronunciation of one word of ordinary text."""

    name, default_order = "phoneme", 2

    def read(self, line_batches: Iterable[list[str]], split: str) -> Sequences:
        from hierdecode.markov.phoneme_corpus import phone_sequences  # other units need no lexicon

        return phone_sequences([*chain.from_iterable(line_batches)])

    def symbols(self, text: str) -> list[str]:
        from hierdecode.markov.phoneme_corpus import phone_names
        from hierdecode.phones.notation import parse_phonemes

        return phone_names(parse_phonemes(text))

    def text(self, symbols: Sequence[str]) -> str:
        return " ".join(symbols)


def unit_named(name: str) -> Unit:
    for kind in (Words, Characters, Phones):
        if kind.name == name:
            return kind()
    raise HierdecodeError(f"there is no unit {name!r}; choose word, char or phoneme")


def shown(symbols: Iterable[Hashable], unit: Unit | None) -> str:
    """Symbols for a table or a diagram, where a space that is a symbol must be visible."""
    if isinstance(unit, Characters):
        text = "".join(map(str, symbols)).replace(" ", "␣")
    else:
        text = " ".join(str(symbol).strip() or "␣" for symbol in symbols)
    return text if text.isprintable() else "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
