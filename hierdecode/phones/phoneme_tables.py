"""Finding the phonemes and the ids in a table."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain, takewhile
from typing import NamedTuple

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.tables import ID_NAMES, TEXT_NAMES, Line, Table, find_header

PHONEME_NAMES = r"(\w+_)?(phon(e|eme|etic)s?|ipa|arpabet|pronunciations?)(_\w+)?"
_RECORDING = r"(?i).+\.(wav|flac|mp3|ogg|opus|m4a|npy|pt)|[a-z]*[_-]?\d{3}[\w-]*"
_WIDEST_FILE_LIST = 6

IsPhonemes = Callable[[str], bool]


class Layout(NamedTuple):
    table: Table
    phonemes: int
    ids: int | None
    context: int | None = None


def find_layout(sample: Sequence[Line], column: str | None, is_phonemes: IsPhonemes, escaped: bool) -> Layout | None:
    """None for lines of phonemes, with or without ids. `column` names the phonemes' column."""
    wanted = None if column is None else "_".join(column.lower().split())

    def below(table: Table) -> list[list[str]]:
        return [table.cells(text) for number, text in sample if number > table.header_line]

    def is_header(table: Table) -> bool:
        return _is_header(table, below(table), is_phonemes)

    table = find_header(sample, lambda table: wanted in table.names, escaped) if wanted else None
    if table is None:
        above_data = list(takewhile(lambda line: not _holds_phonemes(line[1], is_phonemes), sample))
        table = find_header(above_data[::-1], is_header, escaped)
    if table is not None:
        phonemes = _phoneme_column(table, _filled_columns(below(table), is_phonemes), wanted)
        context = table.column("context", but=phonemes)
        is_first_id = phonemes and 0 not in (table.column(*TEXT_NAMES, "word"), table.column(PHONEME_NAMES), context)
        ids = table.column(*ID_NAMES, but=phonemes)
        return Layout(table, phonemes, 0 if ids is None and is_first_id else ids, context)
    if column is not None and sample:
        raise HierdecodeError(f"no header names a column '{column}'; add a header, or leave out --column")
    table, texts = Table("\t", escaped=escaped), [text.strip() for _, text in sample]
    lists = (_file_list(sample, separator, is_phonemes) for separator in "|;,")
    return _headless(table, list(map(table.cells, texts)), is_phonemes) or next(filter(None, lists), None)


def _file_list(sample: Sequence[Line], separator: str, is_phonemes: IsPhonemes) -> Layout | None:
    """As speech synthesis has them: a recording, its phonemes, and a speaker, a language or the text, between bars."""
    title = [number for number, _ in takewhile(lambda line: separator not in line[1], sample)]
    title = title * (not any(is_phonemes(text) for _, text in sample[: len(title)]))
    texts = [text.strip() for _, text in sample[len(title) :] if any(map(str.isalnum, text))]
    widths = Counter(len(re.findall(rf"(?<!\s)[{separator}]", text.rstrip(separator))) + 1 for text in texts)
    width = widths.most_common(1)[0][0] if widths else 0
    if not 2 <= width <= _WIDEST_FILE_LIST or 2 * widths[width] <= len(texts) or any("\t" in text for text in texts):
        return None
    table = Table(separator, ("",) * width, max(title, default=0))
    rows = [cells for text in texts if len(cells := table.cells(text, width)) >= width]
    columns = list(zip(*rows, strict=False))[:width]
    ids = next((at for at, cells in enumerate(columns) if all(re.fullmatch(_RECORDING, cell) for cell in cells)), None)
    filled = [at for at in _filled_columns(rows, is_phonemes) if at != ids and at < width]
    filled = [at for at in filled if any(" " in cell for cell in columns[at])] or filled
    # With nothing but a name before them, the bars may as well part words.
    if ids is None or len(filled) != 1 or (ids == 0 and all(map(is_phonemes, chain(*columns[1:])))):
        return None
    return Layout(table, filled[0], ids)


def _headless(table: Table, rows: list[list[str]], is_phonemes: IsPhonemes) -> Layout | None:
    """Tab-separated rows other than an id and its phonemes, such as those with a score or a transcript."""
    width = len(rows[0]) if rows else 0
    if width < 2 or any(len(row) != width for row in rows) or (width == 2 and " " not in rows[0][0]):
        return None
    filled = _filled_columns(rows, is_phonemes)
    if len(filled) != 1 or (width, filled[0]) == (2, 1) or not all(map(any, zip(*rows, strict=True))):
        return None
    if len(rows) == 1 and " " not in rows[0][filled[0]]:  # tabs between phones, one of them mistyped
        return None
    ids = 0 if filled[0] else 1
    return Layout(table, filled[0], None if any(" " in row[ids] for row in rows) else ids)


def _holds_phonemes(text: str, is_phonemes: IsPhonemes) -> bool:
    cells = re.split(r"[\t,;]", text[:10_000])
    return any(len(cell) > 4 and is_phonemes(cell) for cell in reversed(cells)) or is_phonemes(text)


def _is_header(table: Table, below: list[list[str]], is_phonemes: IsPhonemes) -> bool:
    names, is_named = table.names, table.column(PHONEME_NAMES) is not None
    if table.separator == " ":
        return is_named and len(names) == 2 and table.column(ID_NAMES[0], "word") == 0
    if is_named or len(names) == 1:
        return is_named and (len(names) > 1 or all(not any(row[1:]) or is_phonemes(row[0]) for row in below))
    # Under other names, it must differ from a first row whose phonemes are merely wrong.
    is_plain = all(re.fullmatch(r"[^\W\d_]*", name) for name in names)
    has_ids = table.column(*ID_NAMES) is not None or (is_plain and all(re.search(r"\d", row[0]) for row in below))
    return has_ids and any(at < len(names) for at in _filled_columns(below, is_phonemes))


def _phoneme_column(table: Table, filled: list[int], wanted: str | None) -> int:
    names = table.names
    if wanted is not None:
        if wanted not in names:
            raise HierdecodeError(f"there is no column '{wanted}'; choose one of: {', '.join(filter(None, names))}")
        return names.index(wanted)
    named = [at for at, name in enumerate(names) if re.fullmatch(PHONEME_NAMES, name)]
    filled = [at for at in filled if at < len(names) and at != table.column(*ID_NAMES)]
    candidates = [at for at in named if at in filled] or filled or named
    if len(candidates) != 1:
        choices = ", ".join(names[at] for at in candidates or range(len(names)))
        raise HierdecodeError(f"several columns may hold phonemes; choose with --column: {choices}")
    return candidates[0]


def _filled_columns(rows: list[list[str]], is_phonemes: IsPhonemes) -> list[int]:
    """Those that mostly hold phonemes."""
    width = min(max(map(len, rows), default=0), 100)
    columns = ([row[at] for row in rows if at < len(row) and row[at]] for at in range(width))
    return [at for at, cells in enumerate(columns) if cells and 2 * sum(map(is_phonemes, cells)) > len(cells)]
