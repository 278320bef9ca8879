"""Evidence that writes words, not only units: "Zorblax*" among phonemes, or "Dr." and "42" from a CTC model.

A scorer knows no words, so they are turned into its units here. After the search, their spelling is restored.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from hierdecode.decoding.decoded_word import DecodedWord
from hierdecode.decoding.models import Models
from hierdecode.evidence.scorer import Evidence, GreedyWord, Scorer, Segment
from hierdecode.phones.phonemes import Phonemes
from hierdecode.text.words import letters_of, split_punctuation


def with_words_as_units(evidence: Evidence, models: Models) -> Evidence:
    scorer, source, segments = evidence.scorer, evidence.source, evidence.segments
    if isinstance(source, Phonemes) and source.spelt:
        say = models.units(scorer).pronunciations
        said = source.with_spelt_words(lambda word: next((way.phones for way in say(word)[0]), ()))
        return replace(scorer.evidence(said), id=evidence.id, given_words=tuple(word for _, word in source.spelt))
    if scorer.spells_letters:
        return replace(evidence, segments=lambda: (as_spoken(each, scorer, models) for each in segments()))
    return evidence


def as_spoken(segment: Segment, scorer: Scorer, models: Models) -> Segment:
    """With "forty two" spelt in place of a confident "42", if the language model has only those words."""
    if not (greedy := segment.greedy_words):
        return segment
    readings = zip(greedy, models.spoken([word.text for word in greedy]), strict=True)
    return scorer.respelt(segment, [" ".join(said) if said and word.is_confident else None for word, said in readings])


def with_greedy_spelling(words: Sequence[DecodedWord], greedy: Sequence[GreedyWord]) -> tuple[DecodedWord, ...]:
    """The decoded words with the capitals, digits and punctuation that the evidence itself had."""
    if not greedy:
        return tuple(words)
    written: list[DecodedWord] = []
    opening = ""  # punctuation before the first word
    for decoded, own in _simultaneous(words, greedy):
        if decoded:
            first, *others = _rewritten(decoded, own) if own else decoded
            written += [replace(first, text=opening + first.text), *others]
            opening = ""
        elif not own[0].key and written:
            written[-1] = replace(written[-1], text=f"{written[-1].text} {own[0].text}")
        elif not own[0].key:
            opening += f"{own[0].text} "
    return (DecodedWord(opening.strip(), greedy[0].start, greedy[-1].end),) if opening else tuple(written)


def _simultaneous(
    words: Sequence[DecodedWord], greedy: Sequence[GreedyWord]
) -> list[tuple[list[DecodedWord], list[GreedyWord]]]:
    """Groups in which each word shares over half of the shorter one's time with another."""
    groups: list[tuple[list[DecodedWord], list[GreedyWord]]] = []
    latest = (-math.inf, -math.inf)
    both: list[DecodedWord | GreedyWord] = [*words, *greedy]
    for word in sorted(both, key=lambda word: word.start or 0):
        start, end = word.start or 0.0, word.end or 0.0
        if min(end, latest[1]) - start <= min(end - start, latest[1] - latest[0]) / 2:
            groups.append(([], []))
        if isinstance(word, GreedyWord):
            groups[-1][1].append(word)
        else:
            groups[-1][0].append(word)
        latest = (start, end) if end > latest[1] else latest
    return groups


def _rewritten(words: list[DecodedWord], greedy: list[GreedyWord]) -> list[DecodedWord]:
    text, key = "".join(word.text for word in greedy), " ".join(word.key for word in words)
    before, core, after = split_punctuation(text)
    spoken = letters_of("".join(word.key for word in greedy))
    if letters_of(key) == spoken and (core.lower() != spoken or (len(words) == 1 and text != spoken)):
        phones = tuple(phone for word in words for phone in word.phones)
        guessed = any(word.guessed for word in words)
        return [replace(words[0], text=text, key=key, end=words[-1].end, phones=phones, guessed=guessed)]
    # The language model has changed letters or spaces, so only what surrounds them carries over.
    texts = [word.text.upper() if core.isupper() and len(core) > 1 else word.text for word in words]
    texts[0] = before + (texts[0][:1].upper() + texts[0][1:] if core[:1].isupper() else texts[0])
    texts[-1] += after
    return [replace(word, text=text) for word, text in zip(words, texts, strict=True)]
