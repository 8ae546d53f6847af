"""One column of a schema: how its cells become numbers, and those numbers cells again."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Literal

import numpy as np
import polars as pl

from chalklearn.language import ChalkError, Value, listing, say
from chalklearn.progress import notice
from chalklearn.table.intake import Array
from chalklearn.table.kinds import parse_column
from chalklearn.table.spelling import as_text, spelling_key
from chalklearn.table.words import Words, words_of

MOST_CATEGORIES = 50_000
MANY_ROWS = 20  # that all of so many are new is more likely a mistake than chance
ALWAYS_MISSING = ("", "?", "#N/A")
TRUTHS = {"1": "true", "0": "false", "true": "1", "false": "0"}
EPOCH = datetime(1970, 1, 1)

Kind = Literal["numeric", "date", "categorical", "ordered"]


@dataclass(frozen=True)
class Column:
    """`categories` are in declared order where there is one, and otherwise sorted."""

    name: str
    kind: Kind = "numeric"
    categories: tuple[str, ...] = ()
    keep_case: bool = False

    def decode(self, cell: float) -> Value:
        """A cell of the matrix as the user would know it."""
        if cell != cell:
            return None
        if self.kind == "date":
            try:
                moment = EPOCH + timedelta(milliseconds=round(cell * 86_400_000))
            except OverflowError:  # beyond the years 1 to 9999, it can only be a count of days
                return float(cell)
            return moment.date() if cell % 1 == 0 else moment
        return float(cell) if self.kind == "numeric" else self.categories[int(cell)]

    def encode(self, cells: pl.Series) -> Array:
        """A category that training never saw becomes a gap."""
        if cells.null_count() == len(cells):
            return np.full(len(cells), np.nan)
        if self.kind == "categorical" or self.kind == "ordered":
            if not cells.dtype.is_numeric():
                return self.encode_words(words_of(cells) or as_words(cells))
            found = cells.unique().drop_nulls()
            codes = self.code_each(as_text(found).to_list(), len(cells))[:-1]
            return cells.replace_strict(found, codes, return_dtype=pl.Float64).to_numpy()
        if cells.dtype == pl.String or cells.dtype in (pl.Categorical, pl.Enum):
            cells = parse_column(cells.cast(pl.String), self.kind)
        if self.kind == "date":
            if cells.dtype not in (pl.Date, pl.Datetime):
                raise ChalkError("table.needs_dates", name=self.name)
            return cells.dt.epoch("ms").to_numpy() / 86_400_000
        if cells.dtype in (pl.Date, pl.Datetime, pl.Time):
            raise ChalkError("table.needs_numbers", name=self.name)
        if cells.dtype == pl.Duration:
            return cells.dt.total_microseconds().to_numpy() / 1e6
        return cells.cast(pl.Float64).to_numpy()

    def encode_words(self, words: Words, out: Array | None = None) -> Array:
        codes = self.code_each(words.texts, len(words.places))
        return codes.take(words.places, out=out, mode="wrap")

    def code_each(self, texts: Sequence[str | None], rows: int) -> Array:
        """The code of each distinct text of so many rows, and last a gap's."""
        codes = [None if text is None else self.code(text) for text in texts]
        if self.categories and rows >= MANY_ROWS and set(codes) == {None}:
            known = listing(list(self.categories), limit=5)
            notice(say("table.all_unseen", name=self.name, known=known))
        return np.array([*codes, None], np.float64)

    def joined(self, other: "Column") -> "Column":
        """With the categories of both. A column that was all gaps becomes what the other is."""
        blank = [c.kind == "categorical" and not c.categories for c in (self, other)]
        if any(blank):
            return other if blank[0] else self
        new = [text for text in other.categories if self.code(text) is None]
        is_text = {self.kind, other.kind} == {"ordered", "categorical"}
        if (self.kind != other.kind and not is_text) or (new and self.kind == "ordered"):
            raise ChalkError("table.other_kind", name=self.name)
        categories = [*self.categories, *new]
        if len(categories) > MOST_CATEGORIES:
            count = len(categories)
            raise ChalkError(
                "table.many_categories", name=self.name, count=count, limit=MOST_CATEGORIES
            )
        for key in (float, str):  # sorted categories stay sorted
            with suppress(ValueError):
                if all(list(c.categories) == sorted(c.categories, key=key) for c in (self, other)):
                    return replace(self, categories=tuple(sorted(categories, key=key)))
        return replace(self, categories=tuple(categories))

    def code(self, text: str) -> int | None:
        """The category that is spelled this way, or differs only in case or outer spaces.

        Failing that, 1.0 is the code 1, and true and false are 1 and 0.
        """
        if text in self._exact_codes:
            return self._exact_codes[text]
        key, loose = spelling_key(text, self.keep_case), self._loose_codes
        whole = re.sub(r"^(-?\d+)\.0+$", r"\1", key)
        return next((loose[k] for k in (key, whole, TRUTHS.get(whole)) if k in loose), None)

    @cached_property
    def _exact_codes(self) -> dict[str, int]:
        return {name: code for code, name in enumerate(self.categories)}

    @cached_property
    def _loose_codes(self) -> dict[str, int]:
        exact = self._exact_codes
        return {spelling_key(name, self.keep_case): exact[name] for name in reversed(exact)}


def as_words(cells: pl.Series) -> Words:
    words = words_of(as_text(cells))
    assert words is not None
    return words
