"""Arranging a tree and its evidence as a Working. Nothing here decides anything."""
