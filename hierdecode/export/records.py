"""A decoding result as plain text or as one line of JSON."""

import json
from typing import Any

from hierdecode.decoding.results import Result
from hierdecode.lattice.hypothesis import Hypothesis, Word

NO_MATCH = "<no match>"
_ALTERNATIVES = 5


def text_lines(name: str | None, result: Result, nbest: int | None, mark_guesses: bool = False) -> str:
    """An n-best list is a table that `rescore` reads."""
    if nbest:
        from hierdecode.lattice.formats.nbest_table import nbest_rows

        hypotheses = result.nbest(nbest) if result.matched else [Hypothesis((Word(NO_MATCH),), 0, 0, 0, 0)]
        return "".join(f"{row}\n" for row in nbest_rows(name or "1", hypotheses))
    words = (f"\x1b[4m{word.text}\x1b[24m" if mark_guesses and word.guessed else word.text for word in result.words)
    text = " ".join(words) if result.matched else NO_MATCH
    return f"{text}\n" if name is None else f"{' '.join(name.splitlines()).expandtabs(1)}\t{text}\n"


def json_line(name: str | None, result: Result, nbest: int | None) -> str:
    words = [
        {
            "text": word.text,
            "start": word.start,
            "end": word.end,
            "phones": " ".join(word.phones),
            "guessed": word.guessed,
            "confidence": round(sureness.confidence, 4),
            "alternatives": [
                {"text": text, "confidence": round(share, 4)} for text, share in sureness.alternatives[:_ALTERNATIVES]
            ],
        }
        for word, sureness in zip(result.words, result.lattice.confidences(result), strict=True)
    ]
    record = {"id": name, **_scored(result), "matched": result.matched, "time_unit": result.time_unit, "words": words}
    if nbest:
        record["nbest"] = list(map(_scored, result.nbest(nbest))) if result.matched else []
    return json.dumps(record, ensure_ascii=False) + "\n"


def _scored(hypothesis: Hypothesis) -> dict[str, Any]:
    tiers = ("acoustic", "pronunciation", "language", "total")
    return {"text": hypothesis.text, "scores": {tier: round(getattr(hypothesis, tier), 4) + 0.0 for tier in tiers}}
