"""Labels as a toolkit lists them, and which column of a matrix each one names."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.phones.phone_set import MAX_UNITS

BLANK, UNUSED = "<blank>", "<unused>"
# Likeliest first: where several occur, the later ones mean something else.
BLANK_NAMES = (BLANK, "<blk>", "<ctc_blank>", "[blank]", "blank", "<b>", "<pad>", "[pad]", "<eps>", "<epsilon>")
FAIRSEQ_SPECIALS = ("<s>", "<pad>", "</s>", "<unk>")  # the first is its blank
_BARE_BLANKS = ("ε", "_", "", "-")  # which may also be what they look like
_WITHOUT_COLUMN = r"#\d+|</?s>|<unk>|<unused>"  # at the end: k2's disambiguators, and tokens that a head may lack
_FEW_FRAMES = 3
_ADDED_TOKENS = ("<s>", "</s>")  # Hugging Face's tokenizer puts them after a vocab.json that lacks them


class Columns(NamedTuple):
    """A name for each column. Those from `listed` on were not in the list, so the matrix must bear them out."""

    names: tuple[str, ...]
    blank: int
    listed: int

    def check(self, leads: np.ndarray) -> None:
        """Given in how many frames each column was the likeliest."""
        counts = f"{self.listed} labels, but {len(self.names)} columns"
        if self.blank < self.listed and leads[self.listed :].any():
            raise HierdecodeError(f"{counts}, and the last ones are in use; list each column's label")
        if self.blank >= self.listed and leads[0] > max(leads[self.blank], leads.sum() / 3, _FEW_FRAMES):
            raise HierdecodeError(f"{counts}, and the first looks like the blank; if so, give --blank 0 (blank=0)")


@dataclass(frozen=True, eq=False)
class LabelList:
    languages: Mapping[str, tuple[str, ...]]  # as a rule one, with no name
    blank: int | str | None = None  # a column or a label, if it is known

    @classmethod
    def of(cls, labels: Any, blank: int | str | None = None) -> "LabelList":
        """From labels in column order, each label's column, such a mapping for each language, or a tokenizer."""
        labels = getattr(labels, "tokenizer", labels)  # of a processor
        if hasattr(labels, "get_vocab"):
            delimiter, pad = (getattr(labels, f"{role}_token", None) for role in ("word_delimiter", "pad"))
            # After a change of language, added tokens may still claim the columns that they had.
            vocabularies = (labels.get_vocab(), getattr(labels, "encoder", {}))
            names = {column: name for vocabulary in vocabularies for name, column in vocabulary.items()}
            if blank is None and pad in names.values() and str(pad).lower() not in BLANK_NAMES:
                blank = pad
            labels = [names.get(column, UNUSED) for column in range(max(names, default=-1) + 1)]
            labels = ["|" if name == delimiter else name for name in labels]
        elif hasattr(labels, "id_to_piece"):  # SentencePiece's own
            labels = [labels.id_to_piece(piece) for piece in range(labels.get_piece_size())]
        if isinstance(labels, Mapping) and labels and all(isinstance(each, Mapping) for each in labels.values()):
            return cls({language: _in_column_order(each) for language, each in labels.items()}, blank)
        return cls({"": _in_column_order(labels)}, blank)

    def in_language(self, language: str) -> "LabelList":
        if language not in self.languages:
            raise HierdecodeError(f"has no labels for a language '{language}'; {_choice_among(list(self.languages))}")
        return LabelList({"": self.languages[language]}, self.blank)

    def columns(self, width: int | None = None, frames: int | None = None) -> Columns:
        """For a matrix of that many columns; without it, for the likeliest."""
        fitting = [code for code, names in self.languages.items() if width in (None, len(names))]
        if len(self.languages) > 1 and len(fitting) != 1:
            problem = f"the labels are for several languages, and {len(fitting)} of them fit the columns"
            raise HierdecodeError(f"{problem}; {_choice_among(fitting or list(self.languages))}")
        names = list(self.languages[next(iter(fitting or self.languages))])
        count = len(names)
        while len(names) > (width or 0) and re.fullmatch(_WITHOUT_COLUMN if width else r"#\d+", names[-1]):
            names.pop()
        blank, listed = _named_blank(names) if self.blank is None else self.blank, len(names)
        width = listed + (blank is None) if width is None else width
        if isinstance(blank, str) and blank not in names:
            raise HierdecodeError(f"the blank {blank!r} is not among the labels; give one of them, or its column")
        if isinstance(blank, int) and not -width <= blank < width:
            raise HierdecodeError(f"the blank is column {blank}, but there are {width}; count them from 0")
        if width == listed + 1 and isinstance(blank, int):
            names.insert(blank % width, BLANK)
            listed = width
        elif width == listed + 1 and self.blank is None and blank in (None, "_", "-"):  # NeMo's has no label
            names.append(blank := BLANK)
        elif width == listed + 2 and {"[PAD]", "<pad>"} & set(names) and not set(_ADDED_TOKENS) & set(names):
            names += _ADDED_TOKENS
        if len(names) != width:
            remedy = "list each column's label" + (", or give the unlisted one as --blank" * (width == listed + 1))
            remedy = "transpose it" if frames in (count, count + 1) else remedy
            raise HierdecodeError(f"{count} labels, but {width} columns (and {frames} frames); {remedy}")
        if blank is None:
            remedy = "give its label or its column with --blank (in Python, blank=)"
            raise HierdecodeError(f"none of the {count} labels is the CTC blank; {remedy}")
        return Columns(tuple(names), names.index(blank) if isinstance(blank, str) else blank % width, listed)


def unquoted(name: str) -> str:
    quoted = re.fullmatch(r"""\s*(['"])(.+|)\1,?\s*""", name)
    return quoted[2] if quoted else name


def _in_column_order(labels: Sequence[str] | Mapping[str, int]) -> tuple[str, ...]:
    if not hasattr(labels, "__len__"):
        raise HierdecodeError(f"{type(labels).__name__} holds no labels; give a list, a mapping, a file or a tokenizer")
    if not 0 < len(labels) <= MAX_UNITS:
        raise HierdecodeError(f"there are {len(labels):,} labels; give from 1 to {MAX_UNITS:,}")
    if isinstance(labels, Mapping):
        if {column for column in labels.values() if type(column) is int} != set(range(len(labels))):
            raise HierdecodeError(f"the labels' columns must be 0 to {len(labels) - 1}, each once; check the labels")
        labels = sorted(labels, key=labels.__getitem__)
    if not all(isinstance(name, str) for name in labels):
        raise HierdecodeError("a label is not text; give a string for each column")
    # Among word pieces, "'n'" is a piece. Only a word break is quoted on its own, to show its spaces.
    quoted = all(unquoted(name) != name for name in labels)
    return tuple(unquoted(name) if quoted or "|" in name or unquoted(name) == " " else str(name) for name in labels)


def _named_blank(names: list[str]) -> str | None:
    if tuple(names[: len(FAIRSEQ_SPECIALS)]) == FAIRSEQ_SPECIALS:
        return names[0]
    folded = {name if name.isspace() else name.strip().lower(): name for name in reversed(names)}
    if any(name.startswith(("▁", "##")) or name.endswith(("</w>", "@@")) for name in names[:-1]):
        folded = {key: name for key, name in folded.items() if key not in ("blank", "-")}  # pieces like any other
    if {"α", "ο"} <= folded.keys():
        folded.pop("ε", None)
    return next((folded[name] for name in (*BLANK_NAMES, *_BARE_BLANKS) if name in folded), None)


def _choice_among(languages: list[str]) -> str:
    if not any(languages):
        return "leave the language out"
    return (
        f"name one after a colon, as in :{languages[0]} (of {', '.join(languages[:6])}{', ...' * (len(languages) > 6)})"
    )
