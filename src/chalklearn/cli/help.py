"""The help of each command and option, in the user's language."""

import inspect
from collections.abc import Callable
from typing import Any

from chalklearn.language import listing, say, to_words
from chalklearn.workflow.registry import LEARNERS

# The placeholders that any help text may use. A parameter NAME has the key cli.help_NAME.
VALUES = {"models": listing(list(LEARNERS))}


def add_help(lang: str, *documented: Callable[..., Any]) -> None:
    """Writes the docstrings from which Cyclopts builds its help pages."""

    def text(name: str) -> str:
        return to_words(say(f"cli.help_{name}", **VALUES), lang)

    for item in documented:
        lines = [f"{name}\n    {text(name)}" for name in inspect.signature(item).parameters]
        item.__doc__ = "\n".join([text(item.__name__.lower()), "", "Parameters", "-" * 10, *lines])
