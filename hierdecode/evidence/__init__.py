"""Tier 1: phoneme strings, CTC posteriors and audio, as costs for the search."""
