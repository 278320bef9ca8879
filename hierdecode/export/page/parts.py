"""A recording in parts short enough to draw, each with its words and its evidence as the page's scripts read them."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from hierdecode.alignment.results import AlignedPhone
from hierdecode.evidence.audio.sound import Audio
from hierdecode.evidence.scorer import Evidence, Scorer
from hierdecode.export.page import pictures
from hierdecode.phones.phonemes import Phonemes

Record = dict[str, Any]

LONGEST_PART = {"seconds": 40, "steps": 400}


def longest_part(scorer: Scorer) -> int:
    return LONGEST_PART.get(scorer.time_unit, LONGEST_PART["steps"])


def cut_times(words: Sequence[Any], duration: float, scorer: Scorer) -> list[float]:
    """From 0 to `duration`, cutting in the widest gaps between words."""
    longest = longest_part(scorer)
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
            [[at, scorer.state_of(column), column] for column, at in phone.states],
            phone.rival,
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
    common = {"mode": mode, "states": scorer.state_names, "unit": scorer.time_unit, "letters": scorer.spells_letters}
    records: list[Record] = [
        common | {"start": start, "end": end} | {key: [] for key in timed} for start, end in pairwise(cuts)
    ]
    for key, entries in timed.items():
        for entry in entries:
            records[bisect_right(cuts, entry["start"], hi=len(records)) - 1][key].append(entry)
    for record, shown in zip(records, _shown_evidence(evidence, cuts, timed["words"]), strict=True):
        confidence = [word["confidence"] for word in record["words"] if word["confidence"] is not None]
        record.update(
            evidence=shown,
            uncertainty=1 - sum(confidence) / len(confidence) if confidence else float(not timed["words"]),
        )
    return records


def _shown_evidence(evidence: Evidence, cuts: Sequence[float], words: Sequence[Record]) -> Iterator[Record]:
    """What the user gave, part by part, if it can be drawn."""
    source = evidence.source
    if isinstance(source, Audio | Path) and evidence.scorer.time_unit == "seconds":
        return map(pictures.sound_record, pictures.clips(source, cuts))
    if isinstance(source, Phonemes):
        symbols = _edited_symbols(source, words, source.edges if evidence.scorer.time_unit == "seconds" else None)
        bounds = np.searchsorted([start for _, _, start, _ in symbols], cuts)
        return ({"view": "symbols", "symbols": symbols[first:last]} for first, last in pairwise(bounds))
    if cuts[-1] and (posteriors := evidence.scorer.posteriors(source)):
        chances, names, blank = posteriors
        frames = [round(len(chances) * cut / cuts[-1]) for cut in cuts]
        return (pictures.heat_map(chances[first:last], names, blank) for first, last in pairwise(frames))
    return ({} for _ in cuts[1:])


def _edited_symbols(
    phonemes: Phonemes, words: Sequence[Record], times: np.ndarray | None
) -> list[tuple[str, str, float, float]]:
    """Each symbol, what the winning words made of it, and when it starts and ends."""
    ids = phonemes.phone_set.ids
    edges = list(range(len(phonemes) + 1)) if times is None else times.tolist()
    edits = [
        "break" if phone == len(ids) else "optional" if optional else "extra"
        for phone, optional in zip(phonemes.phone_ids, phonemes.optional, strict=True)
    ]
    for word in words:
        for name, start, end, *_ in word["phones"]:
            if end > start:
                at = bisect_right(edges, start) - 1
                edits[at] = "kept" if phonemes.meanings[phonemes.kinds[at], ids[name]] else "changed"
    return list(zip(phonemes.symbols, edits, edges, edges[1:], strict=False))
