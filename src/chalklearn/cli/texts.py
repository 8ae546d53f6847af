"""An argument that is a text file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from chalklearn.language import ChalkError
from chalklearn.progress import notice

MOST_MEGABYTES = 50


def read_text(path: str, encoding: str | None) -> str:
    from chalklearn.table.source import Log
    from chalklearn.table.text import decode

    file = Path(path)
    try:
        if file.exists() and not file.is_file():
            raise ChalkError("not_a_file", path=path)
        if file.stat().st_size > MOST_MEGABYTES * 2**20:
            raise ChalkError("cli.text_too_long", path=path, limit=MOST_MEGABYTES)
        data = file.read_bytes()
    except FileNotFoundError:
        raise ChalkError("table.no_file", path=path) from None
    except OSError as error:
        reason = error.strerror or str(error)
        raise ChalkError("table.cannot_read", path=path, reason=reason) from error
    with naming(path):
        text = decode(data, encoding, log := Log())
    for message in log.notices:
        notice(message)
    return text


@contextmanager
def naming(path: str) -> Iterator[None]:
    """A mistake says which file it is in."""
    try:
        yield
    except ChalkError as error:
        raise ChalkError("cli.in_file", path=path, message=error.message) from error
