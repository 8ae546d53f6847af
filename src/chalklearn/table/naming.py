"""What a table is called in titles, reports and stored files."""

import os
import re
from pathlib import Path

from chalklearn.files import PathLike
from chalklearn.language.passwords import without_password

# A scheme has two letters at least, since `C://data` is a folder.
_URL = re.compile(r"\s*[A-Za-z][\w+.:-]+://")


def is_url(data: object) -> bool:
    """Whether this is a database's address, such as `postgresql://host/shop`, and not a path."""
    return isinstance(data, str) and _URL.match(data) is not None


def source_name(data: PathLike) -> str:
    """A file's name, or a database's address with no password and no settings."""
    text = os.fspath(data)
    shown = text if os.path.isfile(text) else without_password(text)  # noqa: PTH113  never raises
    if is_url(data):
        shown = shown.strip().partition("?")[0]
        return Path(shown).name if shown.lower().startswith("sqlite") else shown
    return Path(shown).name
