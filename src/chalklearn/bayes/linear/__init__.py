"""Bayesian linear regression: from a prior on the weights to their posterior."""
