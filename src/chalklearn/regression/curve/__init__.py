"""Fitting a formula that the user types."""
