"""The workings of Bayesian regression."""
