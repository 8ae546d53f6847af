"""Tuning every learner on the same folds, and recommending one."""
