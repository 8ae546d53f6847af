"""Columns as the numbers that a model computes with: scaled, filled, and one for each category."""
