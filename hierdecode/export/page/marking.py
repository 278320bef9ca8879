"""A result against its reference: the errors of each part, counted as `hierdecode wer` counts them."""

from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from hierdecode.export.page.parts import Record
from hierdecode.text.comparable import ComparableText, comparable_words, in_closest_readings


def mark_errors(records: Sequence[Record], reference: str, language: str) -> None:
    """Give each part `pairs` of a right word and a decoded one, either of which may be ""."""
    texts = [" ".join(word["text"] for word in part["words"]) for part in records]
    whole = ComparableText.of(" ".join(texts), language)
    right, chosen = in_closest_readings(ComparableText.of(reference, language), whole)
    owners = [part for text, part in zip(texts, records, strict=True) for _ in comparable_words(text, language)]
    found = [
        (chosen[at], owners[min(block.src_start + at - block.dest_start, len(owners) - 1)])
        for block in Levenshtein.opcodes(whole.words, chosen)
        for at in range(block.dest_start, block.dest_end)
    ]
    for part in records:
        part["pairs"] = []
    part = records[0]
    for kind, first, last, found_first, found_last in Levenshtein.opcodes(right, [text for text, _ in found]).as_list():
        for offset in range(max(last - first, found_last - found_first)):
            text, part = ("", part) if kind == "delete" else found[found_first + offset]
            part["pairs"].append(("" if kind == "insert" else right[first + offset], text))
