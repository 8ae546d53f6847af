"""The command line: parse, call the workflow, render."""

from chalklearn.cli.app import main, run

__all__ = ["main", "run"]
