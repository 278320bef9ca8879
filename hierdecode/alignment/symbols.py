"""Phones in the symbols of the user's dictionary, where the evidence or the acoustic model has others."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
from rapidfuzz.distance import Levenshtein

from hierdecode.alignment.results import EXTRA_SPEECH, AlignedPhone, AlignedWord, Alignment
from hierdecode.io.errors import HierdecodeError
from hierdecode.lexicon.lexicon import Lexicon
from hierdecode.phones.conversion import convert, matched_lengths
from hierdecode.phones.phone_set import PhoneSet


class OwnSymbols:
    def __init__(self, lexicon: Lexicon, evidence_phones: PhoneSet):
        self._lexicon, symbols = lexicon, lexicon.phone_set.symbols
        self._converted = {
            symbol: _converted(unit, lexicon.phone_set, evidence_phones) for unit, symbol in enumerate(symbols)
        }
        counts = Counter(lexicon.phone_set.names(lexicon.units.tolist()))
        self._own = {self._converted[symbol]: symbol for symbol, _ in counts.most_common()[::-1]}
        for unit, phone in enumerate(evidence_phones.symbols):
            self._own.setdefault((phone,), "".join(_converted(unit, evidence_phones, lexicon.phone_set)) or phone)

    def of_phone(self, phone: str) -> str:
        """The commonest symbol that converts to it, or else the nearest."""
        return self._own.get((phone,), phone)

    def of_alignment(self, alignment: Alignment) -> Alignment:
        words = [replace(word, phones=tuple(self._of_word(word))) for word in alignment.words]
        doubts = [
            replace(each, text=" ".join(map(self.of_phone, each.text.split()))) if each.reason == EXTRA_SPEECH else each
            for each in alignment.doubts
        ]
        return replace(alignment, words=tuple(words), doubts=tuple(doubts))

    def _of_word(self, word: AlignedWord) -> Iterator[AlignedPhone]:
        listed = [self._lexicon.pronunciations(spoken) for spoken in word.spoken]
        if not (word.phones and listed and all(listed)):
            yield from (
                replace(phone, text=self.of_phone(phone.text), rival=self._rival(phone)) for phone in word.phones
            )
            return
        aligned, names = [phone.text for phone in word.phones], self._lexicon.phone_set.names
        symbols: list[str] = []
        for variants in listed:  # each as the variant that goes on most like the aligned phones
            ways = [[*symbols, *names(variant.phones)] for variant in variants]
            symbols = min(ways, key=lambda way: Levenshtein.distance(said := self._said(way), aligned[: len(said)]))
        ends = np.cumsum([len(self._converted[symbol]) for symbol in symbols]).tolist()
        reached = matched_lengths(self._said(symbols), aligned)
        stops, done = [max(reached[end], 1) for end in ends[:-1]] + [len(aligned)], 0
        for stop, group in groupby(zip(stops, symbols, strict=True), lambda pair: pair[0]):
            rival = self._rival(min(word.phones[done:stop], key=lambda phone: phone.goodness))
            yield from _shared(word.phones[done:stop], [symbol for _, symbol in group], rival)
            done = stop

    def _rival(self, phone: AlignedPhone) -> str | None:
        return phone.rival and self.of_phone(phone.rival)

    def _said(self, symbols: Sequence[str]) -> list[str]:
        return [phone for symbol in symbols for phone in self._converted[symbol]]


def _converted(unit: int, source: PhoneSet, target: PhoneSet) -> tuple[str, ...]:
    try:
        readings = convert("", [unit], (), source, target)
    except HierdecodeError:
        return ()
    return target.names(readings[0].phones) if readings else ()


def _shared(phones: Sequence[AlignedPhone], symbols: list[str], rival: str | None) -> Iterator[AlignedPhone]:
    """The symbols share these phones' time evenly."""
    edges = np.linspace(phones[0].start, phones[-1].end, len(symbols) + 1).round(6).tolist()
    states, goodness = [state for phone in phones for state in phone.states], min(each.goodness for each in phones)
    stress = next((phone.stress for phone in phones if phone.stress is not None), None)
    for at, symbol in enumerate(symbols):
        own = tuple(state for state in states if edges[at] <= state[1] < edges[at + 1])
        yield AlignedPhone(symbol, edges[at], edges[at + 1], goodness, own, None if at else stress, rival)
