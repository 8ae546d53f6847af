"""What a table is called in titles, reports and stored files."""

import os
from pathlib import Path

from chalklearn.files import PathLike, sqlite_file
from chalklearn.language.passwords import has_password, is_url, without_password

__all__ = ["is_url", "source_name"]


def source_name(data: PathLike) -> str:
    """A file's name, or a database's address with no password and no settings."""
    text = sqlite_file(data) or os.fspath(data)
    if is_url(text) or (has_password(text) and not os.path.isfile(text)):  # noqa: PTH113
        return without_password(text).strip().partition("?")[0]
    return Path(text).name
