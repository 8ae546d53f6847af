"""The five steps for one new row: recall, select, map, transfer and verify."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from chalklearn.symbolic.cases.adaptation import Adaptation, learn_adaptation
from chalklearn.symbolic.cases.library import Library
from chalklearn.symbolic.cases.similarity import DECIMALS
from chalklearn.table.intake import Array

FEWEST_RECALLED, MOST_FOR_COLUMNS = 40, 200
TRIALS, FEWEST_TRIALS = 10, 3
ROUNDING = 10.0**-DECIMALS

Status: TypeAlias = Literal[
    "identical", "verified", "unverified", "failed", "dissimilar", "outside", "no_columns"
]
SUPPORTED = ("identical", "verified", "unverified")


class Transfer(NamedTuple):
    """The recalled cases, nearest first, and the answer that they give.

    `columns` are those compared. `shares` is 0 for a case that is not selected, and
    `offers` is what each case proposes, after any adaptation.
    """

    columns: Array
    recalled: Array
    distances: Array
    shares: Array
    offers: Array
    adaptation: Adaptation | None
    answer: float


class Trials(NamedTuple):
    """Recalled cases, by rank, each solved from the others as if its answer were not known."""

    ranks: Array
    answers: Array
    is_right: Array


def transfer(library: Library, row: Array) -> Transfer | None:
    """None if the row has no value in any column that counts."""
    space, settings = library.space, library.settings
    columns = np.flatnonzero(space.is_usable & ~np.isnan(row))
    if not len(columns):
        return None
    # Enough to learn a rate for each column, and to give each trial its own nearest cases.
    count = max(FEWEST_RECALLED, min(5 * len(columns), MOST_FOR_COLUMNS), 3 * settings.n_cases)
    recalled, distances = space.nearest(space.placed(row[columns], columns), columns, count)
    shares, offers = select(distances, settings.n_cases), library.answers[recalled]
    adaptation = None
    if not library.heading.classes:
        adaptation = learn_adaptation(
            library.matrix[recalled[:, None], columns],
            offers,
            row[columns],
            library.scales.spans[columns],
            library.is_category[columns],
            settings.adapt,
        )
        offers = offers + adaptation.adjustments.sum(axis=1)
    answer = float(combine(library, shares, offers))
    return Transfer(columns, recalled, distances, shares, offers, adaptation, answer)


def select(distances: Array, count: int) -> Array:
    """Along the last axis: shares in proportion to 1 / distance for the `count` nearest cases and
    any that tie with the last of them. Cases at no distance take everything.
    """
    last = np.sort(distances)[..., min(count, distances.shape[-1]) - 1, None]
    pulls = (distances <= last) / np.maximum(distances, ROUNDING)
    is_same = distances == 0
    pulls = np.where(is_same.any(axis=-1, keepdims=True), is_same, pulls)
    return np.asarray(pulls / pulls.sum(axis=-1, keepdims=True))


def votes(library: Library, shares: Array, offers: Array) -> tuple[Array, Array]:
    """The classes on offer, in the order in which they win ties, and the share of each."""
    assert library.heading.classes
    order = library.heading.classes.order
    classes = order[np.bincount(offers, minlength=len(order))[order] > 0]
    return classes, (shares @ (offers[:, None] == classes)).round(DECIMALS)


def combine(library: Library, shares: Array, offers: Array) -> Array:
    """The class with the largest share, or the weighted mean."""
    if not library.heading.classes:
        return np.asarray((shares * offers).sum(axis=-1))
    classes, totals = votes(library, shares, offers)
    return np.asarray(classes[totals.argmax(axis=-1)])


def usual_answer(library: Library) -> float:
    """For a row about which nothing is known: the commonest class, or the mean."""
    if classes := library.heading.classes:
        return float(classes.order[library.class_counts[classes.order].argmax()])
    return float(library.answers.mean())


def try_nearby(library: Library, found: Transfer) -> Trials:
    """The only case of its class is not tried, since no other case could give its answer."""
    truths = library.answers[found.recalled]
    ranks = np.arange(len(truths) if len(truths) > 1 else 0)
    if library.heading.classes:
        ranks = ranks[library.class_counts[truths[ranks]] > 1]
    ranks = ranks[:TRIALS]
    if len(ranks) < FEWEST_TRIALS:
        return Trials(ranks[:0], truths[:0], np.zeros(0, bool))
    points = library.space.points(found.recalled, found.columns)
    distances = library.space.distances(points[ranks, None], points, found.columns)
    distances[np.arange(len(ranks)), ranks] = np.inf
    shares, offers = select(distances, library.settings.n_cases), truths
    if found.adaptation:
        differences, _, rates = found.adaptation
        worth = rates[ranks] @ differences.T  # trials × cases
        offers = truths + worth - worth[np.arange(len(ranks)), ranks, None]
    answers = combine(library, shares, offers)
    return Trials(ranks, answers, _agree(library, answers, truths[ranks]))


def far_columns(library: Library, row: Array, found: Transfer) -> Array:
    """Those in which an adjustment reaches beyond all the cases by more than their whole range."""
    if not found.adaptation:
        return found.columns[:0]
    columns = found.columns[found.adaptation.rates != 0]
    columns = columns[library.scales.spans[columns] > 0]
    lows, highs, values = library.lows[columns], library.highs[columns], row[columns]
    return np.asarray(columns[np.maximum(lows - values, values - highs) > highs - lows])


def judge(library: Library, row: Array, found: Transfer, trials: Trials) -> Status:
    settings = library.settings
    if 1 - found.distances[0] < settings.min_similarity - ROUNDING:
        return "dissimilar"
    is_whole = len(found.columns) == np.count_nonzero(library.space.is_usable)
    agree = _agree(library, found.offers[found.shares > 0], found.answer)
    if is_whole and found.distances[0] == 0 and agree.all():
        return "identical"
    if len(far_columns(library, row, found)):
        return "outside"
    if not len(trials.ranks):
        return "unverified"
    return "verified" if trials.is_right.mean() >= settings.min_reliability else "failed"


def _agree(library: Library, answers: Array, truths: Array | float) -> Array:
    slack = 0.0 if library.heading.classes else library.settings.tolerance
    return np.asarray(np.abs(answers - truths) <= slack + ROUNDING * np.abs(truths))
