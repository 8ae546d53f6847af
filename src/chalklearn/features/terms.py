"""The terms of a linear model: a constant, numbers and their products, and categories.

A model computes with z = (x − origin) / unit, since powers of raw values such as years are too
alike to tell apart. The unit is a power of two, so dividing is exact. `to_units` is the way back.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from chalklearn.features.indicators import Indicators
from chalklearn.features.listing import CONSTANT, Term, TermList, expand, rounded
from chalklearn.language import Message, Value, listing, say
from chalklearn.table.intake import Array
from chalklearn.table.schema import Schema
from chalklearn.working import Block, Sentence

MOST_NAMES = 20
BLOCK_CELLS = 2**16
MANY_LEVELS = 16  # from which a column's 0/1 terms are quicker to count than to multiply
MANY_TERMS = 200  # from which `to_units` is not worth writing out
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Terms:
    """`every` term of the equation, the constant first if there is one. The model computes with
    those in `kept`; the rest follow from them, and are left out.

    `origin`, `unit`, `fill` (the value of a gap), `gaps` (their count) and `reference` (the code
    with no term, or −1) are for each column of the schema. `means` has the training mean of each
    kept term, which stands in for a category that training never saw.
    """

    schema: Schema
    every: TermList
    kept: Array
    origin: Array
    unit: Array
    fill: Array
    gaps: Array
    reference: Array
    means: Array

    def __len__(self) -> int:
        return len(self.kept)

    @property
    def has_constant(self) -> bool:
        return self.every.has_constant

    @cached_property
    def items(self) -> TermList:
        return self.every if len(self) == len(self.every) else self.every[self.kept]

    @cached_property
    def left_out(self) -> list[Term]:
        if len(self) == len(self.every):
            return []
        return list(TermList(np.delete(self.every.table, self.kept, axis=0)))

    @property
    def degree(self) -> int:
        return self.every.degree

    @cached_property
    def numbers(self) -> tuple[Array, Array]:
        """The places of the kept terms that are made of numbers, and the first column of each."""
        items = self.items
        places = ((items.codes < 0) & (items.columns >= 0)).nonzero()[0]
        return places, items.columns[places]

    @cached_property
    def indicators(self) -> Indicators | None:
        if len(self.numbers[0]) + self.items.has_constant == len(self):
            return None
        return Indicators(self.every, self.items, self.schema.category_counts, self.reference)

    @cached_property
    def has_many_levels(self) -> Array:
        """For each kept term, whether it is one of many that its column of categories has."""
        is_coded, columns = self.items.codes >= 0, self.items.columns
        counts = np.bincount(columns[is_coded], minlength=len(self.origin))
        return is_coded & (counts[columns] >= MANY_LEVELS)

    @property
    def least_spreads(self) -> Array:
        """For each kept term, the spread that is no more than the rounding of its column's cells.
        Standardising must not make that as large as the others.
        """
        least, places = np.zeros(len(self)), self.numbers[0]
        roundings = np.append(np.finfo(float).eps * np.abs(self.fill) / self.unit, 0)
        least[places] = roundings[self.items.table[places, 1:]].max(axis=1, initial=0)
        return least

    def only(self, places: Array) -> "Terms":
        """With fewer of the kept terms."""
        return replace(self, kept=self.kept[places], means=self.means[places])

    def name(self, term: Term) -> Value:
        if term == CONSTANT:
            return say("features.intercept")
        column = self.schema.columns[term.columns[0]]
        if term.code == len(column.categories):
            return say("features.is_missing", name=column.name)
        if term.code is not None:
            return f"{column.name} = {column.categories[term.code]}"
        return " × ".join(
            self.schema.names[j] + (str(power).translate(SUPERSCRIPTS) if power > 1 else "")
            for j, power in Counter(term.columns).items()
        )

    def stretches(self, rows: int) -> list[slice]:
        """Blocks of rows whose `dense` form stays in the processor's cache."""
        step = max(BLOCK_CELLS // max(len(self), len(self.origin)), 256)
        return [slice(at, at + step) for at in range(0, rows, step)]

    def dense(self, matrix: Array, spare: int = 0) -> Array:
        """Rows × kept terms, in Fortran order, with `spare` more columns left unset."""
        items, (places, columns) = self.items, self.numbers
        out = np.empty((len(matrix), len(self) + spare), order="F")
        with np.errstate(over="ignore", invalid="ignore"):
            if self._is_whole:
                out[:, items.has_constant : len(self)] = matrix
                self._standardise(out[:, items.has_constant : len(self)], slice(None))
            elif self.degree == 1:
                out[:, places] = self._standardise(matrix.T[columns].T, columns)
            else:
                z = self._standardise(np.array(matrix, order="F"), slice(None))
                out[:, places] = z[:, columns]
                for more in items.table[places, 2:].T:
                    out[:, places[more >= 0]] *= z[:, more[more >= 0]]
            if self.indicators:
                self.indicators.write(matrix, self.means, out)
        out[:, : items.has_constant] = 1
        return out

    def project(self, matrix: Array, weights: Array) -> Array:
        """`dense(matrix) @ weights`, without holding the terms of more than a block of rows."""
        out = np.empty((len(matrix), *weights.shape[1:]))
        rest: Array | slice = slice(None)
        with np.errstate(over="ignore", invalid="ignore"):
            if self._is_plain:
                raw = self.change @ weights
                np.matmul(matrix, raw[self.has_constant :], out=out)
                out += raw[0] * self.has_constant
                if not self.left_out and not np.isnan(out.max(initial=0)):
                    return out
                rest = np.flatnonzero(np.isnan(matrix).any(axis=1))
            rows, indicators = matrix[rest], self.indicators
            numbers, own = self._uncoded, weights[self.items.codes < 0]
            effects = indicators.effects(weights, self.means) if indicators else weights
            parts = [out[:0]]
            for part in numbers.stretches(len(rows)):
                parts.append(numbers.dense(rows[part]) @ own)
                if indicators:
                    parts[-1] += effects[indicators.slots(rows[part]).T].sum(axis=0)
            out[rest] = np.concatenate(parts)
        return out

    def raw(self, matrix: Array) -> Array:
        """Rows × every term, in the user's units, as the equation takes them."""
        plain = np.zeros_like(self.origin), np.ones_like(self.unit)
        means = np.zeros(len(self.every))
        means[self.kept] = self.means
        every = np.arange(len(self.every))
        facts = self.fill, self.gaps, self.reference, means
        return Terms(self.schema, self.every, every, *plain, *facts).dense(matrix)

    @cached_property
    def typical(self) -> Array:
        """The size of every term, in a row of each column's mean."""
        return np.abs(self.raw(self.fill[None])[0])

    @cached_property
    def to_units(self) -> Array:
        """Every term × kept terms. It turns weights of the z's into those of the user's values."""
        change = np.zeros((len(self.every), len(self)))
        if self.degree > 1:
            for row, column, factor in self.expansion():
                change[row, column] = rounded(factor)
        else:
            np.add.at(change, *self._entries())
        return change

    @cached_property
    def change(self) -> Any:
        """`to_units`, only to multiply by. A large one is sparse."""
        if self.degree > 1 or len(self.every) < MANY_TERMS:
            return self.to_units
        from scipy.sparse import csr_array

        places, factors = self._entries()
        return csr_array((factors, places), (len(self.every), len(self)))

    @property
    def units(self) -> Array:
        """At degree 1, the unit of each kept term."""
        units, (places, columns) = np.ones(len(self)), self.numbers
        units[places] = self.unit[columns]
        return units

    def expansion(self) -> Iterator[tuple[int, int, Fraction]]:
        """The entries of `to_units` that are not zero, exactly."""
        place = {term: row for row, term in enumerate(self.every)}
        for column, term in enumerate(self.items):
            if term.code is not None:
                yield place[term], column, Fraction(1)
            else:
                for part, factor in expand(term, -self.origin, np.ones(len(self.unit)), self.unit):
                    yield place[part], column, factor

    def blocks(self, full: bool = False) -> list[Block]:
        """What was done to the columns, for a working."""
        limit, names, blocks = None if full else MOST_NAMES, self.schema.names, list[Block]()
        levels = [Term((j,), code) for j, code in enumerate(self.reference.tolist()) if code >= 0]
        if levels:
            shown = listing([self.name(term) for term in levels], limit=limit)
            blocks.append(Sentence(say("features.references", levels=shown)))
        is_number = [column.kind != "categorical" for column in self.schema.columns]
        if count := int(self.gaps[is_number].sum()):
            shown = listing([names[j] for j in np.flatnonzero(self.gaps * is_number)], limit=limit)
            blocks.append(Sentence(say("features.filled", count=count, names=shown)))
        kinds = {column.kind for column in self.schema.columns}
        blocks += [Sentence(say("features.since"))] * ("date" in kinds)
        blocks += [Sentence(say("features.ranks"))] * ("ordered" in kinds)
        return blocks + [Sentence(remark, "notice") for remark in self.remarks(limit)]

    def remarks(self, limit: int | None = MOST_NAMES) -> list[Message]:
        """What `fit` should give notice of."""
        if not self.left_out:
            return []
        names = listing([self.name(term) for term in self.left_out], limit=limit)
        return [say("features.collinear", names=names)]

    def to_arrays(self, prefix: str = "terms") -> dict[str, Array]:
        names = ("kept", "origin", "unit", "fill", "gaps", "reference", "means")
        found = {f"{prefix}_{name}": getattr(self, name) for name in names}
        return {prefix: self.every.table} | found

    @classmethod
    def from_arrays(
        cls, schema: Schema, arrays: Mapping[str, Array], prefix: str = "terms"
    ) -> "Terms":
        """Raises ValueError or LookupError unless they suit the schema."""
        every = TermList(arrays[prefix].astype(np.int64))
        names = ("origin", "unit", "fill", "gaps", "reference")
        facts = np.array([arrays[f"{prefix}_{name}"] for name in names], np.float64)
        kept, means = arrays[f"{prefix}_kept"].astype(np.int64), arrays[f"{prefix}_means"] * 1.0
        is_whole = facts.shape == (5, len(schema.columns)) and means.shape == (len(kept),)
        is_finite = np.isfinite(facts).all() and np.isfinite(means).all() and facts[1].min() > 0
        if not (is_whole and is_finite and every.suits(schema)):
            raise ValueError("the terms do not match the columns")
        origin, unit, fill, (gaps, reference) = *facts[:3], facts[3:].astype(np.int64)
        is_known = ((reference >= -1) & (reference <= schema.category_counts)).all()
        if not (is_known and (np.diff(np.concatenate([[-1], kept, [len(every)]])) > 0).all()):
            raise ValueError("the terms do not match the columns")
        terms = cls(schema, every, kept, origin, unit, fill, gaps, reference, means)
        if terms.degree > 1:
            _ = terms.to_units  # raises unless the parts of each product are terms too
        return terms

    def _standardise(self, cells: Array, columns: Array | slice) -> Array:
        """In place."""
        origin, unit = self.origin[columns], self.unit[columns]
        cells -= origin
        cells /= unit
        if np.isnan(cells.max(initial=0)):
            np.copyto(cells, (self.fill[columns] - origin) / unit, where=np.isnan(cells))
        return cells

    def _entries(self) -> tuple[tuple[Array, Array], Array]:
        """Of `to_units` at degree 1: the rows and columns of those that count, and their values."""
        places, columns = self.numbers
        rows = np.concatenate([self.kept, places * 0])
        factors = np.concatenate([1 / self.units, -self.origin[columns] / self.unit[columns]])
        return (rows, np.concatenate([np.arange(len(self)), places])), factors

    @cached_property
    def _uncoded(self) -> "Terms":
        return self.only(self.items.codes < 0)

    @cached_property
    def _is_whole(self) -> bool:
        """Whether the kept terms, but for the constant, are the columns."""
        return len(self) - self.items.has_constant == len(self.origin) and _are_columns(self.items)

    @cached_property
    def _is_plain(self) -> bool:
        """Whether each term is a column as it stands, near enough to zero to lose few digits."""
        is_near = (np.abs(self.origin) <= 64 * self.unit).all()
        has_all = len(self.every) - self.has_constant == len(self.origin)
        return bool(is_near) and has_all and _are_columns(self.every)


def _are_columns(terms: TermList) -> bool:
    return terms.degree == 1 and bool(terms.codes.max() < 0)
