"""The working of a linear regression."""
