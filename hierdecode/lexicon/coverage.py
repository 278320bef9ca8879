"""Choosing the words of a text that a dictionary lacks and should have."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from pathlib import Path

from hierdecode.io.files import read_lines
from hierdecode.io.progress import with_progress
from hierdecode.text.normalise import spoken_words

_PASSAGE_CHARACTERS = 500_000  # about a novel
_FEWEST_FOR_DERIVED = 3  # passages; fewer, and most are misprints
_FEWEST_FOR_GUESSED = 7  # fewer, and most are dialect, foreign words, or the characters of one book
_LONGEST_INITIALISM = 5
_INITIALISM = r"(?![ivx]+$)[a-z]{2,5}"
# Not a Roman numeral, an abbreviation, or drawn out like "noooo".
_GUESSABLE = r"(?![ivxlcdm]+$)(?!.*(.)\1\1)(?=.*[aeiouy])[a-z][a-z']{2,}[a-z]"


def count_passages(paths: Iterable[Path], language: str | None = None) -> Counter[str]:
    """In how many book-sized passages each word occurs, which tells common words from one author's favourites.

    A short word in capitals is counted in capitals too.
    """
    counts: Counter[str] = Counter()
    for tokens in with_progress(_passages(paths), "reading"):
        # Punctuation is common and costly, so the usual kinds go before the full normalisation.
        bare = {token.strip('.,;:!?"“”()') for token in tokens}
        lower = set(map(str.lower, bare))
        plain = {token for token in lower if token.isalpha() and token.isascii()}
        counts.update(plain.union(spoken_words(" ".join(lower - plain), language)))
        counts.update(token for token in bare if len(token) <= _LONGEST_INITIALISM and token.isupper())
    return counts


def derivable_words(passages: Counter[str], known: Container[str]) -> list[str]:
    """The unknown words worth adding if they are regular forms."""
    return [
        word
        for word, count in passages.items()
        if count >= _FEWEST_FOR_DERIVED
        and word.islower()
        and word not in known
        and not _lacks_apostrophe(word, passages)
    ]


def initialisms(passages: Counter[str], known: Container[str]) -> list[str]:
    """The widespread unknown words that are mostly written in capitals."""
    return [
        word
        for word in derivable_words(passages, known)
        if passages[word.upper()] >= max(_FEWEST_FOR_GUESSED * (1 if len(word) > 2 else 4), 0.6 * passages[word])
        and re.fullmatch(_INITIALISM, word)
    ]


def guessable_words(passages: Counter[str], known: Container[str]) -> list[str]:
    """The unknown words worth adding even with a guessed pronunciation."""
    return [
        word
        for word in derivable_words(passages, known)
        if passages[word] >= _FEWEST_FOR_GUESSED
        and re.fullmatch(_GUESSABLE, word)
        and not (word.endswith("in") and f"{word}g" in known)
    ]


def _lacks_apostrophe(word: str, passages: Counter[str]) -> bool:
    """As in "thats" and "didnt"."""
    spellings = (f"{word[:-cut]}'{word[-cut:]}" for cut in (1, 2))
    return any(passages[spelling] > 3 * passages[word] for spelling in spellings)


def _passages(paths: Iterable[Path]) -> Iterator[set[str]]:
    for path in paths:
        tokens: set[str] = set()
        size = 0
        for line in read_lines(path):
            tokens.update(line.split())
            size += len(line)
            if size >= _PASSAGE_CHARACTERS:
                yield tokens
                tokens, size = set(), 0
        yield tokens
