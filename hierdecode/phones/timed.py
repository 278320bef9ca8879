"""A timed phone a row, as Allosaurus, Kaldi's CTM, TIMIT, HTK and Audacity write them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.tables import ID_NAMES, Line, Table, find_header
from hierdecode.phones.arpabet import PAUSES_ONLY
from hierdecode.phones.phoneme_tables import PHONEME_NAMES
from hierdecode.phones.phonemes import BREAK_SYMBOL, Phonemes

_NUMBER = r"\d{1,15}(?:[.,]\d*)?(?:[eE][-+]?\d\d?)?"
_COLUMN_NAMES = (r"(start|begin|onset|xmin|tmin)\w*", r"(end|stop|offset|xmax|tmax|dur|length)\w*")
_PAUSE_SECONDS = 0.25  # a longer gap between two phones parts words
_TIMIT_RATE, _HTK_RATE = 16_000, 10_000_000


class TimedPhone(NamedTuple):
    line: int
    id: str | None
    start: float
    second: float  # its end or its duration
    symbol: str


class TimedLayout(NamedTuple):
    table: Table
    ids: int | None
    columns: tuple[int, ...]  # of the start, the end or duration, and the phone

    def phone(self, number: int, cells: list[str]) -> TimedPhone | None:
        start, second, symbol = (cells[at] if at < len(cells) else "" for at in self.columns)
        if not (re.fullmatch(_NUMBER, start) and re.fullmatch(_NUMBER, second)) or len(symbol.split()) > 1:
            return None
        times = (float(time.replace(",", ".")) for time in (start, second))
        return TimedPhone(number, None if self.ids is None else cells[self.ids], next(times), next(times), symbol)

    def utterances(self, lines: Iterable[Line]) -> Iterator[list[TimedPhone] | HierdecodeError]:
        """A new one begins where the id changes or the time starts again."""
        phones: list[TimedPhone] = []
        for row in self.table.rows(lines):
            if isinstance(row, HierdecodeError):
                yield row
            elif (phone := self.phone(*row)) is None:
                yield HierdecodeError(
                    "not a timed phone like the other rows; give two times and a phone", place=row.line
                )
            else:
                if phones and (phone.id != phones[-1].id or phone.start < phones[-1].start):
                    yield phones
                    phones = []
                phones.append(phone)
        if phones:
            yield phones


def find_timed_layout(sample: Sequence[Line], escaped: bool) -> TimedLayout | None:
    def named(table: Table) -> tuple[int, ...]:
        found = (table.column(names) for names in (*_COLUMN_NAMES, f"{PHONEME_NAMES}|label|symbol|text"))
        return tuple(at for at in found if at is not None)

    if header := find_header(sample, lambda table: len(set(named(table))) == 3, escaped):
        layouts = [TimedLayout(header, header.column(*ID_NAMES), named(header))]
    else:  # CTM has an id and a channel first
        tables = [Table(separator, escaped=escaped) for separator in "\t ;,"]
        layouts = [
            TimedLayout(table, ids, (at, at + 1, at + 2)) for table in tables for ids, at in ((0, 2), (None, 0), (0, 1))
        ]
    for layout in layouts:
        rows = [
            (number, layout.table.cells(text[:1000])) for number, text in sample if number > layout.table.header_line
        ]
        phones = [
            phone for row in rows if (phone := layout.phone(*row)) and not re.fullmatch(r"[\d.,]{3,}", phone.symbol)
        ]
        is_narrow = header or all(
            re.fullmatch(f"-?{_NUMBER}|", cell) for _, row in rows for cell in row[layout.columns[2] + 1 :]
        )
        if is_narrow and 4 * sum(bool(phone.symbol) for phone in phones) > 2 * len(rows):
            return layout
    return None


def parse_timed(phones: list[TimedPhone], parse: Callable[[str], Phonemes]) -> Phonemes:
    """With edges in seconds. Whole numbers count TIMIT's samples or HTK's 100 ns, or else give no edges."""
    phones = [phone for phone in phones if phone.symbol] or phones  # an empty label is a pause
    starts, second = np.array([phone[2:4] for phone in phones]).T
    ends = second if (second >= starts).all() and second[-1] > starts[-1] else starts + second
    plain, rate = parse(" ".join(phone.symbol for phone in phones)), 1
    if not (np.hstack([starts, ends]) % 1).any() and (typical := np.median(ends - starts)) > 5:
        if not 300 < typical < 10_000 and typical < 50_000:
            return plain
        rate = _TIMIT_RATE if typical < 10_000 else _HTK_RATE
    tokens = []
    for phone, start, end, following in zip(phones, starts, ends, [*starts[1:], 0], strict=True):
        tokens += [(phone.symbol, start)] + [(BREAK_SYMBOL, end)] * int(following - end > _PAUSE_SECONDS * rate)
    phonemes = parse(" ".join(symbol for symbol, _ in tokens))
    written = {symbol: "|" if symbol.lower() in ("sil", "sp", "pau", "h#") else symbol for symbol, _ in tokens}
    places = _token_of_each(phonemes.symbols, [written[symbol] for symbol, _ in tokens])
    edges = np.hstack([np.array([start for _, start in tokens] + [ends[-1]])[places], ends[-1]]) / rate
    probability = plain.break_probability or min(phonemes.break_probability, PAUSES_ONLY)
    return replace(phonemes, edges=np.maximum.accumulate(edges), break_probability=probability)


def _token_of_each(symbols: Sequence[str], tokens: Sequence[str]) -> np.ndarray:
    """A reader joins, splits and drops symbols, so they are matched to the written ones by their characters."""
    from rapidfuzz.distance import Levenshtein

    shown = ["" if symbol.startswith("(") else symbol.lower() for symbol in symbols]
    bare = [re.sub(r"(?<=.)_[bies]$|(?<=[a-z]{2})[012](?:_[bies])?$", "", token.lower()) for token in tokens]
    places = np.full(sum(map(len, shown)) + 1, sum(map(len, bare)))
    for _, start, end, other, other_end in Levenshtein.opcodes("".join(shown), "".join(bare)).as_list():
        places[start:end] = np.minimum(np.arange(other, other + end - start), other_end)
    firsts = places[list(accumulate(map(len, shown), initial=0))[:-1]]
    return np.searchsorted(np.cumsum(list(map(len, bare))), firsts, side="right")
