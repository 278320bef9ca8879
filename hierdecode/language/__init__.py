"""Tier 3: words to sentences."""
