"""The working of a curve fit."""
