"""The other usual ways to say a token of English, for when the sound can choose among them."""

import re
from collections.abc import Iterator

from hierdecode.text.normalise import Token, spoken_words

_MOST_READINGS = 32
_LONGEST_TOKEN = 24  # characters
_PHRASES = (
    (r"^(.+) (dollars?|pounds?|euros?) (.+) (cents?|pence|penny)$", (r"\1 \2 and \3 \4", r"\1 \2 \3", r"\1 \3")),
    (r"^one (?=hundred|thousand|\w+illion|half|third|quarter|dollar|pound|euro)", ("a ", "")),
    (r"^zero point", ("point", "nought point")),
    (r"^minus", ("negative",)),
    (r" o'clock$", ("", " hundred")),
    (r"^(saint|street)$", ("saint", "street")),
)


def readings(token: Token) -> list[tuple[str, ...]]:
    """`token.spoken` comes first."""
    ways = [" ".join(token.spoken)]
    if len(token.written) > _LONGEST_TOKEN or not re.search(r"[0-9¼-¾]|^St\b", token.written):
        return [token.spoken]
    ways.append(" ".join(spoken_words(token.written)))  # whatever its neighbours: "May five"
    ways.append(" ".join(spoken_words(re.sub(r"(?<=\d)[-–](?=\d)", " to ", token.written))))
    for pattern, others in _PHRASES:
        ways += [re.sub(pattern, other, way) for way in dict.fromkeys(ways) for other in others]
    for digits in re.findall(r"[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+", token.written):
        forms = list(dict.fromkeys(_whole_number(digits.replace(",", ""))))
        said = rf"\b(?:{'|'.join(sorted(forms, key=len, reverse=True))})\b"
        ways += [re.sub(said, form, way, count=1) for way in dict.fromkeys(ways) for form in forms]
    return [tuple(way.split()) for way in dict.fromkeys(ways) if way][:_MOST_READINGS] or [token.spoken]


def _whole_number(digits: str) -> Iterator[str]:
    if not digits.startswith("0"):
        yield from _with_and(_cardinal(digits))
        if len(digits) in (3, 4):
            head, tail = _cardinal(digits[:-2]), digits[-2:]
            if tail == "00":
                yield f"{head} hundred"
            else:
                yield f"{head} {'oh ' * tail.startswith('0')}{_cardinal(tail)}"
                yield from _with_and(f"{head} hundred {_cardinal(tail)}")
    one_by_one = " ".join(map(_cardinal, digits))
    for way in (one_by_one, re.sub(r"\b(\w+) \1\b", r"double \1", one_by_one)):
        yield from (way, way.replace("zero", "oh"))


def _cardinal(digits: str) -> str:
    return " ".join(spoken_words(f"{int(digits):,}"))


def _with_and(words: str) -> tuple[str, str]:
    """As Americans say it, and as the British do."""
    return words, re.sub(r"(hundred(?! thousand| \w+illion)|thousand(?!.* hundred)) ", r"\1 and ", words)
