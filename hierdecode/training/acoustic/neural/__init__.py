"""Training the network, on alignments by the Gaussian model."""
