"""Showing text that may be a database's address, without its password.

The address may be mistyped, and its password may hold `@`, `/`, `?` or spaces, so nothing here
parses it: whatever could be a password under any reading is hidden.
"""

import re

HIDDEN = "***"

_DRIVE = re.compile(r"(\\\\[?.]\\)?[A-Za-z]:[\\/](?!.*://)")
_FILE_URL = re.compile(r"\W*sqlite[\w+]*:[/\\]{3}", re.IGNORECASE)
# `postgresql://`, or with one slash, as a slip or `pathlib` leaves it.
_SCHEME = re.compile(r"[^:：@]*(?:[:：][\w+]+)?[:：](?=//|\\\\)|[^:：@]*:(?=[/\\][^@]*[:：].*@)")
_USER = re.compile(r"[^:：]*[:：]")
_SETTING = re.compile(r"(?i)(?<=[?&; ])[\w-]*(pass|pwd|secret|token)\w*\s*(=|%3D)|^password\s*=")


def without_password(text: str) -> str:
    """`postgresql://ann:***@host/shop`. An ordinary path or word comes back as it is."""
    shown, done = "", 0
    for start, end in _hidden_spans(text):
        if start > done or not shown:
            shown += text[done:start] + HIDDEN
        done = max(done, end)
    return shown + text[done:]


def passwords_in(text: str) -> list[str]:
    """The pieces that `without_password` hides."""
    return [text[start:end] for start, end in _hidden_spans(text)]


def _hidden_spans(text: str) -> list[tuple[int, int]]:
    if _DRIVE.match(text):
        return []
    spans = []
    scheme = _SCHEME.match(text)
    user = None if _FILE_URL.match(text) else _USER.match(text, scheme.end() if scheme else 0)
    if user and (at := max(text.rfind("@"), text.rfind("＠"))) >= 0:
        spans.append((user.end(), at))
    elif user and scheme and not re.match(r"\d{1,5}([/?;]|$)", text[user.end() :]):
        spans.append((user.end(), len(text)))  # not a port, so the @ may have been left out
    if setting := _SETTING.search(text):
        spans.append((setting.end(), len(text)))
    elif scheme and "odbc_connect=" in text:
        spans.append((text.index("odbc_connect=") + len("odbc_connect="), len(text)))
    return sorted((start, end) for start, end in spans if start < end)
