"""The workings of naive Bayes."""
