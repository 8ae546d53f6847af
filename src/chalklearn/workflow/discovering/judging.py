"""Stage 5: which findings are valid, which are novel, and in what order they are useful."""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
from sklearn.metrics.cluster import contingency_matrix

from chalklearn.language import Message, say
from chalklearn.symbolic.rules.conditions import passing
from chalklearn.table.intake import Array
from chalklearn.workflow.discovering.findings import Finding
from chalklearn.workflow.discovering.ground import Ground
from chalklearn.workflow.discovering.searching import OFF_TARGET
from chalklearn.workflow.discovering.tallies import news

KINDS = 4  # which share the level of significance equally
LEAST_STRENGTH = 0.1
LEAST_GAIN = 0.3  # in its outcome's share, that makes a rule matter however few rows it covers
ADJUSTED_ROWS = 20_000
EXPLAINED = 0.4  # a rule with less of its effect left is explained by something else
ALIKE = 0.8  # the share of their rows that two rules have in common, if one restates the other
FAMILIAR = 0.85  # the weight for a third condition, and for each two earlier findings of the kind
RELATED = 0.6  # the weight for each earlier finding on the same columns
NESTED = 0.95  # the share of rows on which two clusterings must agree
TIGHT = 0.98  # the R² of a law that leaves nothing more to say about its columns
STRATA = tuple(np.arange(1, 20) / 20)

Link = frozenset[str]


def correct(findings: Sequence[Finding]) -> None:
    """Holm's correction within each kind, and Bonferroni's between the kinds."""
    for kind in {finding.kind for finding in findings}:
        own, most = sorted((f for f in findings if f.kind == kind), key=lambda f: f.p), 0.0
        for place, finding in enumerate(own):
            most = max(most, KINDS * (len(own) - place) * finding.p)
            finding.corrected_p = min(most, 1.0)


def judge(
    findings: Sequence[Finding],
    ground: Ground,
    related: Array,
    alpha: float,
    limit: int,
    known: Callable[[Finding], Message | None],
) -> list[Finding]:
    """Gives each its verdict, and returns the best. What is known explains what it implies.

    `related` says, from 0 to 1, how closely each two columns go together.
    """
    correct(findings)
    waiting = []
    for finding in findings:
        if finding.corrected_p <= alpha:
            finding.verdict = "weak" if _is_weak(finding) else "beyond_limit"
            waiting += [finding] * (finding.verdict != "weak")
    accepted: list[Finding] = []
    for finding in list(waiting):
        if reason := known(finding):
            finding.verdict, finding.reason = "known", reason
            accepted.append(finding)
            waiting.remove(finding)
    reported: list[Finding] = []
    explainer, relevance = _Explainer(ground, related), _relevance(waiting, ground)
    strengths = _fullest_clusters(waiting)
    waiting = list(strengths)
    while waiting and len(reported) < limit:
        for each in waiting:
            each.usefulness = float(strengths[each] * relevance[each] * _freshness(each, reported))
        waiting.remove(best := max(waiting, key=lambda finding: finding.usefulness))
        # A tight law or a cluster is the simpler account of many rules, even of a stronger one.
        wider = [
            f for f in waiting if f.kind == "cluster" or (best.kind == "rule" and _is_tight(f))
        ]
        best.reason = explainer.reason(best, accepted, wider)
        best.verdict = "implied" if best.reason else "reported"
        if not best.reason:
            accepted.append(best)
            reported.append(best)
            for each in waiting:
                relevance[each] *= RELATED ** _overlap(each, best, ground, related)
    return reported


def _relevance(findings: list[Finding], ground: Ground) -> dict[Finding, float]:
    """With a target, any other finding ranks below half of the best one about it."""
    if ground.target is None:
        return dict.fromkeys(findings, 1.0)
    about = [finding for finding in findings if ground.names[ground.target] in finding.columns]
    other = OFF_TARGET * max((finding.strength for finding in about), default=1.0)
    return dict.fromkeys(findings, other) | dict.fromkeys(about, 1.0)


def _is_weak(finding: Finding) -> bool:
    return finding.strength < LEAST_STRENGTH and finding.figures.get("gain", 0) < LEAST_GAIN


def _fullest_clusters(findings: list[Finding]) -> dict[Finding, float]:
    """The strength of each that is left, once clusters have given way to those that say as much
    and more: as many groups or more, in more columns. These rank where the others would have.
    """
    strengths = {finding: finding.strength for finding in findings}
    clusters = [finding for finding in findings if finding.kind == "cluster"]
    clusters.sort(key=lambda f: (-len(f.figures["sizes"]), -len(f.columns), -f.strength))
    for full, part in combinations(clusters, 2):
        if full in strengths and part in strengths and _refines(full, part):
            strengths[full] = max(strengths[full], strengths.pop(part))
            part.verdict, part.reason = "implied", say("workflow.kdd_same_columns")
    return strengths


def _refines(full: Finding, part: Finding) -> bool:
    """Whether, on columns in common, each of one's groups lies within one of the other's."""
    counts = contingency_matrix(full.labels, part.labels)
    is_within = counts.max(axis=1).sum() >= NESTED * counts.sum()
    return bool(is_within and set(full.columns) & set(part.columns))


def _freshness(finding: Finding, reported: list[Finding]) -> float:
    """Less for a third condition, for a usual outcome, and for earlier findings of its kind."""
    alike = sum(other.kind == finding.kind for other in reported)
    rarity = news(finding.figures.get("base", 0.0))
    return float(rarity * FAMILIAR ** (alike / 2 + len(finding.tests[3:])))


def _overlap(finding: Finding, earlier: Finding, ground: Ground, related: Array) -> float:
    """How far its columns are an earlier finding's, or go with them. The target does not count."""
    if earlier.kind == "model":
        return 0.0
    names = ground.names
    ours, theirs = (
        [j for j in map(names.index, each.columns) if j != ground.target]
        for each in (finding, earlier)
    )
    closeness = np.maximum(related[np.ix_(ours, theirs)], np.equal.outer(ours, theirs))
    return float(closeness.max(axis=1).mean())


def _is_between_groups(fit: Array, labels: Array) -> bool:
    """Whether a law only joins the centres of clusters, and says little inside them."""
    fit = fit[: len(labels)]
    is_known = np.isfinite(fit).all(axis=1)
    fit, labels = fit[is_known], labels[is_known]
    for group in np.unique(labels):
        fit[labels == group] -= fit[labels == group].mean(axis=0)
    (actual, both), (_, predicted) = fit.T @ fit
    return bool(both < EXPLAINED * np.sqrt(actual) * np.sqrt(predicted))


def _is_tight(finding: Finding) -> bool:
    return finding.kind == "law" and finding.figures["r2"] >= TIGHT


def links(finding: Finding) -> set[Link]:
    """The pairs of columns whose relation a finding states."""
    if finding.kind == "rule":
        return {frozenset((name, finding.columns[-1])) for name in finding.columns[:-1]}
    return set(map(frozenset, combinations(finding.columns, 2))) if finding.kind == "law" else set()


class _Explainer:
    def __init__(self, ground: Ground, related: Array) -> None:
        self.ground, self.related = ground, related
        self.cells = np.asfortranarray(ground.matrix[ground.held[:ADJUSTED_ROWS]])

    def reason(
        self, finding: Finding, accepted: list[Finding], wider: list[Finding]
    ) -> Message | None:
        """Why the finding adds nothing to those that were accepted."""
        columns = set(finding.columns)
        if finding.kind == "cluster":
            is_same = any(f.kind == "cluster" and columns & set(f.columns) for f in accepted)
            return say("workflow.kdd_same_columns") if is_same else None
        stated = {link for other in (*accepted, *wider) for link in links(other)}
        if finding.kind == "model":
            return None
        if links(finding) <= stated:
            return say("workflow.kdd_same_columns")
        if finding.fit is not None:
            groups = (f.labels for f in (*accepted, *wider) if f.labels is not None)
            if any(_is_between_groups(finding.fit, labels) for labels in groups):
                return say("workflow.kdd_by_clusters")
            is_rehash = not _is_tight(finding) and any(
                links(finding) & links(other) for other in accepted if other.kind == "law"
            )
            return say("workflow.kdd_same_columns") if is_rehash else None
        places = range(len(finding.tests) - 1)
        for other in (*accepted, *wider):
            if other.labels is not None and columns <= set(other.columns):  # noqa: SIM102
                if any(self._is_explained(finding, place, other.labels) for place in places):
                    return say("workflow.kdd_by_clusters")
        for j, name in enumerate(self.ground.names):
            near = (
                p for p in places if name not in columns and self._is_between(j, finding, p, stated)
            )
            if any(self._is_explained(finding, place, self._strata(j)) for place in near):
                return say("workflow.kdd_by_column", name=name)
        if any(self._is_restated(finding, other) for other in accepted if other.kind == "rule"):
            return say("workflow.kdd_same_rows")
        return None

    def _is_between(self, third: int, rule: Finding, place: int, stated: set[Link]) -> bool:
        """Whether a column is tied to both a condition and the outcome: by a finding, or more
        closely than they are to each other.
        """
        ends, names = (rule.tests[place].column, rule.tests[-1].column), self.ground.names
        return all(
            frozenset((names[third], names[end])) in stated
            or self.related[third, end] > self.related[ends]
            for end in ends
        )

    def _is_restated(self, rule: Finding, other: Finding) -> bool:
        """Whether both say something of one column, about nearly the same rows."""
        if rule.columns[-1] != other.columns[-1]:
            return False
        everyone = np.arange(len(self.cells))
        ours, theirs = (passing(each.tests[:-1], self.cells.T, everyone) for each in (rule, other))
        return len(np.intersect1d(ours, theirs)) >= ALIKE * len(np.union1d(ours, theirs))

    def _strata(self, j: int) -> Array:
        cells = self.cells[:, j]
        if not self.ground.schema.columns[j].categories:
            cuts = self.ground.cuts(j, STRATA)
            cells = np.where(np.isnan(cells), np.nan, np.searchsorted(cuts, cells))
        return np.nan_to_num(cells + 1).astype(int)

    def _is_explained(self, rule: Finding, place: int, strata: Array) -> bool:
        """Whether one condition only stands in for the strata: among the rows that meet the other
        conditions, most of its covariance with the outcome lies between them.
        """
        *others, outcome = rule.tests
        own, cells = others.pop(place), self.cells[: len(strata)]
        rows = np.flatnonzero(~np.isnan(cells[:, [t.column for t in rule.tests]]).any(axis=1))
        rows = passing(others, cells.T, rows)
        a, b = (test.passes(cells[rows, test.column]) for test in (own, outcome))
        strata = strata[rows]
        count, a_sum, b_sum = (np.bincount(strata, weights) for weights in (None, a, b))
        within = np.sum(a & b) - np.sum(a_sum * b_sum / np.maximum(count, 1))
        return bool(within < EXPLAINED * (np.sum(a & b) - a.sum() * b.sum() / max(len(a), 1)))
