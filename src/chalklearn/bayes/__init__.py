"""Learning by Bayes' rule: naive Bayes for classes, and linear regression for numbers."""
