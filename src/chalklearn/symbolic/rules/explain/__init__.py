"""The workings of a rule list."""
