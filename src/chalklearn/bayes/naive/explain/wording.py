"""Chances as the books write them, and a column's numbers in its own terms."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from chalklearn.bayes.naive.model import Model, Ratio
from chalklearn.bayes.showing import BAR
from chalklearn.language import Value, denoised, quantity, say
from chalklearn.table.intake import Array
from chalklearn.working import Block, Sentence
from chalklearn.working.maths import Expr, Math, call, frac, row

MOST_CLASSES, MOST_CLASSES_IN_FULL = 6, 40
MOST_COLUMNS, MOST_COLUMNS_IN_FULL = 12, 300


class Share(NamedTuple):
    """A fraction that is not reduced, so that its counts can be read off: 3/9."""

    top: float
    bottom: float

    @classmethod
    def of(cls, ratio: Ratio, *place: int) -> "Share":
        return cls(*map(float, ratio.at(*place).fraction))

    @property
    def exact(self) -> Fraction | None:
        """If both parts are numbers that a person would write."""
        if all(part == round(part, 2) < 1e12 for part in self):
            return Fraction(str(self.top)) / Fraction(str(self.bottom))
        return None

    @property
    def cell(self) -> Value:
        return say("bayes.fraction", top=quantity(self.top), bottom=quantity(self.bottom))

    @property
    def math(self) -> Math:
        return frac(quantity(self.top), quantity(self.bottom))


def prior_share(model: Model, k: int) -> Share | None:
    """None if the prior was not counted."""
    is_counted = model.tally.totals[k] and not len(model.settings.priors)
    return Share.of(model.prior_ratio, k) if is_counted else None


def given(event: Expr, condition: Expr, function: str = "P") -> Math:
    return call(function, row(event, BAR, condition))


def shown_classes(model: Model, full: bool, merit: Array | None = None) -> list[int]:
    """In declared order. Of too many, those with the most rows or the most `merit`."""
    merit = (model.tally.totals if merit is None else merit)[model.order]
    best = np.argsort(-merit, kind="stable")[: MOST_CLASSES_IN_FULL if full else MOST_CLASSES]
    return [int(k) for k in model.order[np.sort(best)]]


def column_limit(full: bool) -> int:
    return MOST_COLUMNS_IN_FULL if full else MOST_COLUMNS


def some_columns(shown: int, count: int) -> list[Block]:
    return [Sentence(say("features.some", shown=shown, count=count))] * (shown < count)


def number(value: float, deviation: float) -> Value:
    """A value or a mean, with the digits that matter beside this standard deviation."""
    return quantity(denoised(value, deviation * 1e-11), [value + deviation / 100])
