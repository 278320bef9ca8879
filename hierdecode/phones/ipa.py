"""IPA as dictionaries, espeak and phone recognisers write it, mapped to the nearest English phones."""

import re
import unicodedata
from functools import cache, lru_cache

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.phones.alphabets import MISAKI
from hierdecode.phones.arpabet import EVERY_WORD, break_probability_of, english_error, symbol_table
from hierdecode.phones.ipa_rules import IMPLIED_LABELS, JOINS, NON_RHOTIC_RULES, RULES
from hierdecode.phones.phone_set import VOWEL_IDS
from hierdecode.phones.phonemes import BREAK, Phonemes, Sound, sound
from hierdecode.phones.segments import LANGUAGE_SWITCH, STRESS_MARKS, VOWELS, is_syllabic, stress_masks
from hierdecode.phones.separators import respaced

_RESPELT = {
    ":": "ː", "ˑ": "ː", "g": "ɡ", "r": "ɹ", "ʳ": "ɹ", "ʴ": "ɹ", "ᵊ": "ə", "ʧ": "tʃ", "ʤ": "dʒ", "ʦ": "ts", "ʣ": "dz",
    "ε": "ɛ", "ǝ": "ə", "ә": "ə", "α": "ɑ", "ɩ": "ɪ", "ı": "ɪ", "ɷ": "ʊ", "\u030d": "\u0329", "‿": " ", "‖": " | ",
    "#": " | ", "|": " | ", **MISAKI,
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
    is_typed = text.isascii() and "/" not in text
    # Fillers and pauses in angle brackets are spelt as in ARPAbet.
    text = re.sub(rf"{LANGUAGE_SWITCH}|\+\w+\+", "", text)
    text = re.sub(r"<[^<>\s]+>|\[[A-Z]{3,}\]|\b(?:SIL|sp|spn|SP|SPN)\b", _pause_or_filler, text)
    if not re.search(r"ˈ|'[,\]]", text):  # typed in place of the mark, unless it quotes
        text = re.sub(r"'(?=\w)", "ˈ", text) if not text.isascii() or "/" in text else text
    text = respaced(text, _is_one_phone, is_syllabic)
    tokens = re.sub(rf"([{STRESS_MARKS}]) +", r"\1", _simplified(text)).split()
    units = sum(re.fullmatch(_ONE_UNIT, token.strip(STRESS_MARKS)) is not None or token == "sil" for token in tokens)
    spaced_phones = len(tokens) > 1 and units >= 0.8 * len(tokens)
    if whole_words and not spaced_phones and is_typed and re.search(_ENGLISH_SPELLING, text):
        raise english_error(text.split()[0])
    if spaced_phones:  # a mark keeps t ʃ apart from tʃ; `a j` is still a diphthong
        joined = "".join("|" if token == "sil" else token + "·" * (token in ("t", "d")) for token in tokens)
    else:
        joined = " ".join(tokens)
    spaced, marks = _without_marks(" ".join(map(_unjoined, joined.replace("|", " ").split(" "))))
    american, british = (len(re.findall(signs, spaced)) for signs in (_AMERICAN, _BRITISH))
    sounds = _read(spaced, marks, rhotic=american > british or not whole_words, whole_words=whole_words)
    if spaced_phones and "sil" in tokens and "|" not in tokens:  # which may stand only for pauses
        return Phonemes.from_sounds(sounds, "ipa", break_probability_of([token.upper() for token in tokens]))
    return Phonemes.from_sounds(sounds, "ipa", EVERY_WORD)


def _read(text: str, marks: dict[int, str], rhotic: bool, whole_words: bool) -> list[Sound]:
    """`text` has spaces between words only, and `marks` has its stress marks by their places."""
    (pattern, meanings), has_stress, has_breaks = _compiled(rhotic), "ˈ" in marks.values(), " " in text
    sounds: list[Sound] = []
    vowels: dict[int, str] = {}  # of this word: the mark of each, by its place among the sounds
    pending = ""
    for match in pattern.finditer(text + " " * whole_words):
        if match.lastindex is None:
            raise _unknown(match[0])
        pending = marks.get(match.start(), pending)
        meaning = meanings[match.lastindex - 1][-(has_stress and pending != "ˈ")]
        rows, vowel = _sounds(match[0], meaning)
        if vowel is not None:
            vowels[len(sounds) + vowel], pending = pending, ""
        elif meaning == "|":
            for at, mask in zip(vowels, stress_masks(list(vowels.values())), strict=True):
                # Without breaks, an unmarked vowel may be that of a word of one syllable.
                if mask and (has_breaks or vowels[at] or len(marks) == 1):
                    sounds[at] = sounds[at]._replace(stress=mask)
            vowels.clear()
        if match.start() < len(text):
            sounds += rows
    return sounds


@lru_cache(4096)
def _unjoined(token: str) -> str:
    """With a space between the words that espeak has joined."""
    bare, _ = _without_marks(token)
    if not (match := _joins().fullmatch(bare)):
        return token
    letters = re.findall(f"[{STRESS_MARKS}]*[^{STRESS_MARKS}]", token)
    words = ["".join(letters[slice(*match.span(at))]) for at, part in enumerate(match.groups(), 1) if part]
    if re.fullmatch("[ɐəæa]v", words[1]) and not bare.startswith(("aʊ", "mɛnɪ")):
        words[1] = "hɐv"
    return " ".join("ə" if word == "ɚ" else word for word in words)


@cache
def _joins() -> re.Pattern[str]:
    return re.compile("|".join("".join(f"({word})" for word in words) for words in JOINS))


def _is_one_phone(token: str) -> bool:
    return re.fullmatch(_ONE_UNIT, re.sub(f"[{STRESS_MARKS}]", "", _simplified(token))) is not None


def _without_marks(text: str) -> tuple[str, dict[int, str]]:
    """The text without its stress marks, and the place in it before which each stood."""
    found = enumerate(re.finditer(f"[{STRESS_MARKS}]", text))
    return re.sub(f"[{STRESS_MARKS}]", "", text), {match.start() - count: match[0] for count, match in found}


def _pause_or_filler(match: re.Match[str]) -> str:
    rows = symbol_table("arpabet").get(match[0].upper())
    return match[0] if rows is None else " | " if rows else " "


def _simplified(text: str) -> str:
    """Without tone, ties and the diacritics that make no difference in English."""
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
    return "" if character in _SILENT_MARKS or (is_mark and character not in _KEPT_MARKS + "ʷˈˌ") else character


@cache
def _compiled(rhotic: bool) -> tuple[re.Pattern[str], list[list[str]]]:
    rules = RULES if rhotic else NON_RHOTIC_RULES + RULES
    groups = "|".join(f"({pattern.replace('V', f'[{VOWELS}]')})" for pattern, _ in rules)
    return re.compile(f"(?:{groups})[{_KEPT_MARKS}·]?|."), [meaning.split(" / ") for _, meaning in rules]


@cache
def _sounds(written: str, meaning: str) -> tuple[tuple[Sound, ...], int | None]:
    """The rows, and which of them is a vowel that is likely to be there."""
    if meaning == "|":
        return (BREAK,), None
    rows = []
    for part in filter(None, meaning.split(" + ")):
        is_implied = part.startswith("(")
        label = IMPLIED_LABELS[re.split(r"\W", part)[1]] if is_implied else written.replace("·", "")
        rows.append(sound(label, part.strip("()")))
    phones = [np.frombuffer(row.weights, np.float32).argmax() if row.absence < 0.5 else -1 for row in rows]
    return tuple(rows), next((at for at, phone in enumerate(phones) if phone in VOWEL_IDS), None)


def _unknown(character: str) -> HierdecodeError:
    remedy = "remove or correct it"
    if character.isascii():
        remedy = "for another alphabet give --notation, and after an id put a tab"
    return HierdecodeError(f"unknown IPA symbol {character!r} (U+{ord(character):04X}); {remedy}")
