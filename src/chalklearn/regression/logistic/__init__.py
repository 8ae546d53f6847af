"""Logistic regression for two or more classes, by Newton's method."""
