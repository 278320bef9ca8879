"""English: CMUdict's 39 phones."""

from types import MappingProxyType

from hierdecode.phones.phone_set import PhoneSet

PHONES = (
    "AA", "AE", "AH", "AO", "AW", "AY", "B", "CH", "D", "DH", "EH", "ER", "EY", "F", "G", "HH", "IH", "IY", "JH", "K",
    "L", "M", "N", "NG", "OW", "OY", "P", "R", "S", "SH", "T", "TH", "UH", "UW", "V", "W", "Y", "Z", "ZH",
)  # fmt: skip
PHONE_IDS = MappingProxyType({phone: index for index, phone in enumerate(PHONES)})
WORD_BREAK = len(PHONES)
CMUDICT = PhoneSet(PHONES)
VOWEL_IDS = frozenset(index for index, phone in enumerate(PHONES) if phone[0] in "AEIOU")
IN_IPA = (
    "ɑ", "æ", "ə", "ɔ", "aʊ", "aɪ", "b", "tʃ", "d", "ð", "ɛ", "ɚ", "eɪ", "f", "ɡ", "h", "ɪ", "i", "dʒ", "k",
    "l", "m", "n", "ŋ", "oʊ", "ɔɪ", "p", "ɹ", "s", "ʃ", "t", "θ", "ʊ", "u", "v", "w", "j", "z", "ʒ",
)  # fmt: skip
