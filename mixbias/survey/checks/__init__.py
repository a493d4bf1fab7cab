"""Checks that a codebook and its data agree. Each stops a run, or returns notes."""
