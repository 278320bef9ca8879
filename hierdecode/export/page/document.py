"""The page itself: markup, styles, scripts and data in one file, which its own policy keeps off the network."""

import base64
import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from string import Template
from typing import Any

from rapidfuzz.distance import Levenshtein

from hierdecode.export.page.parts import Record
from hierdecode.text.comparable import ComparableText, comparable_words, in_closest_readings

MAX_DETAIL_BYTES = 24_000_000
_SCRIPTS = ("elements.js", "timeline.js", "panels.js", "answer.js", "utterance.js", "batch.js", "main.js")
_LISTED = ("name", "isPart", "mode", "unit", "start", "end", "uncertainty", "pairs", "matched", "error", "extra")
_CONFUSIONS = 15


def html_page(items: Sequence[Record], summary: Record) -> str:
    """The items that most need a look come first, and keep their details while there is room."""
    ranked = sorted(enumerate(items), key=lambda numbered: _urgency(numbered[1]), reverse=True)
    rows, details, size = [], {}, 0
    for number, (order, item) in enumerate(ranked):
        if size <= MAX_DETAIL_BYTES and "error" not in item:
            details[f"item-{number}"] = text = _json(item)
            size += len(text)
        listed = {key: item[key] for key in _LISTED if key in item}
        rows.append(listed | {"order": order, "words": [[word["text"], word["confidence"]] for word in item["words"]]})
    errors = Counter(pair for item in items if "error" not in item for pair in _wrong_pairs(item))
    confusions = [[*pair, count] for pair, count in errors.most_common(_CONFUSIONS) if count > 1]
    index = {"rows": rows, "confusions": confusions} | summary
    blocks = {"index": _json(index)} | details
    style, script = _asset("page.css"), "\n".join(['"use strict";', *map(_asset, _SCRIPTS)])
    return Template(_asset("page.html")).substitute(
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        data="\n".join(
            f'<script type="application/json" id="data-{name}">{text}</script>' for name, text in blocks.items()
        ),
    )


def _urgency(item: Record) -> tuple[bool, int, float]:
    return "error" in item, len(_wrong_pairs(item)), item["uncertainty"]


def _wrong_pairs(item: Record) -> list[tuple[str, str]]:
    return [(right, found) for right, found in item.get("pairs", ()) if right != found]


def _json(value: Any) -> str:
    """With no "<", nothing in it can end the element that holds it."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def _asset(name: str) -> str:
    return files("hierdecode.export.page").joinpath(name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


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
