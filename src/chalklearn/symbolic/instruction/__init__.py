"""Rules that a person types, and the checks that they must pass."""
