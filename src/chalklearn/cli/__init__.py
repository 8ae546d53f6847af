"""The command line: parse, call the workflow, render."""

from chalklearn.cli.app import main

__all__ = ["main"]
