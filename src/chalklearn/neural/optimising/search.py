"""Where the runs start, and what they amount to: an optimum, or an error that says why not."""

from collections.abc import Iterator, Mapping
from itertools import islice
from numbers import Real
from typing import NamedTuple

import numpy as np

from chalklearn.language import ChalkError, Value, listing, quantity, say, suggestion
from chalklearn.neural.optimising.checks import Optimum
from chalklearn.neural.optimising.problem import Array, Point, Problem
from chalklearn.neural.optimising.runs import Run, run_from
from chalklearn.neural.optimising.units import first_units
from chalklearn.progress import progress

RESTARTS = 8
MOST_WALLED = 4  # runs, each of which is slow
GUESSES = 400
SPREADS = (1.0, 3.0, 0.3, 10.0)  # of the random starts, in units
SAME = 1e-9  # objectives that differ by less than this share of their terms are one
CLEARLY = 1e-4
TELLING = ("endless", "faded", "walled", "unsettled", "infeasible", "optimum")  # the most first


class Search(NamedTuple):
    """Every run, and the one that gave the answer."""

    runs: list[Run]
    chosen: int
    optimum: Optimum


def search(
    problem: Problem,
    start: Mapping[str, float] | None,
    restarts: int | None,
    random: np.random.Generator,
) -> Search:
    """A convex problem has one valley, so it is started again only if a run fails."""
    first = _first_start(problem, start or {}, random)
    units = first_units(problem, first)
    count = 1 + ((0 if start else RESTARTS) if restarts is None else restarts)
    runs: list[Run] = []
    task = say("neural.program_descending")
    for point in islice(_starts(problem, first, units, random), count):
        progress(task, len(runs) / count)
        runs.append(run_from(problem, point, units, random))
        if _is_final(problem, runs):
            break
    progress(task, 1.0)
    best: Search | None = None
    for place, run in enumerate(runs):
        if run.optimum and (best is None or _is_better(run.point, best.optimum.point)):
            best = Search(runs, place, run.optimum)
    for run in sorted(runs, key=lambda run: TELLING.index(run.ending)):
        is_proved = run.ending == "endless" and problem.is_quadratic
        # A run that never settled may still have shown that the best optimum is not the answer.
        is_lower = best and not run.optimum and _is_better(run.point, best.optimum.point, CLEARLY)
        if is_proved or (is_lower and _is_feasible(problem, run)):
            raise _failure(problem, run, len(runs), best is not None)
    if best is None:
        run = min(runs, key=lambda run: TELLING.index(run.ending))
        raise _failure(problem, run, len(runs), False)
    return best


def _is_final(problem: Problem, runs: list[Run]) -> bool:
    run = runs[-1]
    if [each.ending for each in runs] == ["walled"] * MOST_WALLED:
        return True
    if run.ending == "infeasible":
        return bool(problem.convex_rows[1:].all())
    return problem.is_convex and run.ending != "unsettled"


def _is_better(point: Point, other: Point, margin: float = SAME) -> bool:
    return bool(
        point.values[0] < other.values[0] - margin * max(abs(point.values[0]), other.bulk[0])
    )


def _is_feasible(problem: Problem, run: Run) -> bool:
    return bool((problem.broken(run.point.values) <= 1e-6 * run.point.bulk[1:]).all())


def _first_start(
    problem: Problem, start: Mapping[str, float], random: np.random.Generator
) -> Point:
    """All zeros, or else the first guess at which every row has a value and a slope."""
    names, given = problem.names, np.full(len(problem.names), np.nan)
    for name, value in start.items():
        if name not in names:
            hint = suggestion(str(name), names)
            raise ChalkError("neural.program_start_name", name=str(name), hint=hint)
        if not isinstance(value, Real) or not np.isfinite(float(value)):
            raise ChalkError("neural.program_start_value", name=name, value=str(value))
        given[names.index(name)] = value
    failures = np.zeros(len(problem.rows))
    for guess in islice(_guesses(problem, random), GUESSES if np.isnan(given).any() else 1):
        point = problem.at(np.where(np.isnan(given), guess, given))
        if point.is_defined:
            return point
        failures += ~np.isfinite(point.bulk + point.curvatures.sum(axis=(1, 2)))
    raise ChalkError("neural.program_no_start", text=problem.texts[int(failures.argmax())])


def _guesses(problem: Problem, random: np.random.Generator) -> Iterator[Array]:
    """The edges of a domain are usually among the numbers typed, so the later guesses lie
    between two of those.
    """
    n = len(problem.names)
    yield from (np.full(n, each) for each in (0.0, 1.0, 0.5 / n, -1.0))
    numbers = np.concatenate([[0.0], problem.numbers, 2 * problem.numbers])
    while True:
        low, high = random.choice(numbers, (2, n))
        signs = random.choice([-1, 1], n) if random.random() < 0.4 else 1
        yield signs * (low + (high - low) * random.random(n))


def _starts(
    problem: Problem, first: Point, units: Array, random: np.random.Generator
) -> Iterator[Point]:
    """By turns around the first start, and anywhere between the bounds that are typed."""
    yield first
    low, high = _box(problem, first)
    is_boxed = np.isfinite(high - low) & (high - low < 1e6 * units)
    misses, turn = 0, 0
    while misses < GUESSES:
        x = first.x + SPREADS[turn % len(SPREADS)] * units * random.normal(size=len(units))
        x = np.where(x < low, 2 * low - x, np.where(x > high, 2 * high - x, x))
        x = np.where(is_boxed, low + (high - low) * random.random(len(x)), x)
        point, turn = problem.at(x), turn + 1
        misses += not point.is_defined
        if point.is_defined:
            yield point


def _box(problem: Problem, point: Point) -> tuple[Array, Array]:
    """The ends that linear inequalities of one variable set."""
    low, high = np.full(len(point.x), -np.inf), np.full(len(point.x), np.inf)
    is_bound = (problem.degrees == 1) & (np.count_nonzero(point.slopes, axis=1) == 1)
    for i in np.flatnonzero(is_bound[1:] & ~problem.is_equality) + 1:
        j = np.flatnonzero(point.slopes[i])[0]
        end = point.x[j] - point.values[i] / point.slopes[i, j]
        if point.slopes[i, j] > 0:
            high[j] = min(high[j], end)
        else:
            low[j] = max(low[j], end)
    return low, high


def _failure(problem: Problem, run: Run, starts: int, has_local: bool) -> ChalkError:
    place = assignments(problem, run.point.x)
    if run.ending == "infeasible":
        outputs = np.abs(run.stages[-1].last.outputs)
        firing = np.flatnonzero(outputs > 1e-6 * outputs.max())
        texts = listing([problem.texts[i + 1] for i in firing], "semicolon", limit=10)
        if problem.convex_rows[1:].all():
            return ChalkError("neural.program_infeasible", constraints=texts)
        return ChalkError("neural.program_none_feasible", constraints=texts, starts=starts)
    if run.ending == "walled":
        return ChalkError("neural.program_walled", place=place)
    if run.ending == "unsettled":
        return ChalkError("neural.program_unsettled", place=place)
    advice = say("neural.program_has_local") if has_local else say("neural.program_add_bounds")
    if run.way is None:
        return ChalkError("neural.program_faded", place=place, advice=advice)
    reach = np.abs(run.way / run.stages[0].network.units)
    moves = [
        say("neural.program_grows" if step > 0 else "neural.program_falls", name=name)
        for name, step, length in zip(problem.names, run.way, reach, strict=True)
        if length > 1e-4 * reach.max()
    ]
    shown = listing(moves, limit=8)
    if problem.is_quadratic:
        return ChalkError("neural.program_unbounded", moves=shown, advice=advice)
    return ChalkError("neural.program_runs_away", moves=shown, place=place, advice=advice)


def assignments(problem: Problem, x: Array, limit: int | None = 8) -> Value:
    pairs = zip(problem.names, x, strict=True)
    every = [say("neural.program_equals", name=name, value=quantity(it)) for name, it in pairs]
    return listing(every, limit=limit)
