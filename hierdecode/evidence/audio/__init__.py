"""Tier 1 for speech: audio files, features, and hidden Markov models of phones in context."""
