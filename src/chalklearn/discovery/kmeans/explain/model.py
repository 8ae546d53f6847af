"""The clusters in words, and their centres."""

import numpy as np

from chalklearn.discovery.kmeans.explain.wording import (
    MOST_COORDINATES,
    cluster_name,
    coordinate_name,
    error,
    in_units,
)
from chalklearn.discovery.kmeans.model import Model
from chalklearn.language import Value, amount, listing, percent, say, score
from chalklearn.table.intake import Array
from chalklearn.working import Block, Section, Sentence, Table

MOST_CLUSTERS, MOST_TRAITS, MOST_LINES = 20, 3, 20
NOTABLE, STRIKING = 0.3, 1.5  # standard deviations from the mean of all rows
NOTABLE_SHARE = 0.1  # by which a category is commoner in a cluster
WEAK = 0.25  # a silhouette under this is commonly read as no real structure
SPECK = 0.005  # of the rows


def describe(model: Model, full: bool) -> Section:
    count, total = len(model.centres), float(model.sizes.sum())
    largest = np.sort(np.argsort(-model.sizes, kind="stable")[: None if full else MOST_CLUSTERS])
    between = float(model.between.sum())
    share = percent(between / (between + model.inertia) if between else 0)
    found = say("discovery.km_found", rows=amount(total), count=count)
    fit = say("discovery.km_fit", inertia=error(model.space, model.inertia), share=share)
    blocks: list[Block] = [Sentence(listing([found, fit], "space"), "result"), *_choice(model)]
    blocks += [Sentence(in_words(model, cluster)) for cluster in largest.tolist()]
    if len(largest) < count:
        blocks.append(Sentence(say("discovery.km_largest", shown=len(largest), count=count)))
    is_speck = (model.sizes > 0) & (model.sizes < total * min(SPECK, 0.05 / count))
    if specks := np.flatnonzero(is_speck).tolist():
        names = listing(list(map(cluster_name, specks)), limit=10)
        blocks.append(Sentence(say("discovery.km_specks", names=names), "notice"))
    if not model.is_settled:
        blocks.append(Sentence(say("discovery.km_unsettled", count=model.rounds), "notice"))
    blocks += _centres(model, largest.tolist(), full)
    return Section("model", say("discovery.km_clusters"), blocks)


def in_words(model: Model, cluster: int) -> Value:
    """Its size, and the columns in which it differs most from the whole table."""
    size, name = float(model.sizes[cluster]), cluster_name(cluster)
    if not size:
        return say("discovery.km_empty", name=name)
    strength, used = _strengths(model, cluster), set()
    traits: list[Value] = []
    for place in np.argsort(-np.abs(strength), kind="stable").tolist():
        if len(traits) == MOST_TRAITS or not strength[place]:
            break
        if (column := model.space.columns[place]) not in used:
            used.add(column)
            traits.append(_trait(model, cluster, place, float(strength[place])))
    return say(
        "discovery.km_portrait",
        name=name,
        rows=amount(size),
        share=percent(size / model.sizes.sum()),
        traits=listing(traits, "semicolon") if traits else say("discovery.km_ordinary"),
    )


def _strengths(model: Model, cluster: int) -> Array:
    """Each coordinate's distance from the mean in standard deviations; 0 if not worth a word."""
    space, apart = model.space, model.centres[cluster] - model.usual
    shares = np.clip(model.usual, 0, 1)
    numbers = (space.deviation / space.design.scaling.spread)[space.columns]
    deviation = np.where(space.is_number, numbers, np.sqrt(shares * (1 - shares)))
    strength = np.divide(apart, deviation, np.zeros(len(apart)), where=deviation > 0)
    is_notable = (np.abs(strength) >= NOTABLE) & (space.is_number | (apart >= NOTABLE_SHARE))
    return np.where(is_notable, strength.round(9), 0)


def _trait(model: Model, cluster: int, place: int, strength: float) -> Value:
    space = model.space
    if not space.is_number[place]:
        key = "discovery.km_mostly" if model.centres[cluster, place] > 0.5 else "discovery.km_often"
    elif space.design.schema.columns[space.columns[place]].kind == "date":
        key = "discovery.km_late" if strength > 0 else "discovery.km_early"
    elif abs(strength) >= STRIKING:
        key = "discovery.km_very_high" if strength > 0 else "discovery.km_very_low"
    else:
        key = "discovery.km_high" if strength > 0 else "discovery.km_low"
    value, usual = (in_units(space, p, place, True) for p in (model.centres[cluster], model.usual))
    return say(key, name=coordinate_name(space, place), value=value, usual=usual)


def _choice(model: Model) -> list[Block]:
    if len(model.choices) < 2:
        return []
    counts, silhouettes = model.choices[:, 0].astype(int).tolist(), model.choices[:, 2]
    count = len(model.centres)
    best = float(silhouettes[counts.index(count)])
    chosen = say(
        "discovery.km_chosen", count=count, low=counts[0], high=counts[-1], silhouette=score(best)
    )
    blocks: list[Block] = [Sentence(chosen)]
    if best < WEAK:
        blocks.append(Sentence(say("discovery.km_weak", limit=WEAK), "notice"))
    elif count == counts[-1] and model.sizes.sum() > count + 1 and model.inertia > 1e-9:
        blocks.append(Sentence(say("discovery.km_at_most"), "notice"))
    return blocks


def telling(model: Model, most: int | None) -> list[int]:
    """The coordinates in which the clusters differ most, in the table's order."""
    return sorted(np.argsort(-model.between, kind="stable")[:most].tolist())


def _centres(model: Model, clusters: list[int], full: bool) -> list[Block]:
    """The clusters run across the page if they fit, and otherwise down it."""
    space, is_across = model.space, len(clusters) <= MOST_COORDINATES
    places = telling(model, None if full else MOST_LINES if is_across else MOST_COORDINATES)
    grid: list[list[Value]] = [
        [None, say("discovery.km_rows"), *(coordinate_name(space, place) for place in places)]
    ]
    lines = [(cluster_name(c), model.sizes[c], model.centres[c]) for c in clusters]
    for name, size, point in [*lines, (say("discovery.km_all"), model.sizes.sum(), model.usual)]:
        grid.append([name, amount(float(size)), *(in_units(space, point, p) for p in places)])
    header, *rows = map(list, zip(*grid, strict=True)) if is_across else grid
    blocks: list[Block] = [Table("centres", header, rows, say("discovery.km_centres"))]
    if len(places) < space.width:
        blocks.append(Sentence(say("discovery.km_telling", shown=len(places), count=space.width)))
    return blocks
