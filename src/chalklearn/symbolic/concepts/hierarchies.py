"""Value hierarchies as users give them, in text or in dicts, read into links of group to member."""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any, TypeAlias

import numpy as np

from chalklearn.language import ChalkError, say, suggestion
from chalklearn.progress import notice
from chalklearn.table.names import find_column, match_column
from chalklearn.table.spelling import label_value

Link: TypeAlias = tuple[str | None, str]  # a group, or None for the whole column; and a member
MOST_LEVELS = 50

_NAME = r"""\s*(?:"([^"]*)"|“([^”]*)”|'([^']*)'|([^{0}]*?))\s*"""
_HEAD = re.compile(_NAME.format(":：=＝") + "[:：=＝]")
_MEMBER = re.compile(_NAME.format(",，、;；\t") + "(?:[,，、;；\t]|$)")


def read_hierarchies(given: Any, columns: Sequence[str]) -> dict[str, list[Link]]:
    """The links of each column that has a hierarchy."""
    if given is None:
        return {}
    if isinstance(given, str):
        return _from_text(given, columns)
    if not isinstance(given, Mapping):
        raise ChalkError("symbolic.concept_bad_hierarchies")
    links: dict[str, list[Link]] = {}
    for name, members in given.items():
        is_position = isinstance(name, int) and name in range(len(columns))
        column = columns[name] if is_position else find_column(str(name), columns)
        links.setdefault(column, []).extend(_from_nested(column, members))
    return links


def _from_nested(column: str, top: Any) -> list[Link]:
    links: list[Link] = []
    pending: list[tuple[str | None, Any, int]] = [(None, top, 0)]
    while pending:
        group, members, depth = pending.pop()
        if depth > 3 * MOST_LEVELS:  # a level may be a dict inside a list
            raise ChalkError("symbolic.concept_too_deep", name=column, limit=MOST_LEVELS)
        if isinstance(members, Mapping):
            links += [(group, _name(inner)) for inner in members]
            pending += [(_name(k), v, depth + 1) for k, v in reversed(list(members.items()))]
        elif isinstance(members, Iterable) and not isinstance(members, str | bytes):
            items = sorted(members, key=str) if isinstance(members, set | frozenset) else members
            pending += [(group, item, depth + 1) for item in reversed(list(items))]
        elif members is not None:
            links.append((group, _name(members)))
    return links


def _name(value: Any) -> str:
    """As the schema spells a cell."""
    return str(value).lower() if isinstance(value, bool | np.bool_) else label_value(value).strip()


def _from_text(text: str, columns: Sequence[str]) -> dict[str, list[Link]]:
    """Lines of `name: member, member`. A column's name starts that column's hierarchy."""
    links: dict[str, list[Link]] = {}
    column = None
    for number, written in enumerate(text.lstrip("\ufeff").splitlines(), 1):
        line = written.strip()
        if not line or line.startswith("#"):
            continue
        head = _HEAD.match(line)
        name = _unquoted(head) if head else line
        named = match_column(name, columns)
        if not (named or (head and name)):
            raise ChalkError("symbolic.concept_bad_line", line=number, text=line[:60])
        column = named or column
        if column is None:
            hint = suggestion(name, columns)
            raise ChalkError("symbolic.concept_no_column", line=number, name=name, hint=hint)
        near = [] if named else get_close_matches(name, list(set(columns) - {column}), 1, 0.8)
        if near and all(name != member for _, member in links.get(column, ())):
            notice(say("symbolic.concept_near_column", line=number, name=name, near=near[0]))
        rest = line[head.end() :].removesuffix("。") if head else ""
        members = [member for member in map(_unquoted, _MEMBER.finditer(rest)) if member]
        if not (members or named):
            raise ChalkError("symbolic.concept_bad_line", line=number, text=line[:60])
        links.setdefault(column, []).extend((None if named else name, it) for it in members)
    return links


def _unquoted(match: re.Match[str]) -> str:
    return next(part for part in match.groups() if part is not None).strip()
