"""What stands in a text without being a word: a sentence's edges, any word that a model lacks, and noises."""

SENTENCE_START, SENTENCE_END, UNKNOWN_WORD = "<s>", "</s>", "<unk>"

_LONGEST_ASIDE = 8  # words; a longer one in brackets is ordinary speech
ASIDE_WORDS = rf"(?:\s*[^\s\[\]<>{{}}()]+){{1,{_LONGEST_ASIDE}}}+\s*"
# Brackets inside a word, as in "goin[g]", hold a part of it.
NOISE_MARK = rf"(?<!\w)(?:\[{ASIDE_WORDS}\]|\{{{ASIDE_WORDS}\}}|<(?!\s){ASIDE_WORDS}>|\+\+\w+\+\+|[♪♫]+)(?!\w)"
