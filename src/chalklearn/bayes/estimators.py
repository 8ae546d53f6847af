"""The public estimators. The parameters are listed once, in docs/bayes.md."""

from chalklearn.bayes.linear.estimator import BayesianRegressor
from chalklearn.bayes.naive.estimator import NaiveBayes

__all__ = ["BayesianRegressor", "NaiveBayes"]
