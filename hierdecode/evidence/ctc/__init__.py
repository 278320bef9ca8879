"""Tier 1 for a neural recogniser's CTC posteriors."""
