"""Giving decoded words the capitals, digits and punctuation that the evidence itself had."""

import math
from collections.abc import Sequence
from dataclasses import replace

from hierdecode.decoding.decoded_word import DecodedWord
from hierdecode.evidence.scorer import HeardWord
from hierdecode.text.letters import letters_of, split_punctuation


def as_heard(words: Sequence[DecodedWord], heard: Sequence[HeardWord]) -> tuple[DecodedWord, ...]:
    if not heard:
        return tuple(words)
    written: list[DecodedWord] = []
    opening = ""  # punctuation before the first word
    for decoded, own in _simultaneous(words, heard):
        if decoded:
            first, *others = _rewritten(decoded, own) if own else decoded
            written += [replace(first, text=opening + first.text), *others]
            opening = ""
        elif not own[0].key and written:
            written[-1] = replace(written[-1], text=f"{written[-1].text} {own[0].text}")
        elif not own[0].key:
            opening += f"{own[0].text} "
    return (DecodedWord(opening.strip(), heard[0].start, heard[-1].end),) if opening else tuple(written)


def _simultaneous(
    words: Sequence[DecodedWord], heard: Sequence[HeardWord]
) -> list[tuple[list[DecodedWord], list[HeardWord]]]:
    """Groups in which each word shares over half of the shorter one's time with another."""
    groups: list[tuple[list[DecodedWord], list[HeardWord]]] = []
    latest = (-math.inf, -math.inf)
    both: list[DecodedWord | HeardWord] = [*words, *heard]
    for word in sorted(both, key=lambda word: word.start or 0):
        start, end = word.start or 0.0, word.end or 0.0
        if min(end, latest[1]) - start <= min(end - start, latest[1] - latest[0]) / 2:
            groups.append(([], []))
        if isinstance(word, HeardWord):
            groups[-1][1].append(word)
        else:
            groups[-1][0].append(word)
        latest = (start, end) if end > latest[1] else latest
    return groups


def _rewritten(words: list[DecodedWord], heard: list[HeardWord]) -> list[DecodedWord]:
    text, key = "".join(word.text for word in heard), " ".join(word.key for word in words)
    before, core, after = split_punctuation(text)
    spoken = letters_of("".join(word.key for word in heard))
    if letters_of(key) == spoken and (core.lower() != spoken or (len(words) == 1 and text != spoken)):
        phones = tuple(phone for word in words for phone in word.phones)
        guessed = any(word.guessed for word in words)
        return [replace(words[0], text=text, key=key, end=words[-1].end, phones=phones, guessed=guessed)]
    # The language model has changed letters or spaces, so only what surrounds them carries over.
    texts = [word.text.upper() if core.isupper() and len(core) > 1 else word.text for word in words]
    texts[0] = before + (texts[0][:1].upper() + texts[0][1:] if core[:1].isupper() else texts[0])
    texts[-1] += after
    return [replace(word, text=text) for word, text in zip(words, texts, strict=True)]
