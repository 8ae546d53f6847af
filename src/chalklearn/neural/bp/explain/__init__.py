"""The workings of a network."""
