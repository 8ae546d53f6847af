"""Finding the columns that a user names."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from chalklearn.language import ChalkError, suggestion
from chalklearn.language.passwords import without_password


def match_column(typed: str, names: Sequence[str]) -> str | None:
    """The column called `typed`, or the only one that differs in case, width or spacing alone."""
    if typed in names:
        return typed
    alike = [name for name in names if _closed_up(name) == _closed_up(typed)]
    return alike[0] if len(alike) == 1 else None


def find_column(typed: str, names: Sequence[str]) -> str:
    """As `match_column`, but a name that matches nothing is an error with a suggestion."""
    found = match_column(typed, names)
    if found is None:
        raise ChalkError(
            "table.no_column", name=without_password(typed), hint=suggestion(typed, names)
        )
    return found


def literal_name(name: str) -> str:
    """Polars takes `*` and `^…$` for patterns, even in the methods of a Series with that name.

    A space at the end stops that, and `match_column` still finds the column as it is typed.
    """
    return f"{name} " if name == "*" or (name.startswith("^") and name.endswith("$")) else name


def written_name(name: str) -> str:
    """Undoes `literal_name`."""
    return name[:-1] if literal_name(name[:-1]) == name else name


@lru_cache(maxsize=2**15)
def _closed_up(name: str) -> str:
    """Chinese has no spaces: one beside a character is padding, or where a heading wrapped."""
    return re.sub(r"(?<=[\u4e00-\u9fff]) | (?=[\u4e00-\u9fff])", "", plain_name(name))


@lru_cache(maxsize=2**15)
def plain_name(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
