"""A sentence with its scores, confidences and rivals, ready for JSON."""

from collections.abc import Sequence
from typing import Any

from hierdecode.lattice.hypothesis import Hypothesis, Word, WordConfidence
from hierdecode.lattice.lattice import Lattice

_ALTERNATIVES = 5
_DECIMALS = 4


def lattice_record(
    lattice: Lattice, best: Hypothesis, confidences: list[WordConfidence], nbest: Sequence[Hypothesis]
) -> dict[str, Any]:
    words = [
        {
            "text": each.word.text,
            "start": each.word.start,
            "end": each.word.end,
            "confidence": round(each.confidence, _DECIMALS),
            "alternatives": [
                {"text": text, "confidence": round(share, _DECIMALS)}
                for text, share in each.alternatives[:_ALTERNATIVES]
            ],
        }
        for each in confidences
    ]
    record = {**_scored(best), "time_unit": lattice.time_unit, "words": words}
    listed = [_scored(each) | {"words": list(map(_word, each.words))} for each in nbest]
    return record | {"nbest": listed} if nbest else record


def _word(word: Word) -> dict[str, Any]:
    record: dict[str, Any] = {"text": word.text, "start": word.start, "end": word.end}
    return record | {"phones": " ".join(word.phones)} if hasattr(word, "phones") else record


def _scored(hypothesis: Hypothesis) -> dict[str, Any]:
    tiers = ("acoustic", "pronunciation", "language", "total")
    scores = {tier: round(getattr(hypothesis, tier), _DECIMALS) + 0.0 for tier in tiers}  # the sum turns -0.0 into 0.0
    return {"text": hypothesis.text, "scores": scores}
