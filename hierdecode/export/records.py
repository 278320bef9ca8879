"""A decoding result as plain text or as one line of JSON."""

import json

from hierdecode.decoding.results import Result
from hierdecode.io.transcripts import NO_MATCH
from hierdecode.lattice.hypothesis import Hypothesis, Word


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
    from hierdecode.lattice.records import lattice_record

    record = lattice_record(result.lattice, result, nbest)
    for described, word in zip(record["words"], result.words, strict=True):
        described.update(phones=" ".join(word.phones), guessed=word.guessed)
    return json.dumps({"id": name, "matched": result.matched, **record}, ensure_ascii=False) + "\n"
