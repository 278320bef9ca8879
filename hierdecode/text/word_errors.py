"""Word error rates, how far they can be trusted, and whether two differ."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.transcripts import read_pair, read_transcripts
from hierdecode.text.comparable import ComparableText, in_closest_readings

MAX_WORDS = 200_000  # in one utterance; aligning takes quadratic time
_RESAMPLES = 2000
_SIGNIFICANCE = 0.05

# A sentence is text, or has a `text`, as a Result does.
Sentences: TypeAlias = Mapping[str, Any] | Iterable[Any] | Path
Alignment: TypeAlias = list[tuple[str, str]]  # a right word and the one found; "" is none


@dataclass(frozen=True)
class ErrorCounts:
    words: int  # of the reference
    substitutions: int
    deletions: int
    insertions: int

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def rate(self) -> float:
        """Errors per reference word: 0.05 is 5%."""
        return self.errors / max(self.words, 1)


@dataclass(frozen=True)
class Comparison:
    difference: float  # the other rate minus this one
    interval: tuple[float, float]  # of the difference, at 95%
    p_value: float  # of so large a difference either way, if neither is better

    @property
    def significant(self) -> bool:
        return self.p_value < _SIGNIFICANCE


@dataclass(frozen=True)
class WordErrors(ErrorCounts):
    by_utterance: Mapping[str, ErrorCounts] = field(repr=False)
    missing: int  # utterances with no hypothesis, whose words all count as deleted
    extra: int  # hypotheses with no reference, which are left out
    alignments: Mapping[str, Alignment] = field(repr=False)  # by utterance, of the words as they were compared

    @property
    def utterances(self) -> int:
        return len(self.by_utterance)

    @cached_property
    def characters(self) -> ErrorCounts:
        """The errors in the letters and spaces of those words. Its `rate` is the character error rate."""
        texts = ([" ".join(filter(None, side)) for side in _sides(each)] for each in self.alignments.values())
        return _total(_character_counts(right, found) for right, found in texts)

    def confusions(self, n: int | None = None) -> list[tuple[str, str, int]]:
        """The commonest errors first: the right word, the one found, and how often. "" is no word."""
        counts = Counter(pair for pairs in self.alignments.values() for pair in pairs if pair[0] != pair[1])
        return [(*pair, count) for pair, count in sorted(counts.items(), key=lambda each: (-each[1], each[0]))[:n]]

    def interval(self) -> tuple[float, float]:
        """The rate's 95% confidence interval, by a bootstrap over utterances."""
        return _bootstrap(*self._columns())

    def compare(self, other: "WordErrors") -> Comparison:
        """Against other hypotheses for the same references. The p-value is that of a paired permutation test."""
        (errors, words), (other_errors, other_words) = self._columns(), other._columns()
        if not np.array_equal(words, other_words):
            raise HierdecodeError("the two were measured on different references; give both the same utterances")
        gains, rng = other_errors - errors, np.random.default_rng(0)
        as_large = sum(abs(gains @ rng.choice((-1, 1), len(gains))) >= abs(gains.sum()) for _ in range(_RESAMPLES))
        return Comparison(other.rate - self.rate, _bootstrap(gains, words), float(as_large + 1) / (_RESAMPLES + 1))

    def _columns(self) -> np.ndarray:
        return np.array([(counts.errors, counts.words) for counts in self.by_utterance.values()]).T


def _bootstrap(errors: np.ndarray, words: np.ndarray) -> tuple[float, float]:
    rng = np.random.default_rng(0)
    samples = (rng.integers(len(words), size=len(words)) for _ in range(_RESAMPLES))
    rates = [errors[sample].sum() / max(words[sample].sum(), 1) for sample in samples]
    low, high = np.quantile(rates, [_SIGNIFICANCE / 2, 1 - _SIGNIFICANCE / 2]).tolist()
    return low, high


def wer(references: Sentences, hypotheses: Sentences, *, language: str = "en") -> WordErrors:
    """Compare sentences by id, or in order where one side has no ids. A `Path` is a file of transcripts.

    Case, punctuation and marks such as `<sil>` do not count. In English, a number is right in any usual reading.
    """
    right, found = _paired(references, hypotheses)
    if not right:
        raise HierdecodeError("there are no reference sentences; give at least one")
    counts, alignments = {}, {}
    for name, text in right.items():
        said, heard = ComparableText.of(text, language), ComparableText.of(found.get(name, ""), language)
        alignments[name] = pairs = _aligned(said, heard)
        edits = Counter((bool(ours), bool(theirs)) for ours, theirs in pairs if ours != theirs)
        # The reference's length is that of its first readings, so that it is the same for every hypothesis.
        counts[name] = ErrorCounts(len(said.words), edits[True, True], edits[True, False], edits[False, True])
    total = _total(counts.values())
    missing, extra = len(right.keys() - found.keys()), len(found.keys() - right.keys())
    return WordErrors(**vars(total), by_utterance=counts, missing=missing, extra=extra, alignments=alignments)


def _total(counts: Iterable[ErrorCounts]) -> ErrorCounts:
    return ErrorCounts(*map(sum, zip(*(vars(each).values() for each in counts), strict=True)))


def _aligned(right: ComparableText, found: ComparableText) -> Alignment:
    from rapidfuzz.distance import Levenshtein

    if max(len(right.words), len(found.words)) > MAX_WORDS:
        raise HierdecodeError(f"an utterance has over {MAX_WORDS:,} words; split it")
    ours, theirs = in_closest_readings(right, found)
    blocks = ((ours[a:b], theirs[c:d]) for _, a, b, c, d in Levenshtein.opcodes(ours, theirs).as_list())
    return [pair for block in blocks for pair in zip_longest(*block, fillvalue="")]


def _sides(pairs: Alignment) -> tuple[list[str], list[str]]:
    return [right for right, _ in pairs], [found for _, found in pairs]


def _character_counts(right: str, found: str) -> ErrorCounts:
    from rapidfuzz.distance import Levenshtein

    edits = Counter(edit.tag for edit in Levenshtein.editops(right, found, score_hint=len(right) // 8))
    return ErrorCounts(len(right), edits["replace"], edits["delete"], edits["insert"])


def _texts(side: Sentences) -> Mapping[str, str] | Sequence[str]:
    """Results count by id if each has its own. An error in the place of one counts as no words."""
    if isinstance(side, Path):
        return read_transcripts(side)
    if isinstance(side, Mapping):
        return {name: _text(each) for name, each in side.items()}
    items = [side] if isinstance(side, str) or not isinstance(side, Iterable) else list(side)
    ids = [getattr(each, "id", None) for each in items]
    texts = list(map(_text, items))
    return dict(zip(map(str, ids), texts, strict=True)) if all(ids) and len(set(ids)) == len(ids) > 0 else texts


def _text(sentence: Any) -> str:
    text = "" if isinstance(sentence, HierdecodeError) else getattr(sentence, "text", sentence)
    if not isinstance(text, str):
        raise HierdecodeError(f"a {type(sentence).__name__} is not a sentence; give text, or a Result")
    return text


def _paired(references: Sentences, hypotheses: Sentences) -> tuple[Mapping[str, str], Mapping[str, str]]:
    if isinstance(references, Path) and isinstance(hypotheses, Path):
        return read_pair(references, hypotheses)
    right, found = _texts(references), _texts(hypotheses)
    if isinstance(right, Mapping) and isinstance(found, Mapping):
        if right and found and right.keys().isdisjoint(found):
            raise HierdecodeError(
                f"no hypothesis has a reference's id, such as '{next(iter(right))}'; use the same ids"
            )
        return right, found
    if len(right) != len(found):
        raise HierdecodeError(f"{len(right)} references and {len(found)} hypotheses; give as many of each, or ids")
    with_ids = [side for side in (right, found) if isinstance(side, Mapping)]
    names = list(with_ids[0]) if with_ids else [str(number) for number in range(1, len(right) + 1)]

    def named(side: Mapping[str, str] | Sequence[str]) -> Mapping[str, str]:
        return side if isinstance(side, Mapping) else dict(zip(names, side, strict=True))

    return named(right), named(found)
