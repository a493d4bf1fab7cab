"""Fitting the mixture of those models, and saying how far it holds."""
