"""One word, three ways to say it; and how evidence outweighs the language model."""

from hierdecode import Decoder

decoder = Decoder()
for tomato in ["T OW M AA T OW", "T AH M EY T OW", "T AH M EY T AH"]:
    result = decoder.decode(f"AY L AY K {tomato} JH UW S")
    print(f"{tomato} -> {result.text}  (evidence {result.acoustic:.1f})")

for evidence in [None, "AY L AY K AE P AH L JH UW S", "AY L AY K T AH M EY T AH JH UW S"]:
    best, other = decoder.score(["I like apple juice", "I like tomato juice"], evidence)
    print(f"{evidence or 'No evidence'}: {best.text} {best.share:.1%}, {other.text} {other.share:.1%}")
