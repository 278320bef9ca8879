"""Recordings in files: their formats, and the libraries that decode them."""
