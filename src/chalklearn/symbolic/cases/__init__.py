"""Reasoning from the most similar cases in a table."""
