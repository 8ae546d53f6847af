"""The workings of a program and of a tour."""
