"""The workings of logistic regression."""
