"""The times of a known transcript."""
