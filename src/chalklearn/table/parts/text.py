"""A run of whole rows in a text file."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from chalklearn.language import Value
from chalklearn.table.body import ROW, empty_rows
from chalklearn.table.delimited import columns_starting, grid_of, records_of, unguard
from chalklearn.table.header import Header
from chalklearn.table.parts.part import Part
from chalklearn.table.source import at_cell


class Irregular(Exception):
    """Polars would not read these rows as the `csv` module does."""


@dataclass(frozen=True)
class Layout:
    """What holds for all the parts of a file. Polars reads it if it `is_regular`.

    The last three are known once every part has been seen: the number of each column that is in
    use, whether rows that repeat the header are to be skipped, and the rows of the footer.
    """

    codec: str
    separator: str
    header: Header
    width: int
    is_regular: bool = False
    positions: Mapping[str, int] = field(default_factory=dict)
    skips_names: bool = False
    footer: tuple[int, ...] = ()


@dataclass(frozen=True)
class TextPart(Part):
    """The bytes from `start` to `stop`, which begin on this `line`."""

    layout: Layout
    start: int
    stop: int
    line: int

    def grid(self) -> tuple[pl.DataFrame, list[int]]:
        """Every row under its number, with columns named 1, 2, …; and the rows that are short."""
        layout = self.layout
        with self.file.path.open("rb") as stream:
            stream.seek(self.start)
            data = stream.read(self.stop - self.start)
        if layout.codec != "utf-8":
            data = data.decode(layout.codec).encode(errors="replace")
        short: list[int] = []
        if layout.is_regular:
            grid = self._by_polars(data)
        else:
            lines = io.StringIO(data.decode(), newline="")
            records = list(records_of(lines, layout.separator, self.line))
            width = layout.width if layout.header.row else max(layout.width, *map(len, records))
            grid, short = grid_of(records, self.first, layout.header, width)
        grid = unguard(grid) if b"'" in data or b'"' in data else grid
        return grid.insert_column(0, self._numbers(grid.height)), short

    def body(self) -> pl.DataFrame:
        """The rows and columns of the grid that are data."""
        layout = self.layout
        grid = self.grid()[0].select(ROW, *map(str, layout.positions.values()))
        dropped = pl.concat([empty_rows(grid), pl.Series(layout.footer, dtype=pl.Int64)])
        if len(dropped):
            grid = grid.filter(~pl.col(ROW).is_in(dropped.implode()))
        return grid.filter(~repeats_names(layout.header)) if layout.skips_names else grid

    def _read(self) -> tuple[pl.DataFrame, pl.Series]:
        body = self.body()
        named = [body[str(at)].alias(name) for name, at in self.layout.positions.items()]
        return pl.DataFrame(named), body[ROW]

    def _place(self, column: str, row: int) -> Value:
        at = self.layout.positions.get(column)
        return at_cell(row, at) if at else column

    def _numbers(self, count: int) -> pl.Series:
        return pl.int_range(self.first, self.first + count, eager=True).alias(ROW)

    def _by_polars(self, data: bytes) -> pl.DataFrame:
        separator, keys = self.layout.separator, map(str, range(1, self.layout.width + 1))
        # Polars judges the width by the first row, and a part may start with a short one.
        full = separator.join("x" * self.layout.width).encode() + b"\n"
        is_quoted = b'"' in data
        try:
            grid = pl.read_csv(
                full + data,
                has_header=False,
                separator=separator,
                schema=dict.fromkeys(keys, pl.String()),
                quote_char='"' if is_quoted else None,
            ).slice(1)
        except pl.exceptions.PolarsError:
            raise Irregular from None
        if grid.height != self.count or (is_quoted and columns_starting(grid, ' "')):
            raise Irregular
        return grid


def repeats_names(header: Header) -> pl.Expr:
    return pl.all_horizontal(pl.col(str(at)).eq_missing(name) for at, name in header.names.items())
