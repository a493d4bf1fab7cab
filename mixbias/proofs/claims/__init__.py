"""Deciding a user's own claim: reading it, what its names mean, and populations that refute it."""
