"""Grammars: lists of phrases, and JSGF."""
