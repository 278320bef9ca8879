"""Lattice files: one module for each format, and `reading` and `writing`, which choose among them."""
