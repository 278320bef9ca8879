"""What each IPA symbol may be in CMUdict.

A rule is a regular expression (V is any vowel) and a meaning, as `phonemes.sound` reads it. The first rule that
matches wins. "+" joins rows, and a row in parentheses is implied by the symbol without being written. After
" / " comes the meaning for a vowel without primary stress, in text that marks stress. The odds follow how espeak-ng
and CMUdict pronounce 12,000 common words.
"""

IMPLIED_LABELS = {
    "EH": "(ɛ)",
    "ER": "(ɚ)",
    "R": "(ɹ)",
    "AH": "(ə)",
    "IH": "(ə)",
    "Y": "(j)",
    "W": "(w)",
    "T": "(t)",
    "D": "(d)",
}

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
    ("(?<=ð)eɪɚ", "EH:8 EY:2 + R:8 ER:2"),  # "they're"
    ("[aɑ][ɪij]|ʌɪ", "AY / AY:96 IY:2.5 AH:1 IH:0.7"),
    ("[aɑ][ʊuw]|æʊ", "AW"),
    ("e[ɪij]|ɛɪ", "EY / EY:95 AH:3.5 IY:0.7"),
    ("[ɔo][ɪij]", "OY"),
    ("o[ʊuw]|[əɜ][ʊʉ]|əw(?!V)", "OW / OW:95 AH:4.5"),
)

_R_COLOURED: Rules = (
    ("(?<=[aɑ][ɪʊ])ɚ", "ER:8 R:2"),  # "requirement"
    ("ɚ(?=ɹi)", "ER / ER:8 EH:2 -:0.5"),  # "necessary"
    ("ɚ(?=ɹ)", "ER / ER:95 -:4 AH:1"),
    ("ɚ(?= ɹ)", "ER:9 AH:1"),  # espeak says "Maria really" so
    ("(?<=ɡ)ɚ(?=[dz ])", "(Y:1 -:9) + ER"),  # "figured"
    ("[ɚɝ]|[əɜ]ː?˞|[ɹɻ]\u0329", "ER"),
    ("ɜː?ɹ(?!V)|əɹ(?!V)", "ER"),
    ("ɜ", "ER"),
    ("ə(?=ɹ)", "ER:6 AH:3 -:1"),
    ("[ʌɐ](?=ɹ)", "ER:7 AH:3"),
    ("(?<=[ɪieɛʊ]ə)ɹ", "R:8 -:2"),
    ("(?<=ɹ)ɹ", "R:2 -:8"),  # espeak doubles it between vowels
    # CMUdict's ER includes the R before a vowel. At a word's end that R may be only a link to the next word.
    ("(?:(?<=[ɚɝɜəʌɐ˞])|(?<=[ɜɝ]ː))ɹ", "R:2 -:8"),
    ("ɑː?˞", "AA + (R)"),
    ("[ɔo]ː?˞", "AO + (R)"),
    ("[ɔoɒ]ː?(?=ɹ)", "AO:9 OW:0.5 AA:0.3 UH:0.2 / AO:85 AA:3 OW:2 -:10"),
    ("(?<=[ln])ɪ(?=ɹ(?!V))", "IH:7 IY:3 / Y:5 IY:4 IH:1"),  # "failure"
    ("[ɪᵻ](?=ɹ)", "IH:7 IY:3 / IH:6 IY:2.5 -:1.5"),
    ("ʊ(?=ɹ)", "UH:8 AO:1 UW:0.6 -:0.4 / UH:6 AO:1.5 -:2.5"),
    ("[æa](?=ɹ)", "EH:6 AE:3 AA:1"),
    ("(?:(?<=[ɪᵻʊ])|(?<=[ɔo]ː))ɹ", "R:93 ER:7"),  # where the vowel before it was absent
    ("(?<=\\w\\wt)ɹ(?=i )", "(EH:1 -:9) + R:95 ER:5"),  # "secretary"
)

_VOWELS: Rules = (
    ("iː", "IY / IY:95 AH:2 IH:1.5 AY:1.3"),
    ("iə(?=ɹ)", "IH:6 IY:4 + (ER:1 -:9)"),
    ("(?<=[ʃʒ])[iɪ](?=ə)", "IY:6 -:4"),
    ("(?<=[ln])[iɪ](?=V)", "IY:6.5 Y:3 IH:0.5"),
    ("i(?=[fl])", "IY:9 IH:1 / IY:5 AH:4 IH:1"),  # "easily"
    ("i", "IY:9 IH:1 / IY:97 IH:2 AH:1"),
    ("ɪ(?=V| )", "IY:5.5 IH:4.5 / IY:8 IH:1.5 AH:0.5"),
    ("(?<=ɛn)ɪ(?=[θwbmh])|(?<=ɛvɹ)ɪ", "IY:7 IH:2 AH:1"),  # "anything", "everyone"
    ("ɪ(?=ŋ)", "IH"),
    ("ɪ", "IH:94 AH:4 IY:2 / IH:72 AH:22 IY:5 EH:0.4 AY:0.3 -:0.3"),
    ("[ᵻɨ]", "IH:67 AH:24 IY:8 EH:1"),
    ("e", "EY:6 EH:4"),
    ("ɛ", "EH:98 IH:1 AH:1 / EH:70 IH:25 AH:5"),
    ("æ", "AE:96 AA:2 AH:1.3 EY:0.7 / AE:84 AH:11 AA:4"),
    ("[aɶ]", "AA:5 AE:3 AH:1 AY:1"),
    ("ɑ", "AA:94 AO:4 OW:1 AE:1 / AA:79 AH:9 AO:7 OW:3 AE:1"),
    ("ɒː", "AO:8 AA:2"),
    ("ɒ", "AA:5.5 AO:2.5 AH:2"),
    ("ɔː", "AO:92 AA:8 / AO:87 AA:10 AH:3"),
    ("ɔ", "AO:72 AA:28"),
    ("o", "OW:7 AO:3"),
    ("ʊ(?= )", "UW:6 UH:2 AH:2"),
    ("(?<=[jʃʒ])[ʊᵿ]", "UH:8 UW:2 / AH:7 UH:2 UW:1"),
    ("[ʊᵿ]", "UH:93 UW:5 AH:2 / UH:7 UW:1.5 AH:1.5"),
    ("(?<=[jʃʒ])uː?(?=V)", "UW / (AH:2 -:8) + UW:7 W:3"),  # "actual"
    ("(?<=[jʃʒ])uː?", "UW / UW:7.5 AH:2.3 UH:0.2"),
    ("[uʉ]ː", "UW"),
    ("[uʉɯ]", "UW:8.5 UH:1.5"),
    ("ʌ", "AH:97 AA:2 UH:0.5 UW:0.5"),
    ("ɐ", "AH:84 AE:14 AA:1.3 EY:0.5"),
    ("(?:(?<=[iɪ])|(?<=iː))ə(?=l)", "AH:7 -:3"),  # "really"
    ("[əɘ]", "AH:92 IH:4 AA:1 OW:0.7 EH:0.7 UW:0.4 AE:0.3 EY:0.3 -:0.7"),
    ("[yʏ]", "UW:5 IY:2 IH:1 Y:2"),
    ("[øœɞɵɤ]", "UH:4 ER:3 AH:3"),
)

# Where espeak and CMUdict differ on a consonant.
_IN_CONTEXT: Rules = (
    ("s(?=[bdɡmlv])(?<=[\\wː]s)", "S:8 Z:2"),
    ("(?<=æn)s(?=V)", "S:7 Z:3"),
    ("(?<=V)s(?=V)", "S:98 Z:2"),
    ("(?<=[ptkfθ])z", "S:7 Z:3"),
    ("z(?=[ptkfθ])", "Z:8 S:2"),
    ("(?<=[əɪiʊ])z", "Z:97 S:3"),
    ("ð(?= )|(?<=wɪ)ð", "DH:8 TH:2"),
    ("ŋ(?=[kɡ])", "NG:7 N:3"),
    ("θ(?=əm)", "TH:7 DH:3"),
    ("(?<=V)h(?= )", "HH:1 -:9"),  # "yeah"
    ("(?<=ŋ)ɡ", "G:9 -:1"),
    ("(?<=[tdn])j(?=[uʊ])|(?<=[ɪᵻʃ])j", "Y:6 -:4"),
    ("(?<=k)t(?=[lsn])", "T:7 -:3"),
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
    ("[mɱ]", "M"), ("n", "N"), ("ɲ", "N + (Y:2 -:8)"), ("[ŋɴ]", "NG:98 N:2"),
    ("[lɫɭʎʟɬɮɺ]", "L"), ("[ɹɻʁʀ]", "R"), ("[wʍɰɥ]", "W"), ("[jʝ]", "Y"),
)  # fmt: skip

RULES: Rules = ((" ", "|"), *_DIPHTHONGS, *_R_COLOURED, *_VOWELS, *_IN_CONTEXT, *_CONSONANTS, ("[ː˞ʷ\u0329]", ""))

# espeak writes these pairs and triples of words as one, in its American or British voice.
_HAVE = "h?[ɐəæa]v"
JOINS = (
    ("ɪn|[ʌɒ]v|[ɔɒ]n|f[ɚə]|wɪð|fɹʌm|wʌz|ð[æa]t", "ð[əɪ]"),
    ("wʌz|əv|f[ɚə]ɹ|n(?:ɑːɾ|ɒt)|ð[æa][ɾtn]", "[ɐəɚ]|ən"),
    ("æɾ|at", "ə|ɪt"),
    ("ð[ɐa][ɾt]|ðæts|ðats|h[æa]d", "ɪt"),
    ("dɪd|duː|dʌz|hɐv|həz", "n(?:ɑː|ɒ)t"),
    ("ðɛɹ|ðeəɹ?", "ɑːɹ?|w[ʌɒ]z|wɜːɹ?|ɪz|biː"),
    ("hɐ[vd]|h[æa]z|ðɐts", "b(?:ɪ|iː)n"),
    ("ð[æa]t|ðɪs|[n](?:oʊ|əʊ)", "w[ʌɒ]n"),
    ("[wʃk]ʊd(?:ənt)?|mʌst|maɪt|meɪ|n(?:ɑː|ɒ)[ɾt]|k(?:æ|ɑː)nt", _HAVE),
    ("[wʃk]ʊd(?:ənt)?|mʌst|maɪt|meɪ|n(?:ɑː|ɒ)t", _HAVE, "t[əʊ]|ɪt"),
    ("h[æa]d|wɪl", "t[əʊ]"),
    ("tə", "bi"),
    ("aʊ[ɾt]|mɛnɪ", "əv"),
    ("ɪn|[ʌɒ]v", "wɪtʃ"),
    ("ɐt", "w[ʌɒ]ns|wɪl"),
    ("hiːz|ʃiːz|aɪv", "h[æa]d"),
    ("n(?:oʊ|əʊ)|fɑːɹ?|fjuː", "m(?:oːɹ|ɔː)"),
    ("wiː|aɪ", "ʃɐl"),
    ("[æa]z", "ɪz"),
    ("[æa]z", "ɪt", "ɪz"),
    ("ðɐt", "hɐz", "bɪn"),
)
