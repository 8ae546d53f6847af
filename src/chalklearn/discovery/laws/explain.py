"""The working of `find_laws`: each law with its picture, and the search that led to it."""

from collections.abc import Iterator
from dataclasses import replace
from math import exp
from typing import TYPE_CHECKING

import numpy as np

from chalklearn.discovery.laws.choosing import Judged
from chalklearn.discovery.laws.derivation import derivation
from chalklearn.discovery.laws.law import Law, product, product_words
from chalklearn.discovery.laws.settling import Candidate
from chalklearn.language import Value, listing, say, score
from chalklearn.working import Axis, Block, Line, Plot, Points, Section, Sentence, Table, Working
from chalklearn.working.plots import Layer, evenly, sampled

if TYPE_CHECKING:
    from chalklearn.discovery.laws.finding import Laws

SHOWN_LAWS, SHOWN_CANDIDATES, SHOWN_OUTLIERS = 5, 15, 10
WIDE = 30  # times: values that span more are drawn on logarithmic axes
VERDICTS = {
    "law": "discovery.laws_kept",
    "loose": "discovery.laws_too_loose",
    "chance": "discovery.laws_could_be_chance",
    "form": "discovery.laws_worse_form",
    "implied": "discovery.laws_implied",
}


def explain(laws: "Laws", steps: bool, full: bool) -> Working:
    blocks = list(_summary(laws))
    shown = laws.found[: None if full else SHOWN_LAWS]
    for number, candidate in enumerate(shown, 1):
        id, law = f"law-{number}", candidate.law
        parts = [*_fit(candidate), _picture(id, law, laws)]
        if steps:
            parts += derivation(id, candidate, laws.sample, laws.searched, full)
        blocks.append(Section(id, say("discovery.laws_one", number=number, law=law.words()), parts))
    if len(shown) < len(laws):
        blocks.append(Sentence(say("discovery.laws_more", count=len(laws) - len(shown))))
    if steps:
        blocks.append(Section("steps", say("discovery.laws_search"), list(_search(laws, full))))
    return Working(say("discovery.laws"), blocks)


def _summary(laws: "Laws") -> Iterator[Block]:
    about = {"rows": laws.rows, "columns": len(laws.sample)}
    if laws:
        yield Sentence(say("discovery.laws_found", count=len(laws), **about), "result")
        header: list[Value] = [say("discovery.laws_law"), "R²", say("discovery.laws_typical_miss")]
        header += [say("discovery.laws_rows"), say("discovery.laws_outliers")]
        rows = [
            [each.law.words(), _r2(each), _miss(each), each.law.rows, len(each.law.outliers)]
            for each in laws.found
        ]
        yield Table("laws", header, rows)
    else:
        yield Sentence(say("discovery.laws_none", **about), "result")
        yield from _nearest(laws)
    if laws.target is not None:
        yield Sentence(say("discovery.laws_only_target", name=laws.target))
    if laws.unused:
        yield Sentence(say("discovery.laws_unused", names=listing(laws.unused, limit=10)))
    if len(laws.searched) < laws.rows:
        yield Sentence(say("discovery.laws_sampled", count=len(laws.searched)))


def _nearest(laws: "Laws") -> Iterator[Block]:
    """The candidate that missed just one of the two tests, if there is one."""
    for candidate, verdict in laws.judged:
        about = {"law": candidate.law.words(), "r2": _r2(candidate, laws.min_r2)}
        if verdict == "chance" and candidate.chance < 0:
            yield Sentence(say("discovery.laws_nearest_chance", rows=candidate.law.rows, **about))
            return
        if verdict == "loose" and exp(candidate.chance) <= laws.significance:
            yield Sentence(say("discovery.laws_nearest_loose", least=laws.min_r2, **about))
            return


def _r2(candidate: Candidate, *others: float) -> Value:
    return 1 if candidate.is_exact else score(round(candidate.law.r2, 11), [1.0, *others])


def _miss(candidate: Candidate) -> Value:
    law = candidate.law
    if candidate.is_exact:
        return say("discovery.laws_exact")
    size = float(f"{law.error * (100 if law.is_log else 1):.2g}")
    return say("discovery.laws_percent", a=size) if law.is_log else size


def _fit(candidate: Candidate) -> Iterator[Block]:
    law = candidate.law
    held = law.rows - len(law.outliers)
    if candidate.is_exact:
        yield Sentence(say("discovery.laws_holds_exactly", rows=held))
    else:
        key = "discovery.laws_holds_in_logs" if law.is_log else "discovery.laws_holds"
        yield Sentence(
            say(key, rows=held, name=law.target, miss=_miss(candidate), r2=_r2(candidate))
        )
    if count := len(law.outliers):
        rows = listing((law.outliers[:SHOWN_OUTLIERS] + 1).tolist())
        rows = replace(rows, more=count - len(rows.items))
        yield Sentence(say("discovery.laws_broken", count=count, rows=rows), "notice")


def _picture(id: str, law: Law, laws: "Laws") -> Plot:
    """Against its column or term if it has just one, and otherwise against the law's value."""
    y, predicted = laws.sample[law.target], law.apply(laws.sample)
    x, label = predicted, say("discovery.laws_by_law", name=law.target)
    across: Value = label
    if len(law.columns) == 2:
        x, across = laws.sample[law.columns[0]], law.columns[0]
    elif len(law.terms) == 1:
        x, across = product(law.terms[0].powers, laws.sample), product_words(law.terms[0].powers)
    known = np.flatnonzero(~np.isnan(y + predicted))
    rows = known[evenly(len(known))]
    is_off = np.isin(laws.searched[rows], law.outliers)
    x, y, predicted = x[rows], y[rows], predicted[rows]
    is_wide = law.is_log and min(x.min(), y.min()) > 0 and y.max() > WIDE * y.min()
    along = (np.geomspace if is_wide else np.linspace)(x.min(), x.max(), 100)
    if len(law.columns) == 2:
        curve = law.apply({law.columns[0]: along})
        curve[(curve > predicted.max()) | (curve < predicted.min())] = np.nan  # beside a pole
        curve[[0, -1]] = predicted[[x.argmin(), x.argmax()]]
    else:
        curve = along if len(law.terms) > 1 else law.terms[0].coefficient * along + law.intercept
    layers: list[Layer] = [
        Line(along.tolist(), curve.tolist(), None, say("discovery.laws_law"), thin=True),
        Points(x[~is_off].tolist(), y[~is_off].tolist(), 0, say("discovery.laws_rows")),
    ]
    if is_off.any():
        layers.append(
            Points(x[is_off].tolist(), y[is_off].tolist(), 1, say("discovery.laws_outliers"))
        )
    axis = Axis(across, "log" if is_wide else "linear")
    caption = sampled(say("discovery.laws_caption", law=law.words()), len(rows), law.rows)
    return Plot(f"{id}-picture", caption, axis, replace(axis, label=law.target), layers)


def _search(laws: "Laws", full: bool) -> Iterator[Block]:
    yield Sentence(say("discovery.laws_method", names=listing(list(laws.sample), limit=20)))
    yield Sentence(say("discovery.laws_tests", least=laws.min_r2, level=laws.significance))
    distinct: dict[object, Judged] = {}
    for each in sorted(laws.judged, key=lambda each: each.verdict != "law"):
        law = each.candidate.law
        shape = tuple(tuple(term.powers.items()) for term in law.terms)
        distinct.setdefault((law.target, shape, bool(law.intercept)), each)
    shown = list(distinct.values())[: None if full else max(SHOWN_CANDIDATES, len(laws))]
    if not shown:
        yield Sentence(say("discovery.laws_no_candidates"))
        return
    header: list[Value] = [say("discovery.laws_candidate"), "R²", say("discovery.laws_chance")]
    rows = [
        [each.law.words(), _r2(each, laws.min_r2), _chance(each), say(VERDICTS[verdict])]
        for each, verdict in shown
    ]
    yield Table(
        "candidates", [*header, say("discovery.laws_verdict")], rows, None, range(len(laws))
    )
    if len(shown) < len(distinct):
        yield Sentence(say("discovery.laws_more_candidates", count=len(distinct) - len(shown)))


def _chance(candidate: Candidate) -> Value:
    chance = exp(candidate.chance)
    return say("discovery.laws_tiny") if chance < 1e-4 else float(f"{chance:.2g}")
