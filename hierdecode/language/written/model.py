"""What is learnt of capitals and marks from one text, and its file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hierdecode.io import storage
from hierdecode.io.storage import shipped_model
from hierdecode.language.written._features import Table
from hierdecode.language.written.crf import CASES, MARKS

FORMAT = storage.StoredFormat("written form", 1)
WEIGHT_UNIT = 1 / 12  # of a stored weight; a finer one gains nothing, and compresses worse
_TABLES, _ARRAYS = ("words", "marks", "cases"), ("first", "checks", "rows")
_ROWS_IN_BUCKET = 4
_MOSTLY_LOWER = 4  # the last step of a word's share of capitals that is below a half
COMMON_WORDS = 300  # enough to tell English from other languages


@dataclass(frozen=True, eq=False, repr=False)
class WrittenModel:
    """The scores of several models add up: one learnt from a user's English holds only how it differs from ours."""

    words: Table  # each word's class, and its share of capitals
    marks: Table
    cases: Table
    special: Mapping[str, str]  # for a word in the special case, unless that is all capitals: "McDonald"
    names: Mapping[str, str]  # the usual form of words that the text all but always writes with capitals
    glyphs: tuple[str, ...]  # comma, full stop, question mark, and what opens a question
    language: str | None

    def __post_init__(self) -> None:
        texts = [*self.special.values(), *self.names.values(), *self.glyphs, self.language or ""]
        if len(self.glyphs) != 4 or not set(map(type, texts)) <= {str}:
            raise ValueError("the spellings or the marks are not text")

    @classmethod
    def load(cls, path: Path | None = None) -> "WrittenModel":
        """By default, the shipped model of English."""
        with storage.load(path or shipped_model("written"), FORMAT) as stored:
            return cls.from_stored(stored.arrays, stored.metadata)

    @classmethod
    def from_stored(
        cls, arrays: Mapping[str, np.ndarray], metadata: Mapping[str, Any], prefix: str = ""
    ) -> "WrittenModel":
        words, marks, cases = (Table(*(arrays[f"{prefix}{table}_{name}"] for name in _ARRAYS)) for table in _TABLES)
        special, names = dict(metadata["special"]), dict(metadata["names"])
        return cls(words, marks, cases, special, names, tuple(metadata["glyphs"]), metadata["language"])

    def to_stored(self, prefix: str = "") -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """Arrays and metadata for `storage.save`."""
        arrays = {
            f"{prefix}{table}_{name}": array
            for table in _TABLES
            for name, array in zip(_ARRAYS, getattr(self, table).arrays, strict=True)
        }
        return arrays, {"special": self.special, "names": self.names, "glyphs": self.glyphs, "language": self.language}

    def save(self, path: Path) -> None:
        storage.save(path, FORMAT, *self.to_stored())

    def knows_language_of(self, common_words: list[str]) -> bool:
        """Whether most of a text's commonest words are ordinary words here. For text that names no language."""
        _, _, classes, shares = self.words.attributes(common_words).T
        return 2 * int(((classes > 0) & (shares <= _MOSTLY_LOWER)).sum()) >= len(common_words)


def scores(models: Sequence[WrittenModel], words: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """What the CRFs of marks and of cases need for words in lower case."""
    marks, cases = np.zeros((len(words), MARKS.slots), np.float32), np.zeros((len(words), CASES.slots), np.float32)
    for model in models:
        attributes = model.words.attributes(words)
        MARKS.add_scores(model.marks, WEIGHT_UNIT, attributes, marks)
        CASES.add_scores(model.cases, WEIGHT_UNIT, attributes, cases)
    return marks, cases


def table_of(keys: np.ndarray, rows: np.ndarray) -> Table:
    order, buckets = np.argsort(keys, kind="stable"), len(keys) // _ROWS_IN_BUCKET + 1
    first = np.searchsorted(keys[order].astype(np.int64) * buckets >> 32, np.arange(buckets + 1))
    return Table(first.astype(np.int32), keys[order].astype(np.uint16), rows[order].astype(np.int8))
