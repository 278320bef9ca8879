"""A word's pronunciation in another set of phones."""

import re
from collections.abc import Sequence

from hierdecode.io.errors import HierdecodeError
from hierdecode.phones.arpabet import parse_arpabet
from hierdecode.phones.ipa import parse_ipa
from hierdecode.phones.phone_set import CMUDICT, IN_IPA, PHONE_IDS, PhoneSet
from hierdecode.phones.phonemes import PRIMARY, Phonemes, Reading
from hierdecode.phones.symbols import notation_of_set, parse_symbols

_MOST_READINGS, _LEAST_ODDS = 4, 0.4  # of ambiguous IPA, against the likeliest
_CANDIDATE_READINGS = 12
_R_SOUNDS = frozenset({PHONE_IDS["R"], PHONE_IDS["ER"]})


def convert(
    word: str, phones: Sequence[int], stress: Sequence[int], source: PhoneSet, target: PhoneSet
) -> list[Reading]:
    """Shared symbols stay. ARPAbet and IPA become the nearest phones of CMUdict or of another IPA set."""
    symbols, stress = source.names(phones), tuple(stress) or (0,) * len(phones)
    if all(map(target.ids.__contains__, symbols)):
        return [Reading(tuple(map(target.ids.__getitem__, symbols)), 1.0, stress)]
    notation = notation_of_set(source)
    if source == CMUDICT:
        symbols, notation = tuple(IN_IPA[phone] for phone in phones), "ipa"
    marked = "".join("ˈ" * (mask == PRIMARY) + symbol for symbol, mask in zip(symbols, stress, strict=True))
    try:
        if notation == "ipa" and target == CMUDICT:
            return word_readings(word, parse_ipa(f"/{marked}/"))
        if notation == "ipa" and notation_of_set(target) == "ipa":
            return word_readings(word, parse_symbols(marked, target))
        if notation == "arpabet" and target == CMUDICT:
            return word_readings(word, parse_arpabet(" ".join(symbols), "timit"))
    except HierdecodeError as error:
        raise HierdecodeError(f"the lexicon's '{word[:40]}' has an {error.problem}") from None
    odd = next(symbol for symbol in source.names(phones) if symbol not in target.ids)
    raise HierdecodeError(
        f"the lexicon's '{word[:40]}' has the phone {odd!r}, which is not among the evidence's or the model's "
        f"({' '.join(target.symbols[:8])} ...); use a dictionary in those phones"
    )


def word_readings(word: str, phonemes: Phonemes) -> list[Reading]:
    """The likely readings of one word's phonemes. Its spelling settles whether British IPA has dropped an R."""
    fitting = phonemes.readings(_CANDIDATE_READINGS)
    if len(fitting) > 1 and phonemes.phone_set == CMUDICT:
        written, is_last = len(re.findall("r+", word.lower())), word.lower().endswith(("r", "re"))
        fitting = [
            reading
            for reading in fitting
            if sum(phone in _R_SOUNDS for phone in reading.phones) == written
            and _R_SOUNDS.isdisjoint(reading.phones[-1:]) != is_last
        ] or fitting
    scaled = [reading._replace(odds=reading.odds / fitting[0].odds) for reading in fitting[:_MOST_READINGS]]
    return [reading for reading in scaled if reading.phones and reading.odds >= _LEAST_ODDS]


def matched_lengths(expected: Sequence[str], found: Sequence[str]) -> list[int]:
    """At index n, how many of the found phones go with the first n expected ones."""
    from rapidfuzz.distance import Levenshtein  # slow to import, and most decoding never gets here

    lengths = [0] * (len(expected) + 1)
    for _, first, end, other_first, other_end in Levenshtein.opcodes(expected, found).as_list():
        lengths[first + 1 : end + 1] = (min(other_first + at + 1, other_end) for at in range(end - first))
    return lengths
