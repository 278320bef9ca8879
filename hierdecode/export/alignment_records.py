"""An alignment as a table for people, or as one line of JSON."""

import json
from dataclasses import asdict

from hierdecode.alignment.results import EXTRA_SPEECH, Alignment


def alignment_table(alignment: Alignment) -> str:
    """A line for each word and each stretch of extra speech: start, end, goodness, text, phones, remarks, speaker."""
    rows = [
        (
            *(word.start, word.end, "-" if word.goodness is None else f"{word.goodness:.2f}", word.text),
            " ".join(phone.text for phone in word.phones),
            ", ".join(filter(None, ["guessed" * word.guessed, word.doubt])),
            " ".join((word.speaker or "").split()),
        )
        for word in alignment.words
    ]
    rows += [
        (each.start, each.end, "-", "", each.text, each.reason, " ".join((each.speaker or "").split()))
        for each in alignment.doubts
        if each.reason == EXTRA_SPEECH
    ]
    digits = 2 if alignment.time_unit == "seconds" else 0
    prefix = "" if alignment.id is None else f"{' '.join(alignment.id.split())}\t"
    return "".join(
        prefix + "\t".join([f"{start:.{digits}f}", f"{end:.{digits}f}", *cells]).rstrip("\t") + "\n"
        for start, end, *cells in sorted(rows, key=lambda row: row[0])
    )


def alignment_json(alignment: Alignment) -> str:
    words = [
        {
            "text": word.text,
            "start": word.start,
            "end": word.end,
            "spoken": " ".join(word.spoken),
            "goodness": None if word.goodness is None else round(word.goodness, 3),
            "guessed": word.guessed,
            "doubt": word.doubt,
            "line": word.line,
            "speaker": word.speaker,
            "phones": [
                {key: getattr(phone, key) for key in ("text", "start", "end", "goodness", "stress")}
                for phone in word.phones
            ],
        }
        for word in alignment.words
    ]
    record = {
        "id": alignment.id,
        "text": alignment.text,
        "time_unit": alignment.time_unit,
        "duration": alignment.duration,
    }
    doubts = [asdict(doubt) for doubt in alignment.doubts]
    return json.dumps(record | {"words": words, "doubts": doubts}, ensure_ascii=False) + "\n"
