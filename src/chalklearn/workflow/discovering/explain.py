"""The report of a discovery: the findings first, and then what each stage did."""

from collections import Counter
from typing import TYPE_CHECKING

from chalklearn.language import Message, Number, Value, first_of, listing, percent, say, score
from chalklearn.workflow.discovering.cleaning import Cleaned
from chalklearn.workflow.discovering.findings import Finding, Kind, Verdict
from chalklearn.workflow.discovering.ground import Ground
from chalklearn.workflow.discovering.judging import LEAST_GAIN, LEAST_STRENGTH
from chalklearn.working import Block, Section, Sentence, Table, Working

if TYPE_CHECKING:
    from chalklearn.workflow.discovering.stages import Discovery

MOST_ROWS = 40
MOST_DROPPED = 10
KINDS: dict[Kind, Message] = {
    "rule": say("workflow.kdd_kind_rule"),
    "cluster": say("workflow.kdd_kind_cluster"),
    "law": say("workflow.kdd_kind_law"),
    "model": say("workflow.kdd_kind_model"),
}
VERDICTS: dict[Verdict, Message] = {
    "chance": say("workflow.kdd_chance"),
    "weak": say("workflow.kdd_weak"),
    "known": say("workflow.kdd_known"),
    "implied": say("workflow.kdd_implied"),
    "beyond_limit": say("workflow.kdd_beyond_limit"),
    "reported": say("workflow.kdd_reported"),
}


def report(result: "Discovery") -> Working:
    sections = [_finding(finding, number) for number, finding in enumerate(result.findings, 1)]
    stages = [
        Section("select", say("workflow.kdd_select"), _select(result)),
        Section("clean", say("workflow.kdd_clean"), _clean(result.cleaning)),
    ]
    if result.ground:
        stages += [
            Section("transform", say("workflow.kdd_transform"), _transform(result.ground)),
            Section("mine", say("workflow.kdd_mine"), _mine(result, result.ground)),
            Section("evaluate", say("workflow.kdd_evaluate"), _evaluate(result)),
        ]
    how = Section("stages", say("workflow.kdd_stages"), stages)
    return Working(_title(result), [_headline(result), *sections, how])


def summary(result: "Discovery") -> Working:
    found = [
        Sentence(say("workflow.kdd_numbered", number=number, text=finding.sentence))
        for number, finding in enumerate(result.findings, 1)
    ]
    brief = [_select(result)[0], *_clean(result.cleaning)[:2]]
    if ground := result.ground:
        brief += [_transform(ground)[0], *_mine(result, ground), *_evaluate(result)[:1]]
    return Working(
        _title(result),
        [_headline(result), *found, Section("stages", say("workflow.kdd_stages"), brief)],
    )


def _title(result: "Discovery") -> Value:
    name = result.selection.name
    return say("workflow.kdd_title_of", name=name) if name else say("workflow.kdd_title")


def _headline(result: "Discovery") -> Block:
    if result.findings and result.ground:
        counts = {"count": len(result.findings), "rows": len(result.ground.held)}
        return Sentence(say("workflow.kdd_found", **counts), "result")
    is_old = any(finding.verdict == "known" for finding in result.candidates)
    return Sentence(say("workflow.kdd_nothing_new" if is_old else "workflow.kdd_nothing"), "result")


def _finding(finding: Finding, number: int) -> Block:
    title = say(
        "workflow.kdd_heading",
        number=number,
        kind=KINDS[finding.kind],
        columns=listing(
            finding.columns[-1:] if finding.kind == "model" else finding.columns, limit=5
        ),
    )
    figures = say(
        "workflow.kdd_figures",
        p=_p(finding.corrected_p),
        strength=score(finding.strength),
        coverage=percent(finding.coverage),
    )
    id = f"finding-{number}"
    return Section(
        id, title, [Sentence(finding.sentence, "result"), *finding.evidence(id), Sentence(figures)]
    )


def _p(p: float) -> Value:
    return "< 0.000001" if p < 1e-6 else say("workflow.kdd_equals", p=Number(float(f"{p:.2g}")))


def _select(result: "Discovery") -> list[Block]:
    rows, columns = result.selection.table.shape
    size = Sentence(say("workflow.kdd_selected", rows=rows, columns=columns))
    return [size, *map(Sentence, result.selection.notes)]


def _clean(cleaned: Cleaned) -> list[Block]:
    every = cleaned.changes.values()
    totals = {
        key: sum(getattr(each, key) for each in every) for key in ("respelt", "outliers", "gaps")
    }
    removed = cleaned.repeats * cleaned.are_copies
    blocks: list[Block] = [Sentence(say("workflow.kdd_cleaned", rows=removed, **totals))]
    if cleaned.repeats > removed:
        blocks.append(Sentence(say("workflow.kdd_repeats_kept", count=cleaned.repeats)))
    rows: list[list[Value]] = []
    for name, each in cleaned.changes.items():
        if each.respelt or each.outliers or each.gaps:
            pairs = [f"“{word}” → “{usual}”" for word, usual in each.spellings.items()]
            details: list[Value] = [listing(pairs, limit=3)] * bool(pairs)
            if each.outliers:
                low, high = (Number(float(f"{fence:.3g}")) for fence in each.fences)
                details.append(say("workflow.kdd_outside", low=low, high=high))
            fill = str(each.fill).lower() if isinstance(each.fill, bool) else each.fill
            rows.append(
                [name, each.respelt, each.outliers, each.gaps, fill, listing(details, "semicolon")]
            )
    if not rows:
        return blocks
    header = [say("workflow.kdd_column"), say("workflow.kdd_respelt"), say("workflow.kdd_outliers")]
    header += [say("workflow.kdd_gaps"), say("workflow.kdd_fill"), say("workflow.kdd_details")]
    table = Table("clean-changes", header, rows[:MOST_ROWS], first_of(MOST_ROWS, len(rows)))
    return [*blocks, table, Sentence(say("workflow.kdd_use_of_fills"))]


def _transform(ground: Ground) -> list[Block]:
    counts = {"used": len(ground.names), "mined": len(ground.mined), "held": len(ground.held)}
    opening: list[Value] = [say("workflow.kdd_transformed", **counts)]
    if ground.left_out:
        reasons = [
            say("workflow.kdd_because", name=n, reason=r) for n, r in ground.left_out.items()
        ]
        opening.append(say("workflow.kdd_left_out", columns=listing(reasons, limit=12)))
    rows: list[list[Value]] = []
    for j, column in enumerate(ground.schema.columns[:MOST_ROWS]):
        bins: Value = listing(list(column.categories), limit=6)
        if not column.categories:
            bins = say(
                "workflow.kdd_cut_at", cuts=listing([column.decode(cut) for cut in ground.cuts(j)])
            )
        scale: Message | None = None
        if j in ground.measures and j != ground.target:
            scale = say(
                "workflow.kdd_log_scale" if j in ground.logged else "workflow.kdd_standard_scale"
            )
        rows.append([column.name, bins, scale])
    header = [
        say("workflow.kdd_column"),
        say("workflow.kdd_for_rules"),
        say("workflow.kdd_for_clusters"),
    ]
    table = Table("transform-columns", header, rows, first_of(MOST_ROWS, len(ground.names)))
    return [Sentence(listing(opening, "space")), table]


def _mine(result: "Discovery", ground: Ground) -> list[Block]:
    counts = Counter(finding.kind for finding in result.candidates)
    found = {"rules": counts["rule"], "clusters": counts["cluster"], "laws": counts["law"]}
    parts: list[Value] = [say("workflow.kdd_mined", tried=result.tried, **found)]
    if ground.target is not None:
        key = "workflow.kdd_tree_grown" if counts["model"] else "workflow.kdd_no_tree"
        parts.append(say(key, target=ground.names[ground.target]))
    return [Sentence(listing(parts, "space"))]


def _evaluate(result: "Discovery") -> list[Block]:
    counts = Counter((finding.kind, finding.verdict) for finding in result.candidates)
    kinds = [kind for kind in KINDS if any(f.kind == kind for f in result.candidates)]
    if not kinds:
        return [Sentence(say("workflow.kdd_none_to_test"))]
    rows: list[list[Value]] = [
        [words, *(counts[kind, verdict] for kind in kinds)] for verdict, words in VERDICTS.items()
    ]
    header = [say("workflow.kdd_verdict"), *(KINDS[kind] for kind in kinds)]
    blocks: list[Block] = [
        Table("evaluate-verdicts", header, rows, marked=[len(rows) - 1]),
        Sentence(say("workflow.kdd_valid", alpha=result.alpha)),
        Sentence(say("workflow.kdd_novel")),
        Sentence(say("workflow.kdd_useful", least=LEAST_STRENGTH, gain=percent(LEAST_GAIN))),
    ]
    dropped = sorted((f for f in result.candidates if f.reason), key=lambda f: -f.strength)
    if dropped:
        body = [[finding.sentence, finding.reason] for finding in dropped[:MOST_DROPPED]]
        titles = [say("workflow.kdd_not_new"), say("workflow.kdd_why")]
        blocks.append(Table("evaluate-dropped", titles, body, first_of(MOST_DROPPED, len(dropped))))
    return blocks
