"""The report on a knowledge base: what it holds, and how its accuracy has moved."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import polars as pl

from chalklearn.language import Value, percent, quantity, say
from chalklearn.workflow.knowledge.explain.changes import left_out
from chalklearn.workflow.knowledge.explain.listings import KINDS, by_kind
from chalklearn.workflow.knowledge.pieces import Piece, PieceKind
from chalklearn.workflow.knowledge.store import State
from chalklearn.working import Axis, Block, Line, Plot, Section, Sentence, Table, Working
from chalklearn.working.plots import evenly

MOST_SHOWN = 30  # pieces of each kind
PARTS = 5
LEAST_WINDOW = 10
SOURCES = {
    "remembered": say("workflow.kb_source_remembered"),
    "told": say("workflow.kb_source_told"),
    "derived": say("workflow.kb_source_derived"),
    "induced": say("workflow.kb_source_induced"),
    "analogy": say("workflow.kb_source_analogy"),
    "unknown": say("workflow.kb_source_unknown"),
}


def report(
    state: State, counts: Mapping[PieceKind, int], pieces: list[Piece], history: pl.DataFrame
) -> Working:
    rows: list[list[Value]] = [[KINDS[kind], count] for kind, count in counts.items()]
    held = Table("kb-counts", [say("workflow.kb_knowledge"), say("workflow.kb_pieces")], rows)
    blocks = [Sentence(say("workflow.kb_about", target=state.target)), held, *left_out(state)]
    curve = Section("kb-progress", say("workflow.kb_progress"), _progress(history, state))
    return Working(say("workflow.kb_report_title"), [*blocks, curve, *by_kind(pieces, counts)])


def practised(history: pl.DataFrame, state: State) -> Working:
    return Working(say("workflow.kb_practise_title"), _progress(history, state))


def _progress(history: pl.DataFrame, state: State) -> list[Block]:
    if not (count := len(history)):
        return [Sentence(say("workflow.kb_no_feedback"))]
    right = int(history["was_right"].sum())
    total = say("workflow.kb_score", count=count, right=right, share=percent(right / count))
    blocks: list[Block] = [Sentence(total, "result")]
    if state.is_quantity:
        blocks.append(Sentence(say("workflow.kb_leeway_then", leeway=quantity(state.leeway))))
    if count >= 2 * PARTS:
        ends = [count * j // PARTS for j in range(PARTS + 1)]
        parts: list[tuple[Value, pl.DataFrame]] = [
            (f"{start + 1}–{end}", history[start:end]) for start, end in pairwise(ends)
        ]
        blocks += [_curve(history), _scores("kb-parts", say("workflow.kb_rows_fed"), parts, state)]
    sources = [(words, history.filter(source=source)) for source, words in SOURCES.items()]
    return [*blocks, _scores("kb-sources", say("workflow.kb_answered_by"), sources, state)]


def _scores(
    id: str, title: Value, parts: Sequence[tuple[Value, pl.DataFrame]], state: State
) -> Table:
    header = [title, say("workflow.kb_rows"), say("workflow.kb_right"), say("workflow.kb_accuracy")]
    header += [say("workflow.kb_mean_error")] * state.is_quantity
    rows = []
    for name, part in parts:
        if len(part):
            right, errors = int(part["was_right"].sum()), part["error"].drop_nulls()
            error = quantity(errors.to_numpy().mean()) if len(errors) else None
            rows.append([name, len(part), right, percent(right / len(part)), error][: len(header)])
    return Table(id, header, rows)


def _curve(history: pl.DataFrame) -> Plot:
    count, hits = len(history), 100 * history["was_right"].cast(pl.Float64)
    window = max(LEAST_WINDOW, count // 10)
    places = sorted({*evenly(count), count - 1})
    x = [place + 1 for place in places]
    recent = hits.rolling_mean(window, min_samples=1).gather(places).to_list()
    overall = (hits.cum_sum().gather(places) / pl.Series(x)).to_list()
    lines = [
        Line(x, recent, 0, say("workflow.kb_recent", count=window)),
        Line(x, overall, 1, say("workflow.kb_so_far"), dashed=True),
    ]
    axes = Axis(say("workflow.kb_rows_fed")), Axis(say("workflow.kb_accuracy_axis"))
    return Plot("kb-accuracy", say("workflow.kb_curve"), *axes, lines)
