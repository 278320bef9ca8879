"""Tier 1 for written phonemes."""
