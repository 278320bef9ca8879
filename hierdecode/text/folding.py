"""Finding a word in a model that spells it more plainly."""

import re
import unicodedata
from collections.abc import Container

_WITHOUT_MARKS = str.maketrans({"æ": "ae", "œ": "oe", "ß": "ss", "ø": "o", "ł": "l", "đ": "d", "ı": "i"})


def known_form(word: str, known: Container[str]) -> str:
    """The word's key, in lower case. It is folded only if `known` lacks it and has the folded form."""
    key = word.lower()
    if key.isascii() or key in known:
        return key
    return next((form for form in (unicodedata.normalize("NFC", key), folded(key)) if form in known), key)


def folded(word: str) -> str:
    """In lower case, with Latin letters stripped of their accents as in CMUdict. Other scripts keep their marks."""
    decomposed = unicodedata.normalize("NFKD", word).lower().translate(_WITHOUT_MARKS)
    return unicodedata.normalize("NFC", re.sub("(?<=[a-z])[\u0300-\u036f]+", "", decomposed))
