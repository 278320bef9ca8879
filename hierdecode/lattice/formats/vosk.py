"""Vosk's results with `SetMaxAlternatives`: a JSON object for each utterance, one after another."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.lattice.data import LatticeData
from hierdecode.lattice.formats.nbest_table import list_lattice
from hierdecode.lattice.formats.parsing import attempt

OPENING = r'\s*\{\s*"(?:alternatives|partial)"\s*:'


def read(text: str) -> Iterator[LatticeData | HierdecodeError]:
    """Partial results are passed over, since the final one repeats them."""
    decoder, filled, start, end, line = json.JSONDecoder(), re.compile(r"\S"), 0, 0, 1
    while found := filled.search(text, end):
        start, line = found.start(), line + text.count("\n", start, found.start())
        try:
            record, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            raise HierdecodeError("not valid JSON; the file may be cut short", place=line) from None
        if not (isinstance(record, dict) and "partial" in record):
            yield attempt(_parse, record, line)


def _parse(record: Any, line: int) -> LatticeData:
    try:
        pairs = [(" ".join(each["text"].split()), float(each["confidence"])) for each in record["alternatives"]]
        texts, scores = zip(*pairs, strict=True)
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError):
        problem = 'no "alternatives" with a "text" and a "confidence" each; ask Vosk for them with SetMaxAlternatives'
        raise HierdecodeError(problem, place=line) from None
    return list_lattice(None, texts, np.array(scores), [line] * len(texts))
