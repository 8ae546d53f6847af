"""Comparing the learners on the desk's table."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from markupsafe import Markup

from chalklearn.language import ChalkError, Value, say
from chalklearn.web.analysis import (
    SEED,
    STEPS,
    blaming,
    closing,
    columns_field,
    columns_of,
    example_offer,
    narrowed,
)
from chalklearn.web.forms import Field, plain, tool
from chalklearn.web.page import Page
from chalklearn.web.programs import call, program
from chalklearn.web.results import Link, Result
from chalklearn.web.tables import table_downloads
from chalklearn.web.visits import Visit
from chalklearn.web.writing import written
from chalklearn.workflow import typed
from chalklearn.workflow.comparing.commands import settings
from chalklearn.workflow.comparing.comparison import Comparison, compare
from chalklearn.workflow.comparing.metrics import METRICS
from chalklearn.workflow.comparing.planning import BUDGET, FOLDS, SAMPLE
from chalklearn.workflow.labels import model_name
from chalklearn.workflow.registry import LEARNERS
from chalklearn.workflow.screening import is_identifier

EXAMPLE = "iris"
MOST_SHARED_SECONDS = 120  # for which one browser of a class may keep the machine busy
TASKS: dict[str, Value] = {
    "": say("web.cmp_by_target"),
    "classify": say("web.cmp_classify"),
    "regress": say("web.cmp_regress"),
}


def show(visit: Visit) -> Markup:
    names = visit.table.loaded.frame.columns
    metrics = {"": say("web.cmp_usual_metric"), **{each.name: each.words for each in METRICS}}
    models = {model: model_name(model) for model in LEARNERS}
    fields = [
        Field("target", say("web.cmp_target"), "select", names[-1], plain(names)),
        Field("models", say("web.cmp_models"), "checks", (), models, say("web.cmp_all")),
        Field("metric", say("web.cmp_metric"), "select", "", metrics),
        Field("budget", say("web.cmp_budget"), empty=BUDGET),
        STEPS,
        replace(columns_field(names, _identifiers(visit, names)), extra=True),
        Field("task", say("web.cmp_task"), "select", "", TASKS, extra=True),
        Field("folds", say("web.cmp_folds"), "number", empty=FOLDS, extra=True),
        Field("sample", say("web.cmp_sample"), "number", empty=SAMPLE, extra=True),
        Field("set", say("web.cmp_set"), "area", hint=say("web.cmp_set_hint"), extra=True, rows=2),
        SEED,
    ]
    return tool(visit, fields, say("web.cmp_run")) + example_offer(visit, EXAMPLE)


def run(visit: Visit) -> Result:
    table, names = visit.table, visit.table.loaded.frame.columns
    target, options = visit.choice("target", names), _options(visit)
    ticked = {*columns_of(visit, names), target}
    chosen = [name for name in names if name in ticked]
    if kept := _identifiers(visit, [name for name in chosen if name != target]):
        options["keep"] = kept
    with blaming(
        visit,
        budget=["workflow.compare_bad_budget"],
        folds=["workflow.compare_bad_folds"],
        sample=["workflow.compare_bad_sample"],
        metric=["workflow.compare_other_task"],
        set=("workflow.compare_no_parameter", "workflow.compare_needs"),
        models=("workflow.cannot_classify", "workflow.cannot_regress"),
    ):
        found = compare(table.for_target(target)[chosen], target, **options)
    name = f"{table.stem}_comparison"
    return Result(
        found.report(steps=visit.flag("steps"), command=False),
        name,
        [*table_downloads(found.scores, name, say("web.cmp_scores")), *table.downloads],
        _links(found, target, visit.text("task"), [n for n in names if n not in ticked]),
        program(
            table.statement,
            f"found = {call('ck.compare', narrowed(names, chosen), target, **options)}",
            *closing(visit, "found.report(steps=False)", "found.working", name),
        ),
        report=lambda: found.report(command=False),
    )


def _identifiers(visit: Visit, names: Sequence[str]) -> list[str]:
    return [name for name in names if is_identifier(visit.table.loaded.frame[name])]


def _options(visit: Visit) -> dict[str, Any]:
    """Those that were given, as `compare` takes them."""
    with visit.about("budget"):
        budget = typed.seconds(visit.text("budget") or None)
        if visit.is_shared and (budget or 0) > MOST_SHARED_SECONDS:
            raise ChalkError("web.cmp_long_budget", limit=MOST_SHARED_SECONDS)
    with visit.about("set"):
        lines = written(visit, "set", is_required=False).strip().splitlines()
        parameters = typed.parameters(filter(str.strip, lines))
    if visit.table.options.keep_case:
        parameters["keep_case"] = True
    options = {
        "models": visit.texts("models") or None,
        "metric": visit.text("metric") or None,
        "budget": budget,
        "task": visit.choice("task", TASKS) or None,
        "parameters": parameters or None,
        **{name: visit.whole(name, None) for name in ("folds", "sample", "seed")},
    }
    return {name: value for name, value in options.items() if value is not None}


def _links(found: Comparison, target: str, task: str, left_out: list[str]) -> list[Link]:
    if found.recommended is None:
        return []
    query = {"target": target, "model": found.recommended, "set": settings(found.parameters)}
    query |= {"task": task, "ignore": left_out, "shown_columns": "yes"}
    address = "/fit?" + urlencode({key: value for key, value in query.items() if value}, True)
    return [Link(say("web.cmp_fit", model=found._winner().name), address)]


PAGE = Page(
    "compare",
    say("web.cmp_title"),
    say("web.cmp_about"),
    show,
    {"run": run},
    slow=["run"],
    needs_table=True,
    example=EXAMPLE,
)
