"""Choosing a table or running a query, and fetching its rows."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import partial
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl
from sqlalchemy import Connection, Inspector, inspect

from chalklearn.language import ChalkError, listing, say, suggestion
from chalklearn.language.passwords import without_password
from chalklearn.table import numbers
from chalklearn.table.database import declarations, values
from chalklearn.table.database.addresses import Server
from chalklearn.table.database.connecting import reading_from
from chalklearn.table.database.queries import checked
from chalklearn.table.database.quoting import TITLES, System, name_parts, quoted
from chalklearn.table.kinds import data_row, glance
from chalklearn.table.names import literal_name, match_column
from chalklearn.table.options import ReadOptions
from chalklearn.table.source import Log, RawTable

MOST_CELLS, MOST_BYTES = 500_000_000, 5_000_000_000
BLOCK_CELLS, BLOCK_BYTES = 100_000, 50_000_000  # held as Python objects at a time
LEAST_ROWS = 500  # of a wide block, as each of its columns costs as much as a hundred cells
GROWTH = 32  # from one block to the next, since the first rows may be the only small ones
MOST_NAMES = 30
LONGEST_QUERY = 500  # characters of it that a report shows
_OWN_SCHEMAS = ("information_schema", "mysql", "performance_schema", "sys")


def read_database(place: Path | Server, options: ReadOptions) -> RawTable:
    system: System = "sqlite" if isinstance(place, Path) else place.system
    query = None if options.query is None else checked(options.query, system)
    work = partial(_read, system=system, table=options.table, query=query)
    return reading_from(place, options.encoding, work)


def _read(connection: Connection, system: System, table: str | None, query: str | None) -> RawTable:
    if query is None:
        inspector = inspect(connection)
        schema, name = _find_table(inspector, table)
        query = _whole_table(inspector, system, schema, name)
        log = Log([say("table.db_table", system=TITLES[system], table=_dotted(schema, name))])
    else:
        shown = without_password(" ".join(query.split()))
        shown = shown if len(shown) <= LONGEST_QUERY else shown[:LONGEST_QUERY] + "…"
        log = Log([say("table.db_query", system=TITLES[system], query=shown)])
    columns, descriptions = _fetch(connection, query)
    names = [column.name for column in columns]
    columns = [column.alias(literal_name(column.name)) for column in columns]
    undeclared: set[str] = set()
    if system == "sqlite":
        types = declarations.sqlite_types(connection, query)
        columns, undeclared = declarations.from_sqlite(columns, types)
    elif system == "mysql":
        columns = list(map(declarations.from_mysql, columns, descriptions))
    for column in columns:
        if column.dtype == pl.String and column.name not in undeclared:
            _remark_on_fractions(column, log)
    frame = pl.DataFrame(columns)
    return RawTable(
        frame,
        lambda _, index: data_row(index),
        lambda: pl.DataFrame(dict(zip(names, map(values.printable, frame), strict=True))),
        log,
        declared=True,
        undeclared=undeclared,
    )


def _find_table(inspector: Inspector, typed: str | None) -> tuple[str | None, str]:
    """The schema, unless it is the usual one, and the name."""
    tables: dict[str, tuple[str | None, str]] = {}
    if inspector.default_schema_name:
        tables = {name: (None, name) for name in _names(inspector, None)}
    if typed is not None and (found := match_column(typed, list(tables))):
        return tables[found]
    if inspector.dialect.name == "postgresql" or typed is not None or not tables:
        for schema in inspector.get_schema_names():
            if schema not in (*_OWN_SCHEMAS, inspector.default_schema_name):
                tables |= {_dotted(schema, n): (schema, n) for n in _names(inspector, schema)}
    if not tables:
        raise ChalkError("table.db_no_tables")
    if typed is None:
        if len(tables) > 1:
            raise ChalkError("table.db_which_table", names=listing(list(tables), limit=MOST_NAMES))
        return next(iter(tables.values()))
    plain = ".".join(name_parts(typed)).removeprefix(f"{inspector.default_schema_name}.")
    if found := match_column(plain, list(tables)):
        return tables[found]
    hint = suggestion(typed, list(tables))
    raise ChalkError("table.db_no_table", name=without_password(typed), hint=hint)


def _names(inspector: Inspector, schema: str | None) -> list[str]:
    names = [*inspector.get_table_names(schema), *inspector.get_view_names(schema)]
    with suppress(NotImplementedError):
        names += inspector.get_materialized_view_names(schema)
    return sorted(names)


def _dotted(schema: str | None, name: str) -> str:
    return f"{schema}.{name}" if schema else name


def _whole_table(inspector: Inspector, system: System, schema: str | None, name: str) -> str:
    """A server gives rows in any order unless it is told one, and the same seed would then hold
    out other rows each time.
    """
    query = f"SELECT * FROM {quoted(filter(None, (schema, name)), system)}"
    if system != "postgresql":  # the others keep their rows in order
        return query
    keys = inspector.get_pk_constraint(name, schema)["constrained_columns"]
    return f"{query} ORDER BY {', '.join(quoted([key], system) for key in keys)}" if keys else query


def _fetch(connection: Connection, query: str) -> tuple[list[pl.Series], Sequence[Any]]:
    """The columns, and the driver's description of each."""
    with _cursor(connection) as cursor:
        cursor.execute(query)  # with no parameters, no driver takes `LIKE '5%'` for a placeholder
        count, size, rows = 0, 0, cursor.fetchmany(1)
        if not rows or not rows[0]:
            raise ChalkError("table.db_no_rows")
        descriptions, width = list(cursor.description), len(rows[0])
        names = [about[0] or f"column_{j}" for j, about in enumerate(descriptions, 1)]
        if len(set(names)) < width:
            raise ChalkError("table.db_same_name", name=Counter(names).most_common(1)[0][0])
        parts: list[list[pl.Series]] = [[] for _ in names]
        most_rows = max(BLOCK_CELLS // width + 1, min(LEAST_ROWS, BLOCK_CELLS))
        while rows:
            cells = list(chain.from_iterable(rows))
            if (count := count + len(cells)) > MOST_CELLS:
                raise ChalkError("table.db_too_large", limit=MOST_CELLS)
            for j, own in enumerate(parts):
                own.append(values.as_column(cells[j::width]))
            added = sum(values.size(own[-1]) for own in parts)
            if (size := size + added) > MOST_BYTES:
                raise ChalkError("table.db_too_many_bytes", limit=MOST_BYTES)
            fitting = BLOCK_BYTES * len(rows) // (added + 1) + 1
            rows = cursor.fetchmany(min(most_rows, fitting, GROWTH * len(rows)))
    # Each column's parts are let go as soon as they are joined.
    return [values.joined(parts.pop(0)).alias(name) for name in names], descriptions


def _cursor(connection: Connection) -> "closing[Any]":
    """The driver's own, since making SQLAlchemy's rows would double the time. Where the driver
    can, it leaves the rows on the server until they are asked for.
    """
    raw: Any = connection.connection
    if connection.dialect.driver in ("psycopg", "psycopg2"):
        return closing(raw.cursor("chalklearn"))
    if connection.dialect.driver in ("pymysql", "mysqldb"):
        cursors = import_module(f"{connection.dialect.loaded_dbapi.__name__}.cursors")
        return closing(raw.cursor(cursors.SSCursor))
    return closing(raw.cursor())


def _remark_on_fractions(column: pl.Series, log: Log) -> None:
    top = glance(column)
    if all(map(numbers.looks_numeric, top)) and any(map(numbers.proves_point, top)):
        log.notice(say("table.db_numbers_as_text", column=column.name, example=top[0]))
