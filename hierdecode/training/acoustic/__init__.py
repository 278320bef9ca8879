"""Training an acoustic model from recordings and their transcripts."""
