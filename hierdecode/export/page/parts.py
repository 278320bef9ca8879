"""A recording in parts short enough to draw, each with its words and its evidence as the page's scripts read them."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from hierdecode.alignment.goodness import sound_of
from hierdecode.alignment.results import AlignedPhone
from hierdecode.evidence.audio.scorer import SpeechScorer
from hierdecode.evidence.ctc.scorer import CtcModel
from hierdecode.evidence.scorer import Evidence, Scorer
from hierdecode.export.page import pictures
from hierdecode.phones.inventory import PHONE_IDS, PHONES, WORD_BREAK
from hierdecode.phones.phonemes import Phonemes

Record = dict[str, Any]

LONGEST_PART = {"seconds": 40, "symbols": 400}


def cut_times(words: Sequence[Any], duration: float, scorer: Scorer) -> list[float]:
    """From 0 to `duration`, cutting in the widest gaps between words."""
    longest = LONGEST_PART[scorer.time_unit]
    gaps = list(zip([0, *(word.end for word in words)], [*(word.start for word in words), duration], strict=True))
    cuts: list[float] = [0]
    while duration - cuts[-1] > longest:
        low, high = cuts[-1] + longest // 2, cuts[-1] + longest
        near = gaps[max(bisect_right(gaps, (low, low)) - 1, 0) : bisect_right(gaps, (high, high))]
        clipped = [(max(start, low), min(end, high)) for start, end in near if end >= low]
        start, end = max(clipped, key=lambda gap: (gap[1] - gap[0], gap[0]), default=(high, high))
        cuts.append(round((start + end) / 2, 3) if scorer.time_unit == "seconds" else (start + end) // 2)
    return [*cuts, duration]


def word_record(
    text: str, start: Any, end: Any, confidence: float | None, phones: Sequence[AlignedPhone], scorer: Scorer
) -> Record:
    sounds = [
        [
            phone.text,
            phone.start,
            phone.end,
            phone.goodness,
            [[at, *_state(column, scorer)] for column, at in phone.states],
        ]
        for phone in phones
    ]
    return {
        "text": text,
        "start": start,
        "end": end,
        "confidence": confidence and round(confidence, 3),
        "phones": sounds,
    }


def part_records(mode: str, evidence: Evidence, cuts: Sequence[float], **timed: Sequence[Record]) -> list[Record]:
    """Each of the `timed` lists, of which one is `words`, is shared out among the parts."""
    scorer = evidence.scorer
    common = {"mode": mode, "kind": scorer.kind, "unit": scorer.time_unit, "letters": scorer.spells_letters}
    records: list[Record] = [
        common | {"start": start, "end": end} | {key: [] for key in timed} for start, end in pairwise(cuts)
    ]
    for key, entries in timed.items():
        for entry in entries:
            records[bisect_right(cuts, entry["start"], hi=len(records)) - 1][key].append(entry)
    for record, shown in zip(records, _shown_evidence(evidence, cuts, timed["words"]), strict=True):
        confidence = [word["confidence"] for word in record["words"] if word["confidence"] is not None]
        record.update(evidence=shown, doubt=1 - sum(confidence) / len(confidence) if confidence else 0.0)
    return records


def _state(column: int, scorer: Scorer) -> tuple[int, int | str]:
    """A state's row in the drawing, and its name."""
    if isinstance(scorer, SpeechScorer):
        return scorer.model.column_positions.item(column), column
    if isinstance(scorer, CtcModel):
        row = max(column - len(scorer.labels.spellings) + 1, 0)
        return row, ("label", "blank", "break")[row]
    return (0, "read") if sound_of(np.array(column), scorer) < len(PHONES) else (1, "extra")


def _shown_evidence(evidence: Evidence, cuts: Sequence[float], words: Sequence[Record]) -> Iterator[Record]:
    scorer, source = evidence.scorer, evidence.source
    if isinstance(scorer, SpeechScorer):
        return map(pictures.heard, pictures.clips(source, cuts))
    if isinstance(scorer, CtcModel):
        frames = [round(cut / scorer.frame_seconds) for cut in cuts]
        return (pictures.heat_map(source[first:last], scorer.labels) for first, last in pairwise(frames))
    symbols = _edited_symbols(source, words)
    return ({"symbols": symbols[int(first) : int(last)]} for first, last in pairwise(cuts))


def _edited_symbols(phonemes: Phonemes, words: Sequence[Record]) -> list[tuple[str, str]]:
    """Each symbol, and what the winning words made of it."""
    edits = [
        "break" if phone == WORD_BREAK else "optional" if optional else "added"
        for phone, optional in zip(phonemes.phone_ids, phonemes.optional, strict=True)
    ]
    for word in words:
        for name, start, end, *_ in word["phones"]:
            if end > start:
                edits[start] = "kept" if phonemes.weights[start, PHONE_IDS[name]] else "changed"
    return list(zip(phonemes.symbols, edits, strict=True))
