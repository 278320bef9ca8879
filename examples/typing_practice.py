"""Practice text for a typing test: words that look English, of a given total length, from a given set of letters.

Usage: python typing_practice.py [LETTERS [LENGTH]]
"""

import sys

from hierdecode import Lexicon, MarkovChain
from hierdecode.markov.english import common_words

letters = set(sys.argv[1].lower() if len(sys.argv) > 1 else "asdfghjkle")
length = int(sys.argv[2]) if len(sys.argv) > 2 else 200

words = [word for word in common_words(Lexicon.load()) if set(word) <= letters]
if not words:
    sys.exit("No English word has only those letters; add a vowel or two.")
chain = MarkovChain.from_sequences(words, order=2)
text = " ".join("".join(word) for word in chain.generate(length, max_length=8))[:length]
print(text[:-1] + words[0][0] if text.endswith(" ") else text)
