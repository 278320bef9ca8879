"""Splitting a paragraph of English into sentences, for language models. It splits only before a capital.

Chains and the tagger use `markov.prose`, which also cuts lower-case and other scripts' text, and joins wrapped lines.
"""

import re

from hierdecode.text.normalise import ABBREVIATIONS

_STOP = r"""[.!?…]["'”’)\]_]*+\s++(?=["'“‘(\[_]*+(\w))"""
_LONGEST_ABBREVIATION = 8


def split_sentences(paragraph: str) -> list[str]:
    """A sentence ends at a stop before a capital, unless the stop ends an abbreviation or an initial."""
    sentences, start = [], 0
    for stop in re.finditer(_STOP, paragraph):
        if stop[1].isupper() and not _is_abbreviated(paragraph, stop.start()):
            sentences.append(paragraph[start : stop.end()].strip())
            start = stop.end()
    if rest := paragraph[start:].strip():
        sentences.append(rest)
    return sentences


def _is_abbreviated(paragraph: str, stop: int) -> bool:
    if paragraph[stop] != ".":
        return False
    word = re.split(r"[^\w'’]", paragraph[max(0, stop - _LONGEST_ABBREVIATION) : stop])[-1]
    return word.lower() in ABBREVIATIONS or (len(word) == 1 and word.isupper() and word != "I")
