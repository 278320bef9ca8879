"""Plain Markov chains, generation, prediction and tagging."""
