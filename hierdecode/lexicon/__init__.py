"""Tier 2: phonemes to words."""
