"""The shipped lexicon, beside its card."""
