"""The words that stand for a sentence's edges, and for any word that a model lacks."""

SENTENCE_START, SENTENCE_END, UNKNOWN_WORD = "<s>", "</s>", "<unk>"
