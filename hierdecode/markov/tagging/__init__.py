"""The parts of the part-of-speech tagger."""
