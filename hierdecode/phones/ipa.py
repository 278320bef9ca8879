"""IPA as dictionaries, espeak and phone recognisers write it, mapped to the nearest English phones."""

import re
import unicodedata
from functools import cache

from hierdecode.io.errors import HierdecodeError
from hierdecode.phones.arpabet import english_error, symbol_table
from hierdecode.phones.ipa_rules import IMPLIED_LABELS, NON_RHOTIC_RULES, RULES, VOWELS
from hierdecode.phones.phonemes import BREAK, Phonemes, Sound, sound

_SPACED_WORDS, _MARKED_WORDS = 0.9, 0.98  # espeak joins about one pair of words in ten
_RESPELT = {
    ":": "ː", "ˑ": "ː", "g": "ɡ", "r": "ɹ", "ʳ": "ɹ", "ʴ": "ɹ", "ᵊ": "ə", "ʧ": "tʃ", "ʤ": "dʒ", "ʦ": "ts", "ʣ": "dz",
    "ε": "ɛ", "ǝ": "ə", "ә": "ə", "α": "ɑ", "ɩ": "ɪ", "ı": "ɪ", "ɷ": "ʊ", "\u030d": "\u0329", "‿": "", "‖": " | ",
    "#": " | ", "|": " | ",
}  # fmt: skip
_SEPARATORS = ',;!?"“”«»/[]{}_—–…¡¿'
_SILENT_MARKS = "'‘’`.-()↗↘↑↓"
_KEPT_MARKS = "ː˞\u0329"  # length, r-colouring, syllabic
_ONE_UNIT = rf"[{VOWELS}ː˞]+[ɹljw]?|(?:tʃ|dʒ|.)[ːʷ\u0329]?"  # as espeak's units, such as ɑːɹ and əl
_AMERICAN = rf"[ɚɝ˞ɾᵻ]|o[ʊw]|[{VOWELS}ː]ɹ(?! ?[{VOWELS}])"
_BRITISH = "əʊ|[eɛ]ə|ɒ(?![ːɹ])"
_ENGLISH_SPELLING = r"[A-Zcqxy]|[stw]h|ee|oo|ll|ea|ou|(?:\w\W*){16}"


def parse_ipa(text: str, *, whole_words: bool = True) -> Phonemes:
    """`whole_words` is false for a lone label, whose neighbours and accent are unknown."""
    # espeak flags a change of language as (fr). Fillers and pauses in angle brackets are spelt as in ARPAbet.
    text = re.sub(r"\([a-z]{2}(?:-[a-z]+)?\)|\+\w+\+", "", text)
    text = re.sub(r"<[^<>\s]+>|\[[A-Z]{3,}\]|\b(?:SIL|sp|spn|SP|SPN)\b", _pause_or_filler, text)
    tokens = _simplified(text).split()
    units = sum(re.fullmatch(_ONE_UNIT, token) is not None or token == "sil" for token in tokens)
    spaced_phones = len(tokens) > 1 and units >= 0.8 * len(tokens)
    if whole_words and not spaced_phones and text.isascii() and re.search(_ENGLISH_SPELLING, text) and "/" not in text:
        raise english_error(text.split()[0])
    if spaced_phones:  # a mark keeps t ʃ apart from tʃ; `a j` is still a diphthong
        joined = "".join("|" if token == "sil" else token + "·" * (token in ("t", "d")) for token in tokens)
    else:
        joined = " ".join(tokens)
    spaced = joined.replace("|", " ")
    american, british = (len(re.findall(signs, spaced)) for signs in (_AMERICAN, _BRITISH))
    pattern, meanings = _compiled(rhotic=american > british or not whole_words)
    sounds: list[Sound] = []
    for match in pattern.finditer(spaced):
        if match.lastindex is None:
            raise _unknown(match[0])
        sounds += _sounds(match[0], meanings[match.lastindex - 1])
    marked = "|" in joined and (spaced_phones or joined.count(" ") <= 2 * joined.count("|"))
    return Phonemes.from_sounds(sounds, "ipa", _MARKED_WORDS if marked else _SPACED_WORDS)


def _pause_or_filler(match: re.Match[str]) -> str:
    rows = symbol_table("arpabet").get(match[0].upper())
    return match[0] if rows is None else " | " if rows else " "


def _simplified(text: str) -> str:
    """Without stress, tone, ties and the diacritics that make no difference in English."""
    text = unicodedata.normalize("NFD", text)
    for marked, plain in (("c\u0327", "ç"), ("t\u032c", "ɾ"), ("ɾ\u0303", "ɳ"), ("t\u032a", "ŧ"), ("d\u032a", "đ")):
        text = text.replace(marked, plain)
    return text.translate({ord(character): _simplified_character(character) for character in set(text)})


def _simplified_character(character: str) -> str:
    if character in _RESPELT:
        return _RESPELT[character]
    if character in _SEPARATORS:
        return " "
    is_mark = unicodedata.category(character) in ("Mn", "Lm", "Sk", "Cf") and not character.isascii()
    return "" if character in _SILENT_MARKS or (is_mark and character not in _KEPT_MARKS + "ʷ") else character


@cache
def _compiled(rhotic: bool) -> tuple[re.Pattern[str], list[str]]:
    rules = RULES if rhotic else NON_RHOTIC_RULES + RULES
    groups = "|".join(f"({pattern.replace('V', f'[{VOWELS}]')})" for pattern, _ in rules)
    return re.compile(f"(?:{groups})[{_KEPT_MARKS}·]?|."), [meaning for _, meaning in rules]


@cache
def _sounds(written: str, meaning: str) -> tuple[Sound, ...]:
    if meaning == "|":
        return (BREAK,)
    rows = []
    for part in filter(None, meaning.split(" + ")):
        is_implied = part.startswith("(")
        label = IMPLIED_LABELS[re.split(r"\W", part)[1]] if is_implied else written.replace("·", "")
        rows.append(sound(label, part.strip("()")))
    return tuple(rows)


def _unknown(character: str) -> HierdecodeError:
    remedy = "remove or correct it"
    if character.isascii():
        remedy = "IPA has no capitals, digits or signs: convert X-SAMPA first, and put a tab after an id"
    return HierdecodeError(f"unknown IPA symbol {character!r} (U+{ord(character):04X}); {remedy}")
