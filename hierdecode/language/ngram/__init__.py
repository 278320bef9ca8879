"""N-gram models: training, mixing, pruning and ARPA files."""
