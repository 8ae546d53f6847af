"""Showing text that may be a database's address, without its password.

The address may be mistyped, and its password may hold `@`, `/`, `?` or spaces, so nothing here
parses it: whatever could be a password under any reading is hidden.
"""

import re

HIDDEN = "***"

# A scheme has two letters at least, since `C://data` is a folder.
_URL = re.compile(r"\s*[A-Za-z][\w+.:-]+://")
_DRIVE = re.compile(r"(\\\\[?.]\\)?[A-Za-z]:[\\/](?!.*:[\\/])")
_FILE_URL = re.compile(r"(?i)\W*sqlite[\w+]*:[/\\]{3}")
# `postgresql://`, or with one slash, as a slip or `pathlib` leaves it.
_SCHEME = re.compile(
    r"[^:：@]*(?:[:：][\w+]+)?[:：](?=//|\\\\)|[^:：@]*:(?=[/\\][^@]*[:：].*@)", re.DOTALL
)
_USER = re.compile(r"\s*[^:：\s]*[:：]")
_ANY_USER = re.compile(r"[^:：\[]*[:：]")  # a bracket opens an IPv6 address
_PORT = re.compile(r"\d{1,5}([/\\?;]|\s*$)")
_SETTING = re.compile(
    r"(?i)[?&;][\w-]{0,20}(pass(word|wd)?|pwd|secret|token|odbc_connect)\s*[=:]"
    r"|(^|[\s/])-{0,2}(pg)?(password|pwd)="
)


def is_url(data: object) -> bool:
    """Whether this is an address, such as `postgresql://host/shop`, and not a path."""
    return isinstance(data, str) and _URL.match(data) is not None


def without_password(text: str) -> str:
    """`postgresql://ann:***@host/shop`. An ordinary path or word comes back as it is."""
    shown, done = "", 0
    for start, end in _hidden_spans(text):
        if start > done:
            shown += text[done:start] + HIDDEN
        done = max(done, end)
    return shown + text[done:]


def has_password(text: str) -> bool:
    return bool(_hidden_spans(text))


def _hidden_spans(text: str) -> list[tuple[int, int]]:
    if _DRIVE.match(text):
        return []
    spans, scheme = [], _SCHEME.match(text)
    user = _ANY_USER.match(text, scheme.end()) if scheme else _USER.match(text)
    if user and not _FILE_URL.match(text):
        if (at := max(text.rfind("@"), text.rfind("＠"))) >= user.end():
            spans.append((user.end(), at))
        elif scheme and not _PORT.match(text, user.end()):  # the @ may have been left out
            spans.append((user.end(), len(text)))
    if setting := _SETTING.search(text):
        spans.append((setting.end(), len(text)))
    return sorted((start, end) for start, end in spans if start < end)
