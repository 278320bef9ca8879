"""What the edit model knows of English beyond how its phones resemble each other."""

from hierdecode.evidence.strings.topology import SoundChange

_VOICELESS = ("P", "T", "K", "CH", "F", "TH", "S", "SH")
_STOPPING = (*_VOICELESS, "B", "D", "G", "JH", "V", "DH", "Z", "M", "N", "L")
CONSONANTS = (*_STOPPING, "ZH", "NG", "R")
SOUND_CHANGES = (
    SoundChange("Z", "S", _VOICELESS),  # has to
    SoundChange("V", "F", _VOICELESS),  # have to
    SoundChange("D", "T", _VOICELESS),  # used to
    SoundChange("Z", None, ("S", "SH")),  # is so
    SoundChange("T", None, _STOPPING, after_consonant=True),  # next day
    SoundChange("D", None, _STOPPING, after_consonant=True),  # old man
    SoundChange("N", "M", ("P", "B", "M")),  # ten books
    SoundChange("N", "NG", ("K", "G")),  # ten cups
    SoundChange("S", "SH", ("SH", "Y")),  # this year
    SoundChange("Z", "ZH", ("SH", "Y")),  # as you
    SoundChange("T", "CH", ("Y",)),  # got you
    SoundChange("D", "JH", ("Y",)),  # did you
)
VARIATIONS = (("AH", "IH"), ("IH", "AH"))  # weak vowels, as in "basket"
# Short, quiet sounds come and go most easily; the rest have 1.
FLEETING = {"AH": 3, "T": 3, "D": 3, "HH": 3, "IH": 2, "R": 2, "Y": 2, "N": 1.5, "L": 1.5, "W": 1.5, "DH": 1.5}
# Percent of the phones in running text.
FREQUENCIES = {
    "AA": 1.6, "AE": 3.2, "AH": 9.3, "AO": 1.2, "AW": 0.6, "AY": 2.2, "B": 1.8, "CH": 0.5, "D": 4.5, "DH": 2.9,
    "EH": 3.0, "ER": 2.5, "EY": 1.6, "F": 1.7, "G": 1.0, "HH": 2.1, "IH": 6.2, "IY": 3.7, "JH": 0.5, "K": 2.9,
    "L": 4.0, "M": 3.1, "N": 6.6, "NG": 1.1, "OW": 1.5, "OY": 0.1, "P": 1.7, "R": 4.0, "S": 4.7, "SH": 0.8,
    "T": 7.3, "TH": 0.7, "UH": 0.6, "UW": 2.2, "V": 2.0, "W": 2.4, "Y": 1.1, "Z": 2.9, "ZH": 0.1,
}  # fmt: skip
