"""The workings of a case base."""
