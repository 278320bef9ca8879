"""The Decoder and its results."""
