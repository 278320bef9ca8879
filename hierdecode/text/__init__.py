"""Written text: normalising it, and cutting it into sentences."""
