"""Linear regression: least squares, ridge, and the descents that reach the same line."""
