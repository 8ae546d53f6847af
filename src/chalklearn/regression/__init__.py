"""Regression: least squares, curves of any formula, and logistic regression."""
