"""The working of a support vector machine."""
