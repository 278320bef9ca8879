"""Learning acoustic models, confusions and weights."""
