"""A small network that scores the states of the phones' hidden Markov models."""
