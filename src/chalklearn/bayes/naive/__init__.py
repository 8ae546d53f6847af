"""Naive Bayes: count once, then multiply one factor for each column."""
