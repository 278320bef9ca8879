"""What each IPA symbol may be in CMUdict.

A rule is a regular expression (V is any vowel) and a meaning, as `phonemes.sound` reads it. The first rule that
matches wins. "+" joins rows, and a row in parentheses is implied by the symbol without being written.
"""

IMPLIED_LABELS = {"R": "(ɹ)", "AH": "(ə)", "IH": "(ə)", "Y": "(j)", "W": "(w)", "T": "(t)", "D": "(d)"}

Rules = tuple[tuple[str, str], ...]

# Where an accent has dropped an R, CMUdict has kept it. These go first unless the text is plainly American.
NON_RHOTIC_RULES: Rules = (
    ("ɑː(?=[fvθðsn]|mp)", "AA:5 AE:5 + (R:3 -:7)"),  # "bath", "dance"
    ("ɑː(?! ?ɹ)", "AA + (R:8 -:2)"),
    ("ɑː", "AA"),
    ("[ɔo]ː(?! ?ɹ)", "AO:9 AA:0.5 UH:0.3 + (R:5 -:5)"),
    ("[eɛ](?:ə|ː)(?= ?ɹ)", "EH"),
    ("[eɛ]ə|ɛː", "EH + (R)"),
    ("(?<=[ɪi])(?<![aeɔ]ɪ)ə(?= ?ɹ)", "ER:1 AH:1 -:8"),
    ("(?<=[ɪi])(?<![aeɔ]ɪ)ə", "R:5 AH:3.5 ER:1.5"),
    ("(?<=ʊ)(?<![aəo]ʊ)ə(?= ?ɹ)", "ER:2 AH:1 -:7"),
    ("(?<=ʊ)(?<![aəo]ʊ)ə", "R:5 AH:3.5 ER:1.5"),
    ("ə(?![ʊʉuwɹ˞])", "AH:6.8 ER:2.6 IH:0.5 UW:0.1"),
    ("a(?![ɪʊiujwːɹ])", "AE:8.6 AA:0.7 AH:0.7"),
    ("e(?![ɪijː])", "EH:8 EY:2"),
    ("(?<=[tdnsθl])j(?=[uʊ])", "Y:4 -:6"),
)

_DIPHTHONGS: Rules = (
    # Before a vowel, a glide may as well begin the next word: "go west".
    ("[aɑ]j(?=V)", "AY + (Y:3 -:7)"),
    ("ej(?=V)", "EY + (Y:3 -:7)"),
    ("ow(?=V)", "OW + (W:4 -:6)"),
    ("aw(?=V)", "AW:8 AH:2 + (W:4 -:6)"),
    ("[aɑ][ɪij]|ʌɪ", "AY"),
    ("[aɑ][ʊuw]|æʊ", "AW"),
    ("e[ɪij]|ɛɪ", "EY"),
    ("[ɔo][ɪij]", "OY"),
    ("o[ʊuw]|[əɜ][ʊʉ]|əw(?!V)", "OW"),
)

_R_COLOURED: Rules = (
    ("[ɚɝ]|[əɜ]ː?˞|[ɹɻ]\u0329", "ER"),
    ("ɜː?ɹ(?!V)|əɹ(?!V)", "ER"),
    ("ɜ", "ER"),
    ("ə(?=ɹ)", "ER:6 AH:3 -:1"),
    ("[ʌɐ](?=ɹ)", "ER:7 AH:3"),
    ("(?<=[ɪieɛʊ]ə)ɹ", "R:8 -:2"),
    ("(?<=ɹ)ɹ", "R:3 -:7"),  # espeak doubles it between vowels
    # CMUdict's ER includes the R before a vowel. At a word's end that R may be only a link to the next word.
    ("(?:(?<=[ɚɝɜəʌ˞])|(?<=[ɜɝ]ː))ɹ", "R:2 -:8"),
    ("ɑː?˞", "AA + (R)"),
    ("[ɔo]ː?˞", "AO + (R)"),
    ("[ɔoɒ]ː?(?=ɹ)", "AO:9 OW:0.5 AA:0.3 UH:0.2"),
    ("ɪ(?=ɹ)", "IH:7 IY:3"),
    ("ʊ(?=ɹ)", "UH:8 AO:2"),
    ("[æa](?=ɹ)", "EH:5 AE:3 AA:2"),
)

_VOWELS: Rules = (
    ("iː", "IY"),
    ("(?<=[ln])i(?=ə)", "IY:6 Y:3 IH:1"),
    ("i", "IY:9 IH:1"),
    ("ɪ", "IH:8.5 AH:1 IY:0.5"),
    ("[ᵻɨ]", "IH:6.5 AH:2.8 IY:0.7"),
    ("e", "EY:6 EH:4"),
    ("ɛ", "EH:9.3 IH:0.5 AH:0.2"),
    ("æ", "AE:9.5 AH:0.5"),
    ("[aɶ]", "AA:5 AE:3 AH:1 AY:1"),
    ("ɑ", "AA:9 AO:0.8 AH:0.2"),
    ("ɒː", "AO:8 AA:2"),
    ("ɒ", "AA:5.5 AO:2.5 AH:2"),
    ("ɔ", "AO:8 AA:2"),
    ("o", "OW:7 AO:3"),
    ("[ʊᵿ]", "UH:7 UW:2 AH:1"),
    ("[uʉ]ː", "UW"),
    ("[uʉɯ]", "UW:8.5 UH:1.5"),
    ("ʌ", "AH:9.5 AA:0.5"),
    ("ɐ", "AH:9 AE:1"),
    ("[əɘ]", "AH:8.5 IH:1 UW:0.2 EH:0.1"),
    ("[yʏ]", "UW:5 IY:2 IH:1 Y:2"),
    ("[øœɞɵɤ]", "UH:4 ER:3 AH:3"),
)

_CONSONANTS: Rules = (
    ("[lɫ]\u0329", "(AH:9 -:1) + L"),
    ("m\u0329", "(AH:8 -:2) + M"),
    ("n\u0329", "(AH:7 IH:2 -:1) + N"),
    ("ŋ\u0329", "(IH:6 AH:4) + NG:6 N:4"),
    ("t·ʃ", "(T:4 -:6) + CH:6 SH:4"),
    ("d·ʒ", "(D:1 -:9) + JH:9 ZH:1"),
    ("[tʈ][ʃɕʂ]", "CH"),
    ("[dɖ][ʒʑʐ]", "JH"),
    ("[ɾɽ]", "T:6.5 D:3.2 R:0.3"),
    ("ɳ", "N + (T:3 -:7)"),  # also the nasal flap of "winter"
    ("ʷ(?! ?w)", "(W:6 -:4)"),
    ("ʔ", "T:6 -:4"),
    ("ŧ", "TH:6 T:4"),  # dental stops
    ("đ", "DH:6 D:4"),
    ("[pʘ]", "P"), ("[bɓʙ]", "B"), ("[tʈ]", "T"), ("[dɖɗ]", "D"), ("[kcq]", "K"), ("[ɡɟɢɠɣʄʛ]", "G"),
    ("[fɸ]", "F"), ("[vⱱ]", "V"), ("β", "V:6 B:4"), ("ʋ", "V:6 W:4"), ("θ", "TH"), ("ð", "DH"), ("s", "S"), ("z", "Z"),
    ("[ʃʂɕɧ]", "SH"), ("[ʒʐʑ]", "ZH"), ("[hɦħç]", "HH"), ("[xχ]", "K:5 HH:5"), ("ʕ", "HH:3 -:7"),
    ("[mɱ]", "M"), ("n", "N"), ("ɲ", "N + (Y:2 -:8)"), ("[ŋɴ]", "NG:9.5 N:0.5"),
    ("[lɫɭʎʟɬɮɺ]", "L"), ("[ɹɻʁʀ]", "R"), ("[wʍɰɥ]", "W"), ("[jʝ]", "Y"),
)  # fmt: skip

RULES: Rules = ((" ", "|"), *_DIPHTHONGS, *_R_COLOURED, *_VOWELS, *_CONSONANTS, ("[ː˞ʷ\u0329]", ""))
