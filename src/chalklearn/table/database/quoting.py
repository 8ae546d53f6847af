"""The names of tables and columns, as SQL has them."""

import re
from collections.abc import Iterable
from typing import Literal, TypeAlias

System: TypeAlias = Literal["sqlite", "postgresql", "mysql"]

SYSTEMS: dict[str, System] = {
    **{"sqlite": "sqlite", "sqlite3": "sqlite"},
    **{"postgresql": "postgresql", "postgres": "postgresql"},
    **{"mysql": "mysql", "mariadb": "mysql"},
}
TITLES = {"sqlite": "SQLite", "postgresql": "PostgreSQL", "mysql": "MySQL"}

_PART = r'"(?:[^"]|"")+"(?=\.|\Z)|[^.]+'


def quoted(parts: Iterable[str], system: System) -> str:
    """`"sales"."orders"`, whatever characters the names have."""
    mark = "`" if system == "mysql" else '"'
    return ".".join(mark + part.replace(mark, mark * 2) + mark for part in parts)


def name_parts(typed: str) -> list[str]:
    """`sales.orders` is a schema and a table. A name with a dot in it is typed in double quotes."""
    return [
        part[1:-1].replace('""', '"') if len(part) > 2 and part[0] == part[-1] == '"' else part
        for part in re.findall(_PART, typed)
    ]
