"""Short everyday sentences that the shipped language models never saw."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator
from functools import cache

from measuring import SHARED

from hierdecode.io.files import read_lines
from hierdecode.text.normalise import spoken_words
from hierdecode.text.sentences import split_sentences

SOURCES = {"common-voice": 50, "self-dialogue": 400}  # one sentence in so many goes to each held-out part
LENGTHS = range(4, 21)
MOST_REPEATS = 2  # stock phrases stay in the training text


def held_out_sentences() -> list[str]:
    """For measuring. Normalised, and in a fixed order that mixes the sources, so that any slice is a fair sample."""
    return list(_parts()[0])


def tuning_sentences() -> list[str]:
    """Other sentences of the same kind, on which the weights of the training text were chosen."""
    return list(_parts()[1])


def modern_sentences(source: str) -> Iterator[str]:
    """Every sentence of one of the modern files, normalised."""
    for line in read_lines(SHARED / "text" / f"{source}.txt.bz2"):
        joined = re.sub(r"(?<=\w) (?=(?:'(?:s|m|d|re|ve|ll)|n't)\b)", "", line)  # the meetings have "it 's"
        for sentence in split_sentences(joined):
            if words := spoken_words(sentence):
                yield " ".join("okay" if word == "ok" else word for word in words)


def checksum(text: str) -> int:
    return zlib.crc32(text.encode())


@cache
def _parts() -> tuple[list[str], list[str]]:
    parts: dict[str, int] = {}
    for source, one_in in SOURCES.items():
        chosen = Counter(sentence for sentence in modern_sentences(source) if checksum(sentence) % one_in < 2)
        for sentence, repeats in chosen.items():
            if repeats <= MOST_REPEATS and len(sentence.split()) in LENGTHS and sentence.isascii():
                parts[sentence] = checksum(sentence) % one_in
    ordered = sorted(parts, key=lambda sentence: (checksum(sentence), sentence))
    return [s for s in ordered if parts[s] == 0], [s for s in ordered if parts[s] == 1]
