"""The terms of a linear model: a constant, numbers and their products, and categories.

A model computes with z = (x − origin) / unit, since powers of raw values such as years are too
alike to tell apart. The unit is a power of two, so dividing is exact. `to_units` is the way back.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations_with_replacement, product
from typing import NamedTuple

import numpy as np

from chalklearn.language import ChalkError, Message, Value, listing, say
from chalklearn.table.intake import Array
from chalklearn.table.schema import Schema
from chalklearn.working import Block, Sentence

MOST_TERMS, MOST_DEGREE = 3_000, 20
MOST_NAMES = 20
BLOCK_CELLS = 2**16
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class Term(NamedTuple):
    """A product of columns, or with a `code`, 1 for the rows that have it in that one column.

    A column's last code, which is one more than its categories have, is for a gap.
    """

    columns: tuple[int, ...]
    code: int | None = None


CONSTANT = Term(())


def list_terms(schema: Schema, levels: Sequence[Sequence[int]], degree: int) -> list[Term]:
    """In the order of the columns, and then of the degrees. `levels` has each column's codes."""
    numeric = [j for j, column in enumerate(schema.columns) if column.kind != "categorical"]
    count = math.comb(len(numeric) + degree, degree) + sum(map(len, levels))
    if count > MOST_TERMS:
        widest = schema.names[int(np.argmax(list(map(len, levels))))]
        if sum(map(len, levels)) > count / 2:
            raise ChalkError("features.many_levels", count=count, limit=MOST_TERMS, name=widest)
        raise ChalkError("features.many_terms", count=count, limit=MOST_TERMS)
    terms = [CONSTANT]
    for j, column in enumerate(schema.columns):
        is_category = column.kind == "categorical"
        terms += [Term((j,), code) for code in levels[j]] if is_category else [Term((j,))]
    for size in range(2, degree + 1):
        terms += map(Term, combinations_with_replacement(numeric, size))
    return terms


@dataclass(frozen=True)
class Terms:
    """`every` term of the equation, the constant first if there is one. The model computes with
    those in `kept`; the rest follow from them, and are left out.

    `origin`, `unit`, `fill` (the value of a gap), `gaps` (their count) and `reference` (the code
    with no term, or −1) are for each column of the schema. `means` has the training mean of each
    kept term, which stands in for a category that training never saw.
    """

    schema: Schema
    every: tuple[Term, ...]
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
        return self.every[:1] == (CONSTANT,)

    @cached_property
    def items(self) -> list[Term]:
        return [self.every[place] for place in self.kept]

    @cached_property
    def left_out(self) -> list[Term]:
        return [self.every[place] for place in np.delete(np.arange(len(self.every)), self.kept)]

    @property
    def degree(self) -> int:
        return max((len(term.columns) for term in self.every), default=1) or 1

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
        out = np.empty((len(matrix), len(self) + spare), order="F")
        with np.errstate(over="ignore", invalid="ignore"):
            z = np.subtract(matrix, self.origin, order="F")
            z /= self.unit
            if np.isnan(z.max(initial=0)):
                np.copyto(z, (self.fill - self.origin) / self.unit, where=np.isnan(z))
            for place, (columns, code) in enumerate(self.items):
                if code is None:
                    out[:, place] = z[:, columns[0]] if columns else 1.0
                    for j in columns[1:]:
                        out[:, place] *= z[:, j]
        for j, (places, lookup) in self._categories.items():
            cells = matrix[:, j] if self.schema.category_counts[j] else matrix[:, j] * 0 - 1
            found = lookup[np.fmin(cells, len(lookup) - 2).astype(np.int64)]
            out[:, places] = found[:, None] == np.arange(len(places))
            out[np.ix_(found == -2, places)] = self.means[places]
        return out

    def project(self, matrix: Array, weights: Array) -> Array:
        """`dense(matrix) @ weights`, without holding the terms of more than a block of rows."""
        out = np.empty((len(matrix), *weights.shape[1:]))
        rest: Array | slice = slice(None)
        with np.errstate(over="ignore", invalid="ignore"):
            if self._is_plain:
                raw = self.to_units @ weights
                np.matmul(matrix, raw[self.has_constant :], out=out)
                out += raw[0] * self.has_constant
                if not self.left_out and not np.isnan(out.max(initial=0)):
                    return out
                rest = np.flatnonzero(np.isnan(matrix).any(axis=1))
            rows = matrix[rest]
            parts = [self.dense(rows[part]) @ weights for part in self.stretches(len(rows))]
            out[rest] = np.concatenate([out[:0], *parts])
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
    def to_units(self) -> Array:
        """Every term × kept terms. It turns weights of the z's into those of the user's values."""
        change = np.zeros((len(self.every), len(self)))
        if self.degree > 1:
            for row, column, factor in self.expansion():
                change[row, column] = rounded(factor)
            return change
        for column, (row, (columns, code)) in enumerate(zip(self.kept, self.items, strict=True)):
            change[row, column] = 1.0
            if code is None and columns:
                change[row, column] /= self.unit[columns[0]]
                change[0, column] -= self.origin[columns[0]] / self.unit[columns[0]]
        return change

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
        levels = [Term((j,), int(code)) for j, code in enumerate(self.reference) if code >= 0]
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
        names = listing([self.name(term) for term in self.left_out], limit=limit)
        return [say("features.collinear", names=names)] * bool(self.left_out)

    def to_arrays(self, prefix: str = "terms") -> dict[str, Array]:
        table = np.full((len(self.every), self.degree + 1), -1)
        for line, (columns, code) in zip(table, self.every, strict=True):
            line[0], line[1 : len(columns) + 1] = -1 if code is None else code, columns
        names = ("kept", "origin", "unit", "fill", "gaps", "reference", "means")
        return {prefix: table} | {f"{prefix}_{name}": getattr(self, name) for name in names}

    @classmethod
    def from_arrays(
        cls, schema: Schema, arrays: Mapping[str, Array], prefix: str = "terms"
    ) -> "Terms":
        """Raises ValueError or LookupError unless they suit the schema."""
        every = tuple(
            Term(tuple(j for j in columns if j >= 0), None if code < 0 else code)
            for code, *columns in arrays[prefix].astype(np.int64).tolist()
        )
        names = ("origin", "unit", "fill", "gaps", "reference")
        facts = np.array([arrays[f"{prefix}_{name}"] for name in names], np.float64)
        kept, means = arrays[f"{prefix}_kept"].astype(np.int64), arrays[f"{prefix}_means"] * 1.0
        is_whole = facts.shape == (5, len(schema.columns)) and means.shape == (len(kept),)
        is_finite = np.isfinite(facts).all() and np.isfinite(means).all() and facts[1].min() > 0
        is_small = len(every) <= 2 * MOST_TERMS and arrays[prefix].shape[1] <= MOST_DEGREE + 1
        if not (is_whole and is_finite and is_small and (np.diff(kept, prepend=-1) > 0).all()):
            raise ValueError("the terms do not match the columns")
        origin, unit, fill, (gaps, reference) = *facts[:3], facts[3:].astype(np.int64)
        terms = cls(schema, every, kept, origin, unit, fill, gaps, reference, means)
        terms.blocks(), terms.to_units, terms.raw(facts[:1] * np.nan), [*map(terms.name, every)]
        return terms

    @cached_property
    def _categories(self) -> dict[int, tuple[Array, Array]]:
        """For each column with codes, the places of its terms, and which of them each code is:
        −1 for one that has no term, and −2 for one that training never saw. A column of numbers
        has codes only in the statistics that can be merged: 0 for a gap, and −1 for a value.
        """
        found: dict[int, list[int]] = {}
        for place, (columns, code) in enumerate(self.items):
            if code is not None:
                found.setdefault(columns[0], []).append(place)
        lookups = {j: np.full(self.schema.category_counts[j] + 2, -2) for j in found}
        for columns, code in self.every:
            if code is not None and columns[0] in lookups:
                lookups[columns[0]][code] = -1
        for j, lookup in lookups.items():
            lookup[[-1, self.reference[j]]] = -1
            lookup[[self.items[place].code or 0 for place in found[j]]] = np.arange(len(found[j]))
        return {j: (np.array(found[j]), lookups[j]) for j in found}

    @cached_property
    def _is_plain(self) -> bool:
        """Whether each term is a column as it stands, near enough to zero to lose few digits."""
        columns = [Term((j,)) for j in range(len(self.origin))]
        is_near = (np.abs(self.origin) <= 64 * self.unit).all()
        return bool(is_near) and list(self.every[self.has_constant :]) == columns


def expand(term: Term, shift: Array, scale: Array, unit: Array) -> Iterator[tuple[Term, Fraction]]:
    """The product of (scale·t + shift) / unit over a term's columns, as a sum of terms in t."""
    choices = []
    for j, power in Counter(term.columns).items():
        a, b = Fraction(scale[j]) / Fraction(unit[j]), Fraction(shift[j]) / Fraction(unit[j])
        parts = ((k, math.comb(power, k) * a**k * b ** (power - k)) for k in range(power + 1))
        choices.append([((j,) * k, factor) for k, factor in parts if factor])
    for choice in product(*choices):
        columns = tuple(j for some, _ in choice for j in some)
        yield Term(columns), math.prod((factor for _, factor in choice), start=Fraction(1))


def rounded(number: Fraction) -> float:
    try:
        return float(number)
    except OverflowError:
        raise ChalkError("features.overflow") from None
