"""Formulas that users type: parsed into a tree, and never executed."""
