"""The working of an analogy."""
