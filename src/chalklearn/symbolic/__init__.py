"""Symbolic learning: rote, instruction, induction, analogy and explanation."""
