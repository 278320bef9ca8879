"""The one beam Viterbi search over all three tiers."""
