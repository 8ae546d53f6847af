"""The working of a version space."""
