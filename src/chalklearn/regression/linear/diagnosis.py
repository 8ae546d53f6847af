"""Evidence on whether the model's shape suits its rows: a bend, an outlier, or a row that rules."""

from typing import NamedTuple

import numpy as np
from scipy import special

from chalklearn.estimator import Rows
from chalklearn.features.terms import Term, Terms

MOST_CELLS = 2_000_000
MOST_COLUMNS = 50  # that are tried for a bend


class Bend(NamedTuple):
    """The one more term that would help most; None stands for the square of the prediction.

    `gain` is the share of y's variation that it would explain, and `p` allows for all those tried.
    """

    term: Term | None
    gain: float
    p: float


class Evidence(NamedTuple):
    """`outlier` is the row that the others predict worst: its number, its studentised residual,
    and a p that allows for all the rows. `pivot` is the row of most leverage, with that leverage.
    """

    rows: int
    bend: Bend | None
    outlier: tuple[int, float, float] | None
    pivot: tuple[int, float] | None


def examine(terms: Terms, rows: Rows) -> Evidence:
    """Of least squares on these rows, or on evenly spaced ones if they are very many."""
    count = min(len(rows.target), max(MOST_CELLS // (len(terms) + 20), 2 * len(terms)))
    rows = rows.take(np.arange(count) * len(rows.target) // count)
    roots = np.ones(count) if rows.weight is None else np.sqrt(rows.weight / rows.weight.max())
    cells = terms.dense(rows.matrix)
    left, sizes, _ = np.linalg.svd(cells * roots[:, None], full_matrices=False)
    basis = left[:, sizes > 1e-13 * sizes[0]]
    middle = np.average(rows.target, weights=roots**2) * terms.has_constant
    y = (rows.target - middle) * roots
    y = y / (np.abs(y).max() or 1)
    errors, leverage = y - basis @ (basis.T @ y), (basis**2).sum(axis=1)
    sse, spare = float(errors @ errors), count - basis.shape[1] - 1
    if spare < 1 or not sse > 1e-24 * (y @ y):
        return Evidence(count, None, None, None)

    bends = []
    z = np.nan_to_num((rows.matrix - terms.origin) / terms.unit)
    numeric = [
        term.columns[0] for term in terms.items if term.code is None and len(term.columns) == 1
    ]
    powers = [Term((j,) * (terms.degree + more)) for j in numeric[:MOST_COLUMNS] for more in (1, 2)]
    for term in [*powers, *[None] * (len(numeric) > 1)]:
        extra = z[:, term.columns[0]] ** len(term.columns) if term else ((y - errors) / roots) ** 2
        extra = extra * roots / (np.abs(extra).max() or 1)
        new = extra - basis @ (basis.T @ extra)
        if new @ new > 1e-16 * (extra @ extra):
            gain = min(float((new @ errors) ** 2 / (new @ new)), sse)
            p = special.fdtrc(1, spare, gain * spare / max(sse - gain, 1e-30 * sse))
            bends.append(Bend(term, gain / float(y @ y), float(p)))
    bend = max(bends, key=lambda bend: bend.gain, default=None)

    # A row that is alone in its category fits itself, and says nothing of the shape.
    is_coded = [term.code is not None for term in terms.items]
    is_alone = (leverage > 1 - 1e-9) & any(is_coded)
    deleted = errors**2 / np.maximum(1 - leverage, 1e-9) * (leverage < 1 - 1e-9)
    worst, pivot = int(deleted.argmax()), int((leverage * ~is_alone).argmax())
    t = float(np.sqrt(deleted[worst] * spare / max(sse - deleted[worst], 1e-12 * sse)))
    outlier = int(rows.numbers[worst]), t, min(2 * count * float(special.stdtr(spare, -t)), 1.0)
    return Evidence(
        count,
        bend and bend._replace(p=min(bend.p * len(bends), 1.0)),
        outlier,
        (int(rows.numbers[pivot]), min(float(leverage[pivot]), 1.0)),
    )
