"""Parquet files, cut into runs of rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from chalklearn.language import ChalkError
from chalklearn.table.parts.part import File, Part

CELL_BYTES = 6  # what a cell is taken to be worth as text, so that one size serves both formats


@dataclass(frozen=True)
class ParquetPart(Part):
    """`types` are those of the whole table, where this file has others."""

    types: tuple[tuple[str, pl.DataType], ...] = ()

    def _read(self) -> tuple[pl.DataFrame, pl.Series]:
        cells = _scan(self.file.path).slice(self.first - 1, self.count).collect()
        rows = pl.int_range(self.first, self.first + self.count, eager=True)
        return cells.with_columns(cells[name].cast(dtype) for name, dtype in self.types), rows


def shape_of(path: Path) -> tuple[int, pl.Schema]:
    """The rows and the columns, from the file's own index."""
    scan = _scan(path)
    return scan.select(pl.len()).collect().item(), scan.collect_schema()


def parquet_parts(files: Sequence[File], size: int) -> tuple[list[Part], dict[File, list[str]]]:
    """The parts, and the columns of each file that has rows."""
    shapes = {}
    for file in files:
        with file.reading():
            rows, schema = shape_of(file.path)
        if rows and schema:
            shapes[file] = rows, schema
    types: dict[str, pl.DataType] = {}
    for file, (_, schema) in shapes.items():
        types |= {n: _common(n, types.get(n, dtype), dtype, file) for n, dtype in schema.items()}
    parts: list[Part] = []
    for file, (rows, schema) in shapes.items():
        step = max(1, size // (CELL_BYTES * len(schema)))
        casts = tuple((name, types[name]) for name in schema if schema[name] != types[name])
        parts += [
            ParquetPart(file, done + 1, min(step, rows - done), casts)
            for done in range(0, rows, step)
        ]
    return parts, {file: schema.names() for file, (_, schema) in shapes.items()}


def _scan(path: Path) -> pl.LazyFrame:
    return pl.scan_parquet(path, glob=False, hive_partitioning=False)


def _common(name: str, first: pl.DataType, second: pl.DataType, file: File) -> pl.DataType:
    """pandas writes whole numbers as floats in just those files where they have a gap."""
    pair = (first, second)
    if first == second:
        return first
    if all(dtype in (pl.String, pl.Categorical, pl.Enum) for dtype in pair):
        return pl.String()
    is_numbers = all(dtype.is_numeric() for dtype in pair)
    if is_numbers or pl.Null in pair or all(dtype in (pl.Date, pl.Datetime) for dtype in pair):
        empty = [pl.DataFrame(schema={name: dtype}) for dtype in pair]
        with file.reading():
            return pl.concat(empty, how="vertical_relaxed").dtypes[0]
    types = {"ours": str(second), "theirs": str(first)}
    raise ChalkError("table.parts_other_type", column=name, path=file.label, **types)
