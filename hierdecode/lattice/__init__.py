"""Word lattices: best paths, posteriors, rescoring and file formats."""
