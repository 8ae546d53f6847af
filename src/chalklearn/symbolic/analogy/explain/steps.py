"""The five steps of an analogy between sets of facts."""

from collections import Counter
from collections.abc import Collection, Sequence

from chalklearn.language import Value, listing, say
from chalklearn.symbolic.analogy.explain.pictures import draw_pairs, draw_systems, name_of
from chalklearn.symbolic.analogy.matching import Pairs
from chalklearn.symbolic.analogy.results import Analogy
from chalklearn.working import Block, Formula, Section, Sentence, Table, Working
from chalklearn.working import maths as m

MOST_ROWS, MOST_LISTED = 30, 12
STATUSES = {
    "verified": say("symbolic.analogy_verified"),
    "refuted": say("symbolic.analogy_refuted"),
    "unverified": say("symbolic.analogy_unverified"),
}


def explain_analogy(analogy: Analogy, full: bool) -> Working:
    most = None if full else MOST_ROWS
    steps = [Section("recall", say("symbolic.cases_recall"), _recall(analogy, most))]
    if analogy.pairs:
        steps += [
            Section("select", say("symbolic.cases_select"), _select(analogy, most)),
            Section("map", say("symbolic.cases_map"), _map(analogy, most)),
            Section("transfer", say("symbolic.cases_transfer"), _transfer(analogy, most)),
            Section("verify", say("symbolic.cases_verify"), _verify(analogy, most)),
        ]
    return Working(say("symbolic.analogy_title"), [*_verdict(analogy, most), *steps])


def _verdict(analogy: Analogy, most: int | None) -> list[Block]:
    if not analogy.pairs:
        return [Sentence(say("symbolic.analogy_nothing"), "result")]
    shown = {old: new for old, new in analogy.pairs.items() if old != new or not old.is_function}
    counts = Counter(inference.status for inference in analogy.inferences)
    tally = say(
        "symbolic.analogy_tally",
        count=len(analogy.inferences),
        verified=counts["verified"],
        refuted=counts["refuted"],
        unverified=counts["unverified"],
    )
    blocks: list[Block] = [
        Sentence(say("symbolic.analogy_result", pairs=_arrows(shown, most)), "result"),
        Sentence(tally if counts else say("symbolic.analogy_no_inferences")),
    ]
    if not analogy.is_exhaustive:
        blocks.append(Sentence(say("symbolic.analogy_not_exhaustive"), "notice"))
    if not analogy.score:
        blocks.append(Sentence(say("symbolic.analogy_only_attributes"), "notice"))
    if (rival := analogy.alignment.found.rival) is not None:
        other = {old: new for old, new in rival.items() if analogy.pairs.get(old) != new} or rival
        blocks.append(Sentence(say("symbolic.analogy_rival", pairs=_arrows(other, most)), "notice"))
    return blocks


def _recall(analogy: Analogy, most: int | None) -> list[Block]:
    header = [
        say("symbolic.analogy_source"),
        say("symbolic.analogy_statements"),
        say("symbolic.analogy_shared"),
        say("symbolic.analogy_bound"),
    ]
    rows: list[list[Value]] = [
        [c.name, len(c.source.statements), c.shared, c.bound] for c in analogy.candidates
    ]
    count = len(analogy.chosen.target.statements)
    text = say("symbolic.analogy_recalling", count=count)
    return [Sentence(text), *_table("sources", header, rows, most)]


def _select(analogy: Analogy, most: int | None) -> list[Block]:
    if len(analogy.candidates) == 1:
        return [Sentence(say("symbolic.analogy_one_source"))]
    others = [each for each in analogy.candidates if each is not analogy.chosen]
    rows: list[list[Value]] = [
        [each.name, each.alignment.score, each.alignment.surface]
        for each in (analogy.chosen, *others)
        if each.alignment
    ]
    header = [
        say("symbolic.analogy_source"),
        say("symbolic.analogy_score"),
        say("symbolic.analogy_surface"),
    ]
    text = say("symbolic.analogy_selecting", name=analogy.source)
    blocks = [Sentence(text), *_table("scores", header, rows, most, marked=[0])]
    if any(row[1:] == rows[0][1:] for row in rows[1:]):
        blocks.append(Sentence(say("symbolic.analogy_sources_tie"), "notice"))
    return blocks


def _map(analogy: Analogy, most: int | None) -> list[Block]:
    source, alignment = analogy.chosen.source, analogy.alignment
    matches = sorted(alignment.found.matches, key=lambda match: -source.points(match.source))
    points = [source.points(match.source) for match in matches]
    rows: list[list[Value]] = [
        [a.text, b.text, value] for (a, b, _), value in zip(matches, points, strict=True)
    ]
    sides = say("symbolic.analogy_source"), say("symbolic.analogy_target")
    total = m.added(points) if len(points) > 1 else None
    return [
        Sentence(say("symbolic.analogy_mapping", tried=alignment.tried, kept=len(matches))),
        draw_pairs(analogy),
        Sentence(say("symbolic.analogy_points_rule")),
        *_table("matches", [*sides, say("symbolic.analogy_points")], rows, most),
        Formula("score", say("symbolic.analogy_score"), None, total, analogy.score),
    ]


def _transfer(analogy: Analogy, most: int | None) -> list[Block]:
    moved, is_systematic = analogy.transfer, analogy.transfer.is_systematic
    rule = say("symbolic.analogy_by_system") if is_systematic else say("symbolic.analogy_by_object")
    blocks: list[Block] = [Sentence(rule), *draw_systems(analogy)]
    header = say("symbolic.analogy_source"), say("symbolic.analogy_inference")
    blocks += _table("inferences", header, [[i.origin, i.text] for i in analogy.inferences], most)
    if moved.identified:
        pairs = _arrows(moved.identified, most)
        blocks.append(Sentence(say("symbolic.analogy_identified", pairs=pairs)))
    if moved.unknown:
        blocks.append(Sentence(say("symbolic.analogy_unknown", pairs=_arrows(moved.unknown, most))))
    if moved.left_behind:
        facts = _listed([fact.text for fact in moved.left_behind], most)
        blocks.append(Sentence(say("symbolic.analogy_left_behind", facts=facts)))
    return blocks


def _verify(analogy: Analogy, most: int | None) -> list[Block]:
    inferences = analogy.inferences
    if not inferences:
        return [Sentence(say("symbolic.analogy_no_inferences"))]
    header = [
        say("symbolic.analogy_inference"),
        say("symbolic.analogy_status"),
        say("symbolic.analogy_evidence"),
    ]
    rows: list[list[Value]] = [
        [i.text, STATUSES[i.status], _listed(i.evidence, most)] for i in inferences
    ]
    marked = [place for place, i in enumerate(inferences[:most]) if i.status == "verified"]
    table = _table("verdicts", header, rows, most, marked)
    blocks = [Sentence(say("symbolic.analogy_verifying")), *table]
    if disputed := [inference.text for inference in inferences if inference.is_disputed]:
        facts = _listed(disputed, most)
        blocks.append(Sentence(say("symbolic.analogy_disputed", facts=facts), "notice"))
    return blocks


def _table(
    id: str,
    header: Sequence[Value],
    rows: Sequence[Sequence[Value]],
    most: int | None,
    marked: Collection[int] = (),
) -> list[Block]:
    shown = rows[:most]
    blocks: list[Block] = [Table(id, header, shown, marked=marked)] if rows else []
    if len(shown) < len(rows):
        blocks.append(Sentence(say("symbolic.analogy_some", shown=len(shown), count=len(rows))))
    return blocks


def _arrows(pairs: Pairs, most: int | None) -> Value:
    ordered = sorted(pairs.items(), key=lambda pair: pair[0].is_function)
    arrows = [f"{name_of(old)} → {name_of(new)}" for old, new in ordered]
    return listing(arrows, limit=most and MOST_LISTED)


def _listed(texts: Sequence[str], most: int | None) -> Value:
    return listing(texts, "semicolon", limit=most and MOST_LISTED)
