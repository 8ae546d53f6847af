"""Taking in cases: a table that is observed, and a row that comes back with its right answer."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from chalklearn.language import ChalkError, listing, say, suggestion
from chalklearn.progress import notice
from chalklearn.symbolic.instruction.cells import Cell
from chalklearn.symbolic.instruction.examples import agrees
from chalklearn.symbolic.instruction.rules import Row
from chalklearn.table.names import match_column
from chalklearn.workflow.knowledge import intake, kinds, pieces
from chalklearn.workflow.knowledge.answering import Analogies, Answer, answer_row
from chalklearn.workflow.knowledge.cases import Case, Cases, add_cases, count_repeats
from chalklearn.workflow.knowledge.intake import Columns, Given
from chalklearn.workflow.knowledge.pieces import Piece
from chalklearn.workflow.knowledge.store import Store
from chalklearn.workflow.screening import Task


class Judged(NamedTuple):
    """The new case, the answer that was given before it, and the rule that gave that answer."""

    number: int
    truth: Cell
    before: Answer
    is_right: bool
    rule: Piece | None


def read_question(store: Store, cases: Cases, given: Given, taught: list[Piece]) -> Row:
    """A column that no case has and no rule tests is left out."""
    state, tested = store.state, pieces.tested_columns(taught)
    given = intake.renamed(given, store, tested)
    given.columns.pop(state.target, None)
    if strange := [name for name in given.columns if name not in (*state.columns, *tested)]:
        if state.cases:
            notice(say("workflow.kb_strange_columns", names=listing(strange, limit=10)))
        given = Given({n: c for n, c in given.columns.items() if n not in strange}, given.declared)
    row = row_at(intake.read(given, store, cases), 0)
    intake.point_out_slips(row, store)
    return row


def read_cases(store: Store, cases: Cases, given: Given) -> tuple[Columns, list[int]]:
    """The cells of a table, and the rows that have an answer and some other cell."""
    target = store.state.target
    given = intake.renamed(given, store, pieces.tested_columns(pieces.taught(store)))
    if target not in given.columns:
        hint = suggestion(target, list(given.columns))
        raise ChalkError("table.no_column", name=target, hint=hint)
    columns = intake.read(given, store, cases)
    answers = columns[target]
    if store.state.task == "regress" and any(type(a) not in (float, type(None)) for a in answers):
        raise ChalkError("table.target_not_numbers", name=target)
    rows = [
        j
        for j, cells in enumerate(zip(*columns.values(), strict=True))
        if answers[j] is not None and cells.count(None) < len(cells) - 1
    ]
    if not rows:
        raise ChalkError("workflow.kb_no_case", target=target)
    if len(rows) < given.size:
        notice(say("workflow.kb_skipped", count=given.size - len(rows), target=target))
    store.state.answer_type = store.state.answer_type or _type_of(given.columns[target][rows[0]])
    return columns, rows


def _type_of(answer: Any) -> Any:
    if isinstance(answer, bool | np.bool_):
        return "truth"
    return "text" if isinstance(answer, str) else "number"


def row_at(columns: Columns, index: int) -> dict[str, Cell]:
    return {name: cell for name, cells in columns.items() if (cell := cells[index]) is not None}


def _case(columns: Columns, index: int, target: str, place: int | None) -> Case:
    row = row_at(columns, index)
    return Case(place, row, row.pop(target))


def observe(store: Store, cases: Cases, given: Given, source: str | None) -> range:
    state = store.state
    columns, rows = read_cases(store, cases, given)
    intake.register({name: [cells[j] for j in rows] for name, cells in columns.items()}, store)
    state.has_seen_table |= len(rows) > 1
    origin, had = store.new_origin("observe", source), state.cases
    numbers = add_cases(store, origin, (_case(columns, j, state.target, j + 1) for j in rows))
    if had and (repeats := count_repeats(store, numbers)):
        notice(say("workflow.kb_repeats", count=repeats))
    return numbers


def judge(
    store: Store,
    cases: Cases,
    analogies: Analogies,
    given: Given,
    source: str | None,
    place: int | None,
) -> Judged:
    """Answers the row as things stand, marks that answer, and only then remembers the row."""
    state = store.state
    columns, _ = read_cases(store, cases, given)
    case, taught = _case(columns, 0, state.target, place), pieces.taught(store)
    if place is None:  # it was typed, not taken from a table
        intake.point_out_slips(row_at(columns, 0), store)
    usable = {*state.columns, *pieces.tested_columns(taught)}
    row = {name: cell for name, cell in case.row.items() if name in usable}
    before = answer_row(store, row, taught, analogies)
    is_right = before.cell is not None and agrees(before.cell, case.answer, state.leeway)
    error = None
    if isinstance(before.cell, float) and isinstance(case.answer, float):
        error = abs(before.cell - case.answer)
    intake.register(columns, store)
    (number,) = add_cases(store, store.new_origin("feedback", source), [case])
    trial = number, before.source, before.number, is_right, error
    store.all("INSERT INTO trials VALUES (?, ?, ?, ?, ?)", *trial)
    rule = None
    if before.source in ("told", "derived", "induced") and before.number:
        pieces.count_feedback(store, before.number, is_right)
        (rule,) = pieces.numbered(store, [before.number])
        if rule.status == "set_aside" and rule.kind != "induced":
            counts = {"hits": rule.hits, "misses": rule.misses}
            notice(say("workflow.kb_now_set_aside", number=rule.number, **counts))
    return Judged(number, case.answer, before, is_right, rule)


def history(store: Store) -> pl.DataFrame:
    rows = store.all("SELECT number, source, used, is_right, error FROM trials ORDER BY number")
    names = {"number": int, "source": str, "used": int, "was_right": int, "error": float}
    return pl.DataFrame(rows, names, orient="row").cast({"was_right": pl.Boolean})


def declare(store: Store, task: Task | None, categorical: Sequence[str]) -> None:
    state = store.state
    state.task = task or state.task
    state.categorical = list(dict.fromkeys([*state.categorical, *categorical]))
    for name in list(state.columns):
        if match_column(name, state.categorical):
            kinds.set_kind(name, "categorical", store)
    if state.task == "regress" and state.columns.get(state.target, "numeric") != "numeric":
        raise ChalkError("table.target_not_numbers", name=state.target)
