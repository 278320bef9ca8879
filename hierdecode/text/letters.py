"""The part of written text that models spell words with, in any script."""

import unicodedata

_APOSTROPHES = str.maketrans("’ʼ", "''")


def letters_of(text: str) -> str:
    """Letters, their marks, digits and apostrophes, in lower case."""
    folded = unicodedata.normalize("NFC", text).lower().translate(_APOSTROPHES)
    return "".join(each for each in folded if each == "'" or unicodedata.category(each)[0] in "LMN")


def split_punctuation(text: str) -> tuple[str, str, str]:
    """What comes before the first letter, what runs from there to the last, and what follows."""
    places = [at for at, each in enumerate(text) if letters_of(each)]
    return (text[: places[0]], text[places[0] : places[-1] + 1], text[places[-1] + 1 :]) if places else (text, "", "")
