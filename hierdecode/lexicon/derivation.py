"""English regular forms (possessives, plurals, tenses and a few more endings), said like their stems."""

import re
from collections.abc import Callable, Iterator, Sequence

from hierdecode.lexicon.entries import MAX_PHONES, Pronunciation
from hierdecode.phones.phone_set import PHONE_IDS, VOWEL_IDS
from hierdecode.phones.phonemes import UNSTRESSED

Phones = tuple[int, ...]


def _ids(names: str) -> Phones:
    return tuple(PHONE_IDS[name] for name in names.split())


_SIBILANTS, _VOICELESS = _ids("S Z SH ZH CH JH"), _ids("P T K F TH S SH CH")
_SHORTEST_STEM = 3  # shorter ones are mostly letters and abbreviations
_NO_APOSTROPHE = ("s", "ed", "ing", "ly", "ness", "less", "ful", "er", "ers", "est", "eth")
_FIXED_SOUNDS = {
    "ing": "IH NG", "ness": "N AH S", "less": "L AH S", "ful": "F AH L", "er": "ER", "ers": "ER Z", "est": "AH S T",
    "eth": "AH TH", "'": "",
}  # fmt: skip
_AMERICAN_SPELLINGS = (
    (r"(?<=...)([iy])s(?=(e[drs]?|ers|ing|ations?|ational|able)$)", r"\1z"),
    (r"(?<=..)our(?=(s|ed|ing|al|able|ably|ites?|ful|less|hoods?)$)", "or"),
    (r"(?<=..[tb])re(?=s?$)", "er"),
)


def derive(word: str, listed: Callable[[str], Sequence[Pronunciation]]) -> list[Pronunciation]:
    """How a lower-case word is said if it is a regular form, or the British spelling, of one that `listed` knows."""
    for pattern, replacement in _AMERICAN_SPELLINGS:
        if (american := re.sub(pattern, replacement, word)) != word and (variants := listed(american)):
            return list(variants)
    for stem, ending in _analyses(word):
        # A possessive may stand on a plural that is itself derived.
        variants = listed(stem) or (derive(stem, listed) if "'" in ending and "'" not in stem else [])
        if variants:
            derived = [_with_ending(variant, ending) for variant in variants]
            return [pronunciation for pronunciation in derived if len(pronunciation.phones) <= MAX_PHONES]
    return []


def spelt_out(word: str, listed: Callable[[str], Sequence[Pronunciation]]) -> list[Pronunciation]:
    """The names of its letters."""
    # CMUdict lists the letter "a" as "a.", apart from the article.
    names = [name for letter in word for name in (listed(f"{letter}.") or listed(letter))[:1]]
    return [Pronunciation(tuple(phone for name in names for phone in name.phones), 0.0)] * (len(names) == len(word))


def _analyses(word: str) -> Iterator[tuple[str, str]]:
    """The stems and endings that would be spelt as `word`, likeliest first."""
    for ending in ("'s", "'d", "'ll"):
        if word.endswith(ending) and word != ending:
            yield word.removesuffix(ending), ending
    if word.endswith("s'"):
        yield word[:-1], "'"
    for ending in _NO_APOSTROPHE:
        if word.endswith(ending):
            stems = _stems(word.removesuffix(ending), ending)
            yield from ((stem, ending) for stem in stems if len(stem) >= _SHORTEST_STEM)


def _stems(rest: str, ending: str) -> Iterator[str]:
    """Undoes the spelling rules: city/cities, box/boxes, hope/hoping, hop/hopping."""
    if ending == "s":
        if rest.endswith("ie"):
            yield rest[:-2] + "y"
        if rest.endswith(("sse", "xe", "che", "she")):
            yield rest[:-1]
        if not rest.endswith("s"):
            yield rest
        if rest.endswith(("se", "ze", "oe")):
            yield rest[:-1]
        return
    if rest.endswith("i") and ending != "ing":
        yield rest[:-1] + "y"
    if ending[0] not in "ei":
        yield rest
    elif rest[-1:] == rest[-2:-1]:
        yield from (rest, rest[:-1])
    else:
        yield from (rest + "e", rest)


def _with_ending(stem: Pronunciation, ending: str) -> Pronunciation:
    phones = _joined(stem.phones, ending)
    added = (UNSTRESSED * (phone in VOWEL_IDS) for phone in phones[len(stem.phones) :])
    return Pronunciation(phones, stem.cost, (*stem.stress, *added) if any(stem.stress) else ())


def _joined(stem: Phones, ending: str) -> Phones:
    last = stem[-1]
    if ending in ("s", "'s"):
        sounds = "IH Z" if last in _SIBILANTS else "S" if last in _VOICELESS else "Z"
    elif ending in ("ed", "'d"):
        sounds = "IH D" if last in _ids("T D") else "T" if last in _VOICELESS else "D"
    elif ending == "'ll":
        sounds = "L" if last in VOWEL_IDS else "AH L"
    elif ending == "ly":
        if last == PHONE_IDS["IY"]:
            return stem[:-1] + _ids("AH L IY")
        sounds = "IY" if last == PHONE_IDS["L"] else "L IY"
    else:
        sounds = _FIXED_SOUNDS[ending]
    return stem + _ids(sounds)
