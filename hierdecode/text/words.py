"""What counts as a word: markers that are none, the letters of one, and its plainer spellings."""

import re
import unicodedata
from collections.abc import Container

SENTENCE_START, SENTENCE_END, UNKNOWN_WORD = "<s>", "</s>", "<unk>"

_LONGEST_ASIDE = 8  # words; a longer one in brackets is ordinary speech
ASIDE_WORDS = rf"(?:\s*[^\s\[\]<>{{}}()]+){{1,{_LONGEST_ASIDE}}}+\s*"
# Brackets inside a word, as in "goin[g]", hold a part of it.
NOISE_MARK = rf"(?<!\w)(?:\[{ASIDE_WORDS}\]|\{{{ASIDE_WORDS}\}}|<(?!\s){ASIDE_WORDS}>|\+\+\w+\+\+|[♪♫]+)(?!\w)"

_APOSTROPHES = str.maketrans("’ʼ", "''")

_WITHOUT_MARKS = str.maketrans({"æ": "ae", "œ": "oe", "ß": "ss", "ø": "o", "ł": "l", "đ": "d", "ı": "i"})


def letters_of(text: str) -> str:
    """Letters, their marks, digits and apostrophes, in lower case."""
    folded = unicodedata.normalize("NFC", text).lower().translate(_APOSTROPHES)
    return "".join(each for each in folded if each == "'" or unicodedata.category(each)[0] in "LMN")


def split_punctuation(text: str) -> tuple[str, str, str]:
    """What comes before the first letter, what runs from there to the last, and what follows."""
    places = [at for at, each in enumerate(text) if letters_of(each)]
    return (text[: places[0]], text[places[0] : places[-1] + 1], text[places[-1] + 1 :]) if places else (text, "", "")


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
