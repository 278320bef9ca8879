"""CMUdict's 39 phones, without stress. Everywhere else a phone is its index here."""

from types import MappingProxyType

from hierdecode.phones.phone_set import PhoneSet

PHONES = (
    "AA", "AE", "AH", "AO", "AW", "AY", "B", "CH", "D", "DH", "EH", "ER", "EY", "F", "G", "HH", "IH", "IY", "JH", "K",
    "L", "M", "N", "NG", "OW", "OY", "P", "R", "S", "SH", "T", "TH", "UH", "UW", "V", "W", "Y", "Z", "ZH",
)  # fmt: skip
PHONE_IDS = MappingProxyType({phone: index for index, phone in enumerate(PHONES)})
WORD_BREAK = len(PHONES)
CMUDICT = PhoneSet(PHONES)
