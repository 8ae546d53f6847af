"""Optimising with a Hopfield network: a program that is typed, or a round trip."""

from collections.abc import Sequence
from typing import Any

import polars as pl
from markupsafe import Markup

from chalklearn import datasets
from chalklearn.language import ChalkError, Value, say, to_words
from chalklearn.neural.optimising.programs import Solution, hopfield_solve
from chalklearn.neural.optimising.tours import Tour, hopfield_tour
from chalklearn.web.analysis import SEED, SMALL_TEXT, STEPS, blaming, closing, narrowed, not_ignored
from chalklearn.web.forms import Field, tool
from chalklearn.web.page import Goto, Page
from chalklearn.web.programs import Name, call, lines, program
from chalklearn.web.rendering import render
from chalklearn.web.results import Download, Result
from chalklearn.web.tables import table_downloads
from chalklearn.web.visits import Visit
from chalklearn.web.writing import written
from chalklearn.workflow.typed import starting_values

CITIES = "ten_cities"
EXAMPLES = {  # the name on its button, and its text
    "linear": (say("web.opt_linear"), say("web.opt_linear_text")),
    "quadratic": (say("web.opt_quadratic"), say("web.opt_quadratic_text")),
    "nonlinear": (say("web.opt_nonlinear"), say("web.opt_nonlinear_text")),
    "cities": (say("web.opt_tour"), None),
}
BAD_STARTS = ("neural.program_start_name", "neural.program_start_value")
KINDS: dict[str, Value] = {
    "": say("web.as_found"),
    "coordinates": say("web.opt_coordinates"),
    "distances": say("web.opt_distances"),
}


def show(visit: Visit) -> Markup:
    first, syntax = to_words(EXAMPLES["linear"][1], visit.lang), say("web.opt_problem_hint")
    fields = [
        Field("aim", say("web.opt_aim"), "select", "program", _aims(visit)),
        Field("problem", say("web.opt_problem"), "area", first, hint=syntax, rows=7),
        Field("kind", say("web.opt_kind"), "select", "", KINDS, say("web.opt_kind_hint")),
        Field("ignore", say("web.read_ignore"), empty=say("web.with_commas")),
        STEPS,
        Field("start", say("web.opt_start"), hint="x=1, y=2", extra=True),
        Field("restarts", say("web.opt_restarts"), "number", hint=say("web.opt_runs"), extra=True),
        SEED,
    ]
    examples = render(visit, "optimise_examples.html", examples=EXAMPLES)
    return examples + tool(visit, fields, say("web.opt_run"))


def example(visit: Visit) -> Goto:
    """Fills in the form, and has it sent."""
    text = EXAMPLES[visit.choice("name", EXAMPLES)][1]
    form = {"aim": ["cities"]}
    if text:
        form = {"aim": ["program"], "problem": [to_words(text, visit.lang)]}
    visit.desk.forms["optimise/run"] = form | {"steps": ["on"]}
    visit.desk.results.pop("optimise", None)
    visit.desk.trying = "optimise"
    return Goto("/optimise")


def run(visit: Visit) -> Result:
    aim = visit.choice("aim", _aims(visit))
    given = {"restarts": visit.whole("restarts", None), "random_state": visit.whole("seed", None)}
    options = {name: value for name, value in given.items() if value is not None}
    with blaming(visit, seed=["random_state"]):
        return _solve(visit, options) if aim == "program" else _tour(visit, aim, options)


def _aims(visit: Visit) -> dict[str, Value]:
    aims: dict[str, Value] = {"program": say("web.opt_program"), "cities": say("web.opt_cities")}
    table = visit.desk.table
    return aims | ({"table": say("web.opt_table", name=table.name)} if table else {})


def _solve(visit: Visit, options: dict[str, Any]) -> Result:
    problem = written(visit, "problem").strip()
    with visit.about("start"):
        start = starting_values([visit.text("start")] * visit.flag("start"))
    try:
        found = hopfield_solve(problem, start=start, **options)
    except ChalkError as error:
        if error.message.values.get("name") not in ("restarts", "random_state"):
            visit.cause = "start" if error.message.key in BAD_STARTS else "problem"
        raise
    values = pl.DataFrame({"variable": list(found.values), "value": list(found.values.values())})
    solving = call("ck.hopfield_solve", Name("problem"), start=start, **options)
    statements = [f"problem = {lines(problem)}", f"found = {solving}"]
    downloads = table_downloads(values, "optimum", say("web.opt_values"))
    return _result(visit, found, "optimum", statements, downloads)


def _tour(visit: Visit, aim: str, options: dict[str, Any]) -> Result:
    rows = Name("table")
    if aim == "table":
        table, names = visit.table, visit.table.loaded.frame.columns
        chosen = not_ignored(visit, names)
        frame, rows = table.loaded.frame[chosen], narrowed(names, chosen)
        stem, opening, files = table.stem, table.statement, table.downloads
        options = {"kind": visit.choice("kind", KINDS) or None, **options}
    else:
        frame, stem, files = datasets.load(CITIES, visit.lang), CITIES, []
        opening = f"table = {call('ck.datasets.load', CITIES, lang=visit.lang)}"
    found, name = hopfield_tour(frame, **options), f"{stem}_tour"
    stops = pl.DataFrame({"stop": range(1, len(found.cities) + 1), "city": found.cities})
    statements = [opening, f"found = {call('ck.hopfield_tour', rows, **options)}"]
    downloads = [*table_downloads(stops, name, say("web.opt_stops")), *files]
    return _result(visit, found, name, statements, downloads)


def _result(
    visit: Visit,
    found: Solution | Tour,
    name: str,
    statements: Sequence[str],
    downloads: Sequence[Download],
) -> Result:
    return Result(
        found.working if visit.flag("steps") else found.describe(),
        name,
        downloads,
        program=program(*statements, *closing(visit, "found.describe()", "found.working", name)),
        report=lambda: found.working,
    )


def _is_small(visit: Visit) -> bool:
    is_short = len(visit.text("problem")) <= SMALL_TEXT
    return is_short and visit.text("aim") != "table" and not visit.flag("restarts")


PAGE = Page(
    "optimise",
    say("web.opt_title"),
    say("web.opt_about"),
    show,
    {"run": run, "example": example},
    slow=["run"],
    is_small=_is_small,
    assets=["analysis.css"],
)
