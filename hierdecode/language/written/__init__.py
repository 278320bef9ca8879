"""Tier 4: capitals and punctuation as hidden events between the words."""
