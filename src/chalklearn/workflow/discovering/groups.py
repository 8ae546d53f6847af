"""Clusters among columns that vary together, and their two tests on the held-out rows.

k-means will cut up anything. A cut is a finding only if the rows are tighter than the same columns
shuffled, which have no structure, and if there is a valley between every two clusters, which a
single cloud, however long, does not have.
"""

from collections.abc import Iterator
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy import stats
from sklearn.metrics import adjusted_rand_score, silhouette_score

from chalklearn.discovery.kmeans.estimators import KMeans
from chalklearn.language import Number, Value, listing, percent, say, score
from chalklearn.table.intake import Array
from chalklearn.workflow.discovering.findings import Finding
from chalklearn.workflow.discovering.ground import LEAST_ROWS, Ground
from chalklearn.workflow.discovering.subspaces import subspaces
from chalklearn.working import Axis, Block, Plot, Points, Sentence, Table
from chalklearn.working.plots import MOST_POINTS, sampled

MOST_CLUSTERS = 6
FITTED_ROWS, NULL_ROWS, TESTED_ROWS = 1_500, 400, 20_000
SHUFFLES = 12
WINDOW = 0.3  # of the way from one centre to the other
PLACES = (0.5, 0.4, 0.6, 0.3, 0.7)  # where a valley may lie
DEEP = 0.6  # of the lower peak
ALIKE = 0.5  # the adjusted Rand index at which clusters follow a column of categories


class Valley(NamedTuple):
    """The rows in a window between two centres, and in one around the lower of them."""

    floor: int
    peak: int

    @property
    def p(self) -> float:
        return float(stats.binom.cdf(self.floor, self.floor + self.peak, 0.5))


def find_clusters(ground: Ground, links: Array, seed: int) -> Iterator[Finding]:
    for columns in subspaces(ground, links):
        points = _points(ground, columns, ground.mined[:FITTED_ROWS], seed)
        if chosen := _choose(points, seed):
            held = _points(ground, columns, ground.held[:TESTED_ROWS], seed)
            if len(held) >= 2 * LEAST_ROWS * chosen[0].n_clusters:
                yield _finding(ground, columns, held, *chosen, seed)


def _points(ground: Ground, columns: list[int], rows: Array, seed: int) -> Array:
    """The rows with no gap. A value is spread over its step, so that rounding makes no valleys."""
    points = np.column_stack([ground.scaled(j, rows) for j in columns])
    points = points[~np.isnan(points).any(axis=1)]
    steps = (
        [np.median(np.diff(np.unique(cells))) if np.ptp(cells) else 0 for cells in points.T]
        if len(points)
        else 0
    )
    return points + np.random.default_rng(seed).uniform(-0.5, 0.5, points.shape) * steps


def _k_means(points: Array, k: int, seed: int) -> Any:
    return KMeans(k, n_init=3, scale=False, random_state=seed).fit(points)


def _choose(points: Array, seed: int) -> tuple[Any, list[float]] | None:
    """The most clusters that all have valleys between them, and where those lie."""
    chosen = None
    for k in range(2, min(MOST_CLUSTERS, len(points) // (2 * LEAST_ROWS)) + 1):
        model = _k_means(points, k, seed)
        lines = list(_between(points, model))
        places = [min(PLACES, key=lambda place: _valley(line, place).floor) for line in lines]
        valleys = list(map(_valley, lines, places))
        if all(each.floor <= DEEP * each.peak and each.p < 1e-3 for each in valleys):
            chosen = model, places
    return chosen


def _between(points: Array, model: Any) -> Iterator[Array]:
    """For each two clusters, how far their rows lie from one centre (0) toward the other (1)."""
    centres, labels = model.cluster_centers_, model.predict(points)
    for a, b in combinations(range(len(centres)), 2):
        way = centres[b] - centres[a]
        yield (points[np.isin(labels, (a, b))] - centres[a]) @ way / max(way @ way, 1e-300)


def _valley(line: Array, place: float) -> Valley:
    floor, *peaks = (int(np.sum(np.abs(line - at) <= WINDOW / 2)) for at in (place, 0, 1))
    return Valley(floor, min(peaks))


def _against_shuffles(points: Array, k: int, seed: int) -> tuple[float, float, float]:
    """The share of the spread that is left within clusters; its mean after shuffling; and p."""
    random, total = np.random.default_rng(seed), len(points) * points.var(axis=0).sum()
    ours = _k_means(points, k, seed).inertia_ / total
    nulls = [
        _k_means(random.permuted(points, axis=0), k, seed).inertia_ / total for _ in range(SHUFFLES)
    ]
    error = max(np.std(nulls, ddof=1), 1e-9) * np.sqrt(1 + 1 / SHUFFLES)
    return ours, float(np.mean(nulls)), stats.t.cdf((ours - np.mean(nulls)) / error, SHUFFLES - 1)


def _finding(
    ground: Ground, columns: list[int], held: Array, model: Any, places: list[float], seed: int
) -> Finding:
    k, sample = model.n_clusters, held[:MOST_POINTS]
    valley = max(map(_valley, _between(held, model), places), key=lambda each: each.p)
    within, shuffled, p = _against_shuffles(held[:NULL_ROWS], k, seed)
    placed = model.predict(sample)
    is_parted = valley.floor <= DEEP * valley.peak and 1 < len(set(placed)) < len(placed)
    silhouette = float(silhouette_score(sample, placed)) if is_parted else 0.0
    rows = ground.held[:TESTED_ROWS]
    labels = model.predict(
        np.column_stack([ground.scaled(j, rows, is_filled=True) for j in columns])
    )
    sizes = np.bincount(labels, minlength=k)
    labels = np.argsort(np.argsort(-sizes, kind="stable"))[labels]  # the largest first
    telling = sorted(columns, key=lambda j: -np.ptp(model.cluster_centers_[:, columns.index(j)]))
    groups = [
        say(
            "workflow.kdd_group",
            share=percent(np.mean(labels == g)),
            values=_typical(ground, telling[:2], rows[labels == g]),
        )
        for g in range(k)
    ]
    names, likeness = [ground.names[j] for j in columns], _likeness(ground, rows, labels)
    about: dict[str, Value] = {
        "count": k,
        "groups": listing(groups, "semicolon"),
        "columns": listing(names),
    }
    sentence = (
        say("workflow.kdd_clusters_like", name=likeness, **about)
        if likeness
        else say("workflow.kdd_clusters", **about)
    )
    tests: dict[str, Value] = {
        "within": percent(within),
        "shuffled": percent(shuffled),
        "shuffles": SHUFFLES,
    }
    test = say(
        "workflow.kdd_cluster_tests", silhouette=score(silhouette), **tests, **valley._asdict()
    )
    return Finding(
        "cluster",
        names,
        sentence,
        max(float(p), valley.p),
        # More columns make any silhouette lower, and the description fuller.
        silhouette ** (2 / max(2, np.sqrt(2 * len(columns)))) if silhouette > 0 else 0.0,
        1.0,
        partial(_evidence, ground, telling, labels, Sentence(test)),
        {"sizes": np.bincount(labels).tolist(), "silhouette": silhouette},
        labels=labels,
    )


def _median(ground: Ground, j: int, rows: Array) -> Value:
    """To about a hundredth of the column's spread."""
    cells = ground.tamed(j, rows)
    if np.isnan(cells).all():
        return None
    spread = np.subtract(*np.nanquantile(ground.tamed(j, ground.mined), [0.9, 0.1])) or 1.0
    return Number(round(float(np.nanmedian(cells)), 2 - int(np.floor(np.log10(spread)))))


def _typical(ground: Ground, columns: list[int], rows: Array) -> Value:
    about = (
        say("workflow.kdd_about", name=ground.names[j], value=_median(ground, j, rows))
        for j in columns
    )
    return listing(list(about), "and")


def _likeness(ground: Ground, rows: Array, labels: Array) -> str | None:
    """The column of categories that the clusters most nearly are, if any."""
    scores = {
        column.name: adjusted_rand_score(np.nan_to_num(ground.matrix[rows, j], nan=-1), labels)
        for j, column in enumerate(ground.schema.columns)
        if column.categories
    }
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best is not None and scores[best] >= ALIKE else None


def _evidence(
    ground: Ground, columns: list[int], labels: Array, test: Block, id: str
) -> list[Block]:
    rows, layers, table = ground.held[: len(labels)], [], []
    x, y = (ground.tamed(j, rows[:MOST_POINTS]) for j in columns[:2])
    for group in range(labels.max() + 1):
        name, own = say("workflow.kdd_group_name", number=group + 1), rows[labels == group]
        drawn = (labels[:MOST_POINTS] == group) & np.isfinite(x + y)
        layers.append(Points(x[drawn].tolist(), y[drawn].tolist(), group, name))
        table.append([name, len(own), *(_median(ground, j, own) for j in columns)])
    across, up = (
        Axis(ground.names[j], "log" if j in ground.logged and np.nanmin(cells) > 0 else "linear")
        for j, cells in zip(columns, (x, y), strict=False)
    )
    caption = sampled(say("workflow.kdd_held_caption"), len(x), len(ground.held))
    header: list[Value] = [None, say("workflow.rows"), *(ground.names[j] for j in columns)]
    medians = Table(f"{id}-medians", header, table, say("workflow.kdd_group_medians"))
    return [Plot(f"{id}-picture", caption, across, up, layers), medians, test]
