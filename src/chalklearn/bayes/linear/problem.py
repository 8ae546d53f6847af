"""The rows' sums, turned into the terms that the prior speaks of."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from chalklearn.bayes.linear.evidence import Spectrum
from chalklearn.compute import one_blas_thread
from chalklearn.features.moments import Summary
from chalklearn.features.terms import Term, expand, rounded
from chalklearn.language import ChalkError
from chalklearn.table.intake import Array


@dataclass(frozen=True)
class Problem:
    """Φ has a column for each term but the constant. With `scale`, a term is a product of columns
    less their means, over its own standard deviation, and y is standardised too. Without, it is a
    product of the raw columns. With an intercept, Φ and y are centred.

    `counts_intercept` says that the intercept is uncertain too, under a flat prior.
    """

    summary: Summary
    scale: bool
    counts_intercept: bool

    @property
    def first(self) -> int:
        """The place of the first term that has a prior."""
        return int(self.summary.terms.has_constant)

    @property
    def items(self) -> list[Term]:
        return self.summary.terms.items[self.first :]

    @property
    def unit(self) -> float:
        """Of y."""
        return float(self.summary.spreads[-1]) if self.scale else 1.0

    @cached_property
    def basis(self) -> Array:
        """Φ = the summary's terms × this. A term that never varied is zero, if it is scaled."""
        terms, first = self.summary.terms, self.first
        centre = terms.fill * (self.scale and terms.has_constant)
        shift, unit = terms.origin - centre, terms.unit if self.scale else np.ones(len(centre))
        place, basis = {term: k for k, term in enumerate(terms.items)}, np.eye(len(terms))
        for k, term in enumerate(terms.items):
            for part, factor in expand(term, shift, terms.unit, unit) if term.code is None else ():
                basis[place[part], k] = rounded(factor)
        if self.scale:
            columns = self.summary.factor[:-1, :-1] @ basis
            lengths = np.hypot.reduce(columns[first:], axis=0, initial=0)
            varies = lengths > 1e-14 * np.hypot.reduce(columns, axis=0)
            basis *= varies * np.sqrt(self.summary.weight) / np.where(varies, lengths, 1)
        return basis[first:, first:]

    @cached_property
    def reduced(self) -> tuple[Array, Array]:
        """A few lines with the same sums of products as all the rows of Φ and y."""
        factor = self.summary.factor[self.first :, self.first :]
        factor = factor[factor.any(axis=1)]
        return factor[:, :-1] @ self.basis, factor[:, -1] / self.unit

    @cached_property
    def decomposition(self) -> tuple[Spectrum, Array]:
        """The spectrum, and its directions as the columns of a square matrix."""
        with one_blas_thread(), np.errstate(over="ignore", invalid="ignore"):
            phi, y = self.reduced
            if not np.isfinite(np.square(phi).sum()):
                raise ChalkError("features.overflow")
            left, values, right = np.linalg.svd(phi)
        along, rest = np.split(left.T @ y, [len(values)])
        weight, unseen = self.summary.weight, (0, phi.shape[1] - len(values))
        freedom = max(weight - 1, weight / 2) if self.counts_intercept else weight
        spectrum = Spectrum(np.pad(values, unseen), np.pad(along, unseen), rest @ rest, freedom)
        return spectrum, right.T

    @property
    def spectrum(self) -> Spectrum:
        return self.decomposition[0]

    def to_terms(self, weights: Array) -> Array:
        """Columns of weights for Φ, as weights for the summary's terms in y's own unit. The
        constant's weight only takes away the terms' means.
        """
        own = self.basis @ weights * self.unit
        if not self.first:
            return np.asarray(own)
        top = self.summary.factor[0]
        return np.concatenate([[-top[1:-1] / top[0] @ own], own])
