"""The fitted model as a person reads it."""

import numpy as np

from chalklearn.bayes.naive.explain import wording as w
from chalklearn.bayes.naive.model import ABSENT, BORROWED, FLOOR, Model
from chalklearn.bayes.showing import bell, left_out, line_limit, paragraph
from chalklearn.language import Listing, Value, listing, quantity, say, score
from chalklearn.working import Axis, Block, Guide, Line, Plot, Section, Sentence, Table
from chalklearn.working.plots import Layer

MOST_PICTURES, MOST_PICTURES_IN_FULL = 4, 24
TALLEST = 4  # times the second tallest curve, or the others would lie flat


def describe(model: Model, full: bool) -> Section:
    heading, classes, tally = model.heading, w.shown_classes(model, full), model.tally
    rows = quantity(tally.totals.sum())
    blocks: list[Block] = [Sentence(say("bayes.rule", rows=rows), "result"), *_priors(model, full)]
    if len(classes) < len(heading.labels):
        some = say("bayes.largest_classes", shown=len(classes), count=len(heading.labels))
        blocks.append(Sentence(some))
    blocks += _shares(model, classes, full) + _normals(model, classes, full)
    return Section("model", say("bayes.the_model"), blocks)


def densities(model: Model, c: int, classes: list[int], at: float | None = None) -> Plot:
    """The classes' curves in the numeric column at place `c`, and a line where a row stands."""
    j, labels = model.layout.numeric[c], model.heading.labels
    column = model.heading.schema.columns[j]
    mean, deviation = (part[classes, c] for part in model.normals[:2])
    low, high = (mean - 3.5 * deviation).min(), (mean + 3.5 * deviation).max()
    margin = (high - low) / 30
    if at is not None:
        low, high = min(low, at), max(high, at)
    curves = [bell(m, s, low - margin, high + margin) for m, s in zip(mean, deviation, strict=True)]
    is_spike = model.normals.source[classes, c] == FLOOR
    peaks = np.array([y.max() for _, y in curves])
    top = peaks.max() if is_spike.all() else min(peaks.max(), TALLEST * peaks[~is_spike].max())
    layers: list[Layer] = [
        Line(x.tolist(), y.clip(0, top).tolist(), k, labels[k])
        for k, (x, y) in zip(classes, curves, strict=True)
    ]
    layers += [] if at is None else [Guide("x", at, say("bayes.this_row"))]
    said: list[Value] = [say("bayes.densities", name=column.name)]
    said += [say("bayes.cut_off")] * bool(top < peaks.max())
    x = Axis(column.name, "date" if column.kind == "date" else "linear")
    return Plot(f"density{j + 1}", listing(said, "space"), x, Axis(say("bayes.density")), layers)


def telling(model: Model, places: list[int], most: int) -> list[int]:
    """Those of these numeric columns to draw: where the classes' means lie furthest apart."""
    mean, deviation, _, used, _ = model.normals
    places = [c for c in places if used[c]]
    apart = np.ptp(mean[:, places], axis=0) / deviation[:, places].mean(axis=0)
    best = np.argsort(-apart, kind="stable")[:most]
    return [places[k] for k in sorted(best)]


def _priors(model: Model, full: bool) -> list[Block]:
    labels, is_given = model.heading.labels, bool(len(model.settings.priors))
    header: list[Value] = [model.heading.target, say("bayes.rows"), say("bayes.prior")]
    rows: list[list[Value]] = []
    for k in model.order[: line_limit(full)]:
        share, chance = w.prior_share(model, k), score(model.prior[k])
        both = say("bayes.equals", left=share.cell, right=chance) if share else chance
        rows.append([labels[k], quantity(model.tally.totals[k]), both])
    caption = say("bayes.given_priors") if is_given else None
    return [Table("model.priors", header, rows, caption), *left_out(len(rows), len(labels))]


def _shares(model: Model, classes: list[int], full: bool) -> list[Block]:
    heading, blocks = model.heading, list[Block]()
    pairs = list(zip(model.layout.categorical, model.ratios, strict=True))
    for j, ratio in pairs[: w.column_limit(full)]:
        column, chances = heading.schema.columns[j], ratio.value
        rows: list[list[Value]] = [[name] for name in column.categories[: line_limit(full)]]
        for v, line in enumerate(rows):
            for k in classes:
                share = w.Share.of(ratio, k, v).cell
                line.append(say("bayes.equals", left=share, right=score(chances[k, v])))
        if rows:
            header = [column.name, *(heading.labels[k] for k in classes)]
            caption = say("bayes.conditional", name=column.name, target=heading.target)
            blocks.append(Table(f"model.column{j + 1}", header, rows, caption))
            blocks += left_out(len(rows), len(column.categories))
    return blocks + w.some_columns(w.column_limit(full), len(pairs))


def _normals(model: Model, classes: list[int], full: bool) -> list[Block]:
    heading, numeric = model.heading, model.layout.numeric
    (mean, deviation, source, used, _), columns = model.normals, heading.schema.columns
    places, rows = np.flatnonzero(used).tolist(), list[list[Value]]()
    for c in places[: w.column_limit(full)]:
        column = columns[numeric[c]]
        for k in classes:
            centre = w.number(mean[k, c], deviation[k, c])
            centre = column.decode(round(mean[k, c])) if column.kind == "date" else centre
            name = column.name if k == classes[0] else None
            rows.append([name, heading.labels[k], centre, quantity(deviation[k, c])])
    header: list[Value] = [say("features.column"), heading.target, say("features.mean")]
    table = Table("model.normals", [*header, say("features.deviation")], rows, say("bayes.normals"))
    blocks: list[Block] = [table] if rows else []
    blocks += w.some_columns(w.column_limit(full), len(places))

    def cases(kind: int) -> Value:
        found = np.argwhere(((source == kind) & used).T)
        labels, limit = heading.labels, line_limit(full) // 4
        named: list[Value] = [
            say("bayes.case", name=columns[numeric[c]].name, label=labels[k])
            for c, k in found[:limit]
        ]
        return Listing(tuple(named), more=len(found) - len(named)) if named else None

    remarks = {
        FLOOR: say("bayes.floor", cases=cases(FLOOR)),
        BORROWED: say("bayes.borrowed", cases=cases(BORROWED)),
        ABSENT: say("bayes.absent", cases=cases(ABSENT)),
    }
    blocks += [Sentence(text, "notice") for text in remarks.values() if text.values["cases"]]
    said: list[Value] = [say("features.days")] * any(c.kind == "date" for c in columns)
    if idle := [columns[j].name for j in numeric[~used]]:
        said.append(say("features.idle", names=listing(idle, limit=line_limit(full))))
    drawn = telling(model, places, MOST_PICTURES_IN_FULL if full else MOST_PICTURES)
    said += [say("bayes.most_telling", count=len(drawn))] * (len(drawn) < len(places))
    return [*blocks, *paragraph(said), *(densities(model, c, classes) for c in drawn)]
