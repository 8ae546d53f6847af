"""The help of each command and option, in the user's language."""

import inspect
from collections.abc import Callable
from typing import Any

from chalklearn.language import listing, say, to_words
from chalklearn.language.catalogue import catalogue
from chalklearn.workflow.registry import LEARNERS

# The placeholders that any help text may use.
VALUES = {"models": listing(list(LEARNERS))}


def help_text(name: str, lang: str, command: str = "") -> str:
    """The message cli.help_COMMAND_NAME, or else cli.help_NAME, which commands share."""
    name = f"{command}_{name}" if f"help_{command}_{name}" in catalogue("cli") else name
    return to_words(say(f"cli.help_{name}", **VALUES), lang)


def add_help(lang: str, *documented: Callable[..., Any]) -> None:
    """Writes the docstrings from which Cyclopts builds its help pages."""
    for item in documented:
        command, names = item.__name__.lower(), inspect.signature(item).parameters
        lines = [f"{name}\n    {help_text(name, lang, command)}" for name in names]
        item.__doc__ = "\n".join([help_text(command, lang), "", "Parameters", "-" * 10, *lines])
