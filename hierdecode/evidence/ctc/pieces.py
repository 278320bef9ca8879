"""Labels of text without their marks: what each writes, and whether a word starts or ends with it."""

import re
import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

BREAK_NAMES = frozenset({"|", "▁", "<space>", "[space]", "<sp>", "<sil>", "[sil]"})
_SPECIAL = r"<.+>|\[.+\]|#\d+|madeupword\d+"
_BYTE = r"<0x([0-9A-F]{2})>"  # SentencePiece has one for every byte, for the characters that it lacks
_CLOSING = r"[.,;:!?%)\]']"  # WordPiece makes a word of each
_UNSPACED = "[\u0e00-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]"
# Byte-level BPE shows a byte as itself if that is visible, and the others, in order, from U+0100 on.
_HIDDEN_BYTES = [*range(0x21), *range(0x7F, 0xA1), 0xAD]
_SHOWN_BYTES = dict(enumerate(_HIDDEN_BYTES, 0x100))


class WordPiece(NamedTuple):
    """A word break is an empty piece that starts and ends a word. A lone byte of a character is a surrogate."""

    text: str = ""
    starts_word: bool = False
    ends_word: bool = False


WORD_BREAK = WordPiece("", True, True)


def is_special(name: str) -> bool:
    return re.fullmatch(_SPECIAL, name) is not None and not name.endswith("</w>")


def is_break(name: str) -> bool:
    return name.isspace() or name.strip().lower() in BREAK_NAMES


def has_marks(names: list[str]) -> bool:
    return any(re.fullmatch(r"(▁|##)\w+|Ġ\w+|\w+(</w>|@@)", name) for name in names)


def is_unspaced(text: str) -> bool:
    """Whether its script is written without spaces between words."""
    return re.match(_UNSPACED, text) is not None


def whole_characters(text: str) -> str:
    """Pieces that were joined, with their bytes made into characters."""
    return unicodedata.normalize("NFC", text.encode(errors="surrogateescape").decode(errors="replace"))


def read_pieces(names: Mapping[int, str]) -> dict[int, WordPiece]:
    """By column, for all labels but the blank."""
    are_bytes = any(re.fullmatch(r"Ġ\w+", name) for name in names.values())
    marks_continuations = any(re.fullmatch(r"##\w+", name) for name in names.values())
    marks_unfinished = any(re.fullmatch(r"\w+@@", name) for name in names.values())

    def read(name: str) -> WordPiece:
        if byte := re.fullmatch(_BYTE, name):
            name = bytes.fromhex(byte[1]).decode(errors="surrogateescape")
        if is_break(name):
            return WORD_BREAK
        if not name or is_special(name):
            return WordPiece()
        if marks_continuations:
            return WordPiece(name.removeprefix("##"), not name.startswith("##") and not re.fullmatch(_CLOSING, name))
        if marks_unfinished:
            return WordPiece(name.removesuffix("@@"), ends_word=not name.endswith("@@"))
        if are_bytes and max(shown := name.translate(_SHOWN_BYTES)) <= "\xff":
            name = shown.encode("latin-1").decode(errors="surrogateescape")
        text = name.removesuffix("</w>").replace("▁", " ")
        return WordPiece(text.strip(), text[:1].isspace(), text[-1:].isspace() or name.endswith("</w>"))

    pieces = {column: read(name) for column, name in names.items()}
    if not any(piece.starts_word or piece.ends_word for piece in pieces.values()):
        stand_in = next((name for name in "_-" if name in names.values()), None)
        pieces |= {column: WORD_BREAK for column, name in names.items() if name == stand_in}
    characters = "".join(piece.text for column, piece in pieces.items() if not re.fullmatch(_BYTE, names[column]))
    if any(each.islower() and len(each.upper()) == 1 for each in characters):  # ß also serves among capitals
        return pieces
    return {column: piece._replace(text=piece.text.lower()) for column, piece in pieces.items()}
