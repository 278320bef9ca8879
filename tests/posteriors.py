"""Made-up recogniser output."""

import numpy as np

from hierdecode.phones.phone_set import PHONES

PHONE_LABELS = ["<blank>", *PHONES, "|"]
LETTER_LABELS = ["<pad>", "|", "'", *"abcdefghijklmnopqrstuvwxyz"]


def frames(symbols, labels, sureness=14.0):
    """Logits with one frame for each symbol; `_` is the blank, the first label."""
    return sureness * np.eye(len(labels), dtype=np.float32)[[0 if s == "_" else labels.index(s) for s in symbols]]


def said(phonemes, **options):
    return frames([each for symbol in phonemes.split() for each in (symbol, "_", "_")], PHONE_LABELS, **options)


def spelt(text, **options):
    return frames([each for letter in text.replace(" ", "|") for each in (letter, "_")], LETTER_LABELS, **options)


def sharp(symbols, labels, chance=0.999):
    """Log-probabilities with one frame for each symbol."""
    chances = np.full((len(symbols), len(labels)), (1 - chance) / (len(labels) - 1), np.float32)
    chances[range(len(symbols)), [labels.index(symbol) for symbol in symbols]] = chance
    return np.log(chances)
