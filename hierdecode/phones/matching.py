"""Matching two sequences of phones by edit distance."""

from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein


def matched_lengths(expected: Sequence[str], found: Sequence[str]) -> list[int]:
    """At index n, how many of the found phones go with the first n expected ones."""
    lengths = [0] * (len(expected) + 1)
    for _, first, end, other_first, other_end in Levenshtein.opcodes(expected, found).as_list():
        lengths[first + 1 : end + 1] = (min(other_first + at + 1, other_end) for at in range(end - first))
    return lengths
