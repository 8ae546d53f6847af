"""The workings of the learning system."""
