"""From a table to a scored, saved model, the same way for every learner."""
