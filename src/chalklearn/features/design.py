"""Rows for a model that multiplies: numbers scaled and filled, and a 0/1 column for each category.

The 0/1 columns are never written out. A row keeps its category's code, which says where the 1 is.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from chalklearn.features.scaling import MOST_COLUMNS, Scaling
from chalklearn.language import ChalkError, Value, listing, say
from chalklearn.table.intake import Array
from chalklearn.table.schema import Schema
from chalklearn.working import Block, Sentence

FAR = 1e4  # standard deviations from zero, where products of raw values lose half their digits
LARGEST = 1e100  # so that sums of squares stay finite


class Term(NamedTuple):
    """One column of the design: its place there, its column in the schema, and its category."""

    place: int
    column: int
    code: int | None


@dataclass(frozen=True)
class Design:
    """A number x becomes (x − origin) / spread. Each categorical column has one more code than it
    has categories, for a gap.
    """

    schema: Schema
    scaling: Scaling
    origin: Array

    @classmethod
    def learn(
        cls, schema: Schema, matrix: Array, weight: Array | None, scale: bool, may_shift: bool
    ) -> "Design":
        """`may_shift` says that moving the origin would not change the model."""
        scaling = Scaling.learn(matrix, True, weight)
        if scale:
            return cls(schema, scaling, scaling.mean)
        is_far = may_shift & (np.abs(scaling.mean) > FAR * scaling.spread)
        raw = replace(scaling, spread=np.ones_like(scaling.spread), on=False)
        return cls(schema, raw, np.where(is_far, scaling.mean, 0.0))

    @cached_property
    def categorical(self) -> Array:
        return np.flatnonzero([column.kind == "categorical" for column in self.schema.columns])

    @cached_property
    def numeric(self) -> Array:
        return np.delete(np.arange(len(self.schema.columns)), self.categorical)

    @cached_property
    def code_counts(self) -> Array:
        return self.schema.category_counts[self.categorical].astype(np.int64) + 1

    @cached_property
    def terms(self) -> list[Term]:
        """In the schema's order, without the gaps that training never had."""
        terms = [Term(place, j, None) for place, j in enumerate(self.numeric.tolist())]
        start = len(terms)
        for j, count in zip(self.categorical.tolist(), self.code_counts.tolist(), strict=True):
            used = count - (self.scaling.gaps[j] == 0)
            terms += [Term(start + code, j, code) for code in range(used)]
            start += count
        return sorted(terms, key=lambda term: term.column)

    def name(self, term: Term) -> Value:
        column = self.schema.columns[term.column]
        if term.code is None:
            return column.name
        if term.code == len(column.categories):
            return say("features.is_missing", name=column.name)
        return f"{column.name} = {column.categories[term.code]}"

    def write_numbers(self, matrix: Array, out: Array) -> None:
        """A gap becomes the training mean."""
        chosen: Any = self.numeric if len(self.categorical) else slice(None)
        origin, spread = self.origin[chosen], self.scaling.spread[chosen]
        with np.errstate(over="ignore"):
            cells = matrix[:, chosen] - origin
            np.divide(cells, spread, out=out)
        if self.scaling.on:  # a column that never varied has no unit to measure a new value in
            out[:, ~self.scaling.varies[chosen]] = 0
        if not np.abs(out, out=cells).max(initial=0) < LARGEST:
            np.copyto(out, (self.scaling.mean[chosen] - origin) / spread, where=np.isnan(out))
            for place in np.flatnonzero(np.abs(out, out=cells).max(axis=0) >= LARGEST):
                raise ChalkError("features.too_large", name=self.schema.names[self.numeric[place]])

    def codes(self, matrix: Array) -> Array:
        return np.fmin(matrix[:, self.categorical], self.code_counts - 1, order="C")

    def in_units(self, weights: Array, intercept: Array) -> tuple[Array, Array]:
        """Linear functions of the design's columns (one in each row of `weights`), rewritten as
        functions of the user's own values. The result has a weight for each of `terms`.
        """
        weights, count = weights.copy(), len(self.numeric)
        weights[:, :count] /= self.scaling.spread[self.numeric]
        intercept = intercept - weights[:, :count] @ self.origin[self.numeric]
        return weights[:, [term.place for term in self.terms]], intercept

    def to_arrays(self) -> dict[str, Array]:
        return self.scaling.to_arrays() | {"origin": self.origin}

    @classmethod
    def from_arrays(cls, schema: Schema, arrays: Mapping[str, Array]) -> "Design":
        scaling = Scaling.from_arrays(arrays, len(schema.columns))
        origin = arrays["origin"].astype(np.float64).reshape(len(schema.columns))
        if not np.isfinite(origin).all():
            raise ValueError("the origin is not a point")
        return cls(schema, scaling, origin)

    def blocks(self, full: bool = False) -> list[Block]:
        """How the columns became numbers, for a working."""
        names, gaps = self.schema.names, self.scaling.gaps
        limit = None if full else MOST_COLUMNS
        blocks = self.scaling.blocks(self.schema, full)
        if not self.scaling.on and (moved := [j for j in self.numeric if self.origin[j]]):
            shown = listing([names[j] for j in moved], limit=limit)
            blocks.append(Sentence(say("features.moved", names=shown)))
        if len(self.categorical):
            shown = listing([names[j] for j in self.categorical], limit=limit)
            blocks.append(Sentence(say("features.indicators", names=shown)))
        if count := int(gaps[self.numeric].sum()):
            shown = listing([names[j] for j in self.numeric if gaps[j]], limit=limit)
            blocks.append(Sentence(say("features.filled", count=count, names=shown)))
        if count := int(gaps[self.categorical].sum()):
            shown = listing([names[j] for j in self.categorical if gaps[j]], limit=limit)
            blocks.append(Sentence(say("features.missing_category", count=count, names=shown)))
        return blocks
