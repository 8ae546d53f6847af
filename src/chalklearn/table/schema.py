"""The one door for data: a Schema is learned at `fit`, and turns any table into a matrix.

In the matrix a number is itself, a date is days since 1970-01-01, a category is its place in
the column's `categories`, and a gap is NaN.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from chalklearn.language import ChalkError, Message, Value, listing, say
from chalklearn.progress import notice
from chalklearn.table.coding import ALWAYS_MISSING, MOST_CATEGORIES, Column, Kind, as_words
from chalklearn.table.intake import Array, Source
from chalklearn.table.kinds import stray_cell
from chalklearn.table.names import find_column, match_column
from chalklearn.table.numbers import looks_numeric
from chalklearn.table.spelling import as_text, commonest_spellings
from chalklearn.table.units import label_convention, split_unit
from chalklearn.table.words import words_of


@dataclass(frozen=True)
class Schema:
    """`named` is False if the columns had no names, and are called x0, x1, and so on.

    `markers` are the words that the user declared missing in the training file, and `conventions`
    its decimal mark and order of dates. A file to predict for is read with them too.
    """

    columns: tuple[Column, ...]
    named: bool
    markers: tuple[str, ...] = ()
    conventions: tuple[str, ...] = ()

    @classmethod
    def learn(cls, source: Source, categorical: Any = None, keep_case: bool = False) -> "Schema":
        """`categorical` names the columns of codes, by name, by position or as a mask."""
        names = source.names or [f"x{j}" for j in range(source.shape[1])]
        codes = _positions(categorical, names)
        is_plain = (np.array(source.plain) & ~source.starts_with_gap()).tolist()
        columns = (
            Column(name)
            if is_plain[j] and j not in codes
            else _learn_column(source, j, name, j in codes, keep_case)
            for j, name in enumerate(names)
        )
        return cls(tuple(columns), source.names is not None)

    def to_facts(self) -> dict[str, Any]:
        """As `asdict` would give it, which is slow to copy every value."""
        names = [field.name for field in fields(Column)]
        columns = [{name: getattr(column, name) for name in names} for column in self.columns]
        return {f.name: getattr(self, f.name) for f in fields(self)} | {"columns": columns}

    @cached_property
    def names(self) -> list[str]:
        """One list for every caller, so that a loop over many columns may index it."""
        return [column.name for column in self.columns]

    @property
    def usual(self) -> tuple[str, ...]:
        """The conventions for a file to predict for. Without names it cannot be given each
        column's kind, so it is told which units were in categories.
        """
        unnamed = () if self.named else self.columns
        splits = (split_unit(pl.Series(c.categories), ()) for c in unnamed if c.categories)
        return (*self.conventions, *(label_convention(split[1]) for split in splits if split))

    @cached_property
    def _is_numeric(self) -> bool:
        return all(column.kind == "numeric" for column in self.columns)

    @cached_property
    def category_counts(self) -> Array:
        """How many categories each column has; 0 where its values have an order."""
        return np.array([len(c.categories) * (c.kind == "categorical") for c in self.columns])

    def positions(self, source: Source) -> Sequence[int]:
        """Where each column is in a table: by name if both have names, and otherwise in order."""
        if not self.named or source.names is None or source.names == self.names:
            return range(len(self.columns))
        found, ours = [match_column(name, source.names) for name in self.names], set(self.names)
        # A loose match may not take a column that another has by its exact name.
        lacking: list[Value] = [
            name
            for name, match in zip(self.names, found, strict=True)
            if match is None or (match != name and match in ours)
        ]
        if lacking:
            has = listing(list(source.names), limit=20)
            raise ChalkError("table.lacks_columns", lacking=listing(lacking, limit=20), has=has)
        place = {name: j for j, name in enumerate(source.names)}
        return [place[str(name)] for name in found]

    def encode(self, source: Source, is_checked: bool = True) -> Array:
        """A contiguous float64 matrix, in either order. It may be the user's own: do not write.

        A caller that saves a pass by turning `is_checked` off must itself refuse infinite cells.
        """
        positions = self.positions(source)
        matrix = source.numbers(positions) if self._is_numeric else None
        if matrix is None:
            matrix, plain = np.empty((source.shape[0], len(self.columns)), order="F"), []
            for j, (column, position) in enumerate(zip(self.columns, positions, strict=True)):
                if column.kind == "numeric" and source.plain[position]:
                    plain.append(j)
                elif column.categories and (words := source.words(position)):
                    column.encode_words(words, matrix[:, j])
                else:
                    matrix[:, j] = column.encode(source.column(position, column.name))
            if plain:
                source.fill(matrix, plain, [positions[j] for j in plain])
        if not (matrix.flags.forc and matrix.flags.aligned):
            matrix = matrix.copy()
        if is_checked:
            self.refuse_infinite(matrix)
        return matrix

    def refuse_infinite(self, matrix: Array) -> None:
        if np.isinf(matrix).any():
            row, j = np.argwhere(np.isinf(matrix))[0]
            raise ChalkError("table.infinite_cell", name=self.names[j], row=int(row) + 1)

    def grown(self, source: Source, keep_case: bool) -> "Schema":
        """With the new categories of more rows."""
        columns = list(self.columns)
        for j, (column, place) in enumerate(zip(self.columns, self.positions(source), strict=True)):
            if column.kind in ("categorical", "ordered"):
                is_codes = bool(column.categories)
                found = _learn_column(source, place, column.name, is_codes, keep_case)
                columns[j] = column.joined(found)
        return replace(self, columns=tuple(columns))

    def joined(self, other: "Schema") -> "Schema":
        """With the categories of both."""
        if self.names != other.names:
            raise ChalkError("table.other_columns")
        return replace(self, columns=tuple(map(Column.joined, self.columns, other.columns)))

    def places(self, earlier: "Schema") -> list[Array]:
        """For each column, where each category of an earlier schema now stands, and last its gap.

        A column that is not of categories has just the gap, at 0.
        """
        return [
            np.array([*map(new.code, old.categories), len(new.categories)], np.int64)
            if new.kind == "categorical"
            else np.zeros(1, np.int64)
            for new, old in zip(self.columns, earlier.columns, strict=True)
        ]

    def check_cells(self, matrix: Array) -> None:
        """For rows from a model file: raises ValueError unless `encode` could have made them."""
        if matrix.shape[1:] != (len(self.columns),) or np.isinf(matrix).any():
            raise ValueError("the rows do not match the columns")
        for column, cells in zip(self.columns, matrix.T, strict=True):
            if column.kind in ("categorical", "ordered"):
                is_code = np.isin(cells, np.arange(len(column.categories)))
                if not (is_code | np.isnan(cells)).all():
                    raise ValueError("a cell is not one of its column's categories")

    def unseen(self, source: Source) -> dict[str, list[str]]:
        """For each column that has any, the table's categories that training never saw."""
        unseen: dict[str, list[str]] = {}
        for column, j in zip(self.columns, self.positions(source), strict=True):
            if column.categories:
                words = source.words(j) or as_words(source.column(j, column.name))
                found = sorted(text for text, count in words.counts().items() if count)
                new = [t for t in found if column.code(t) is None and not _is_gap(t)]
                unseen |= {column.name: new} if new else {}
        return unseen


def _is_gap(text: str) -> bool:
    return text.strip() in ALWAYS_MISSING


def _positions(chosen: Any, names: Sequence[str]) -> set[int]:
    if chosen is None:
        return set()
    items = list(chosen) if isinstance(chosen, Iterable) and type(chosen) is not str else [chosen]
    if items and all(isinstance(item, bool | np.bool_) for item in items):
        items = np.flatnonzero(items).tolist()
    positions = set()
    for item in items:
        if isinstance(item, str):
            positions.add(names.index(find_column(item, names)))
        elif item in range(-len(names), len(names)):
            positions.add(int(item) % len(names))
        else:
            raise ChalkError("table.no_position", position=str(item), count=len(names))
    return positions


def _learn_column(source: Source, j: int, name: str, is_codes: bool, keep_case: bool) -> Column:
    words = source.words(j)
    if words is None:
        cells = source.column(j, name, not is_codes)
        dtype, words = cells.dtype, words_of(cells)
    if words and words.is_declared:
        categories = [text for text in words.texts if not _is_gap(text)]
    elif words:
        has_numbers = not is_codes and any(looks_numeric(text.strip()) for text in words.texts)
        if has_numbers and source.column(j, name, True).dtype == pl.String:
            refuse_stray_cell(pl.Series(name, sorted(words.texts)))
        spelling, merged = spellings(name, words.counts(), keep_case)
        categories = sorted(set(spelling.values()))
        if merged:
            notice(merged)
    elif cells.null_count() == len(cells) or (dtype.is_float() and _is_all_nan(cells)):
        categories = []  # so that whatever comes later is a gap too
    elif not is_codes and dtype in (pl.Date, pl.Datetime):
        return Column(name, "date")
    elif not is_codes and (dtype.is_numeric() or dtype == pl.Duration):
        return Column(name)
    else:
        found = as_text(cells.unique().sort()).drop_nulls()
        categories = list(dict.fromkeys(found.to_list()))
    if len(categories) > MOST_CATEGORIES:
        count = len(categories)
        raise ChalkError("table.many_categories", name=name, count=count, limit=MOST_CATEGORIES)
    kind: Kind = "ordered" if j in source.ranked else "categorical"
    return Column(name, kind, tuple(categories), keep_case)


def _is_all_nan(cells: pl.Series) -> bool:
    """As pandas reads an empty column."""
    return cells[0] != cells[0] and bool(cells.is_nan().all())


def refuse_stray_cell(distinct: pl.Series) -> None:
    """One `12 kg` among numbers must not turn them into categories."""
    if stray := stray_cell(distinct):
        raise ChalkError("table.stray_in_frame", name=distinct.name, cell=stray)


def spellings(
    name: str, counts: Mapping[str, int], keep_case: bool
) -> tuple[dict[str, str], Message | None]:
    """Each text that is not a gap → its category; and a notice, if any spellings were merged."""
    chosen = commonest_spellings({t: n for t, n in counts.items() if not _is_gap(t)}, keep_case)
    if len(set(chosen.values())) == len(chosen):
        return chosen, None
    merged: list[Value] = [f"“{a}” → “{b}”" for a, b in chosen.items() if a != b]
    return chosen, say("table.merged_in_frame", name=name, merged=listing(merged, limit=5))
