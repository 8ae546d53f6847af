"""A tour, and how the network came to it."""

import numpy as np

from chalklearn.language import Value, listing, quantity, say, score
from chalklearn.neural.optimising import annealing
from chalklearn.neural.optimising.attempts import Best
from chalklearn.neural.optimising.cities import Cities
from chalklearn.neural.optimising.explain import tour_pictures
from chalklearn.working import Block, Formula, Section, Sentence, Table, Working
from chalklearn.working.maths import (
    Expr,
    added,
    call,
    frac,
    group,
    joined,
    op,
    row,
    sigma,
    signed,
    sub,
    sup,
    var,
)

MOST_IN_TABLE = 15  # cities, in a table with a column for each
STAGES_SHOWN = 7
MOST_RUNS = 32

X, Y, POSITION = var("x"), var("y"), var("i")
V, U = (sub(var(letter), row(X, POSITION)) for letter in "Vu")
TERMS = [sub(var("E"), number) for number in (1, 2, 3, 4)]


def summary(cities: Cities, best: Best) -> Working:
    return Working(say("neural.tour_title"), _answer(cities, best))


def working(cities: Cities, best: Best) -> Working:
    steps = [
        Section("energy", say("neural.tour_energy"), _energy(cities, best)),
        Section("descent", say("neural.tour_descent"), _descent(cities, best)),
        Section("checks", say("neural.tour_checks"), _checks(cities, best)),
    ]
    answer = Section("answer", say("neural.program_answer"), _answer(cities, best))
    return Working(
        say("neural.tour_title"), [answer, Section("steps", say("neural.program_steps"), steps)]
    )


def _answer(cities: Cities, best: Best) -> list[Block]:
    route = " → ".join(cities.names[i] for i in [*best.order, best.order[0]])
    valid = sum(length is not None for length in best.lengths)
    if cities.form == "table":
        source = say("neural.tour_from_table")
    else:
        key = "neural.tour_from_globe" if cities.form == "globe" else "neural.tour_from_plane"
        source = say(key, columns=listing(cities.axes))
    return [
        Sentence(say("neural.tour_found", route=route, length=quantity(best.legs.sum())), "result"),
        Sentence(source),
        *tour_pictures.route(cities, best.order),
        Sentence(say("neural.tour_not_proved", runs=len(best.lengths), valid=valid), "notice"),
    ]


def _energy(cities: Cities, best: Best) -> list[Block]:
    n, weights = len(cities.names), best.trace.weights
    both = row(X, op(","), POSITION)

    def once(outer: Expr, inner: Expr) -> Expr:
        return row(frac(var("A"), 2), sigma(outer, sup(group(sigma(inner, V), op("−"), 1), 2)))

    following = sub(var("V"), row(Y, op(","), POSITION, op("+"), 1))
    terms = [
        row(once(X, POSITION), op("+"), once(POSITION, X)),
        sigma(joined(",", [X, Y, POSITION]), sub(var("d"), row(X, Y)), V, following),
        row(frac(var("C"), 2), sigma(both, V, group(1, op("−"), V))),
        row(op("−"), var("B"), sigma(both, V)),
    ]
    reasons = [
        say("neural.tour_term_once", penalty=quantity(weights.penalty)),
        say("neural.tour_term_length"),
        say("neural.tour_term_self"),
        say("neural.tour_term_bias", bias=quantity(annealing.BIAS)),
    ]
    blocks: list[Block] = [Sentence(say("neural.tour_neurons", count=n, neurons=n * n))]
    for number, (name, term, reason) in enumerate(zip(TERMS, terms, reasons, strict=True), 1):
        blocks += [Sentence(reason), Formula(f"term-{number}", name, term, None, None)]
    slope = frac(row(op("∂"), var("E")), row(op("∂"), V))
    sigmoid = frac(1, row(1, op("+"), call("exp", row(op("−"), var("g"), U))))
    motion = frac(row(var("d"), U), row(var("d"), var("t")))
    blocks += [
        Sentence(say("neural.tour_motion")),
        Formula("motion", motion, row(op("−"), U, op("−"), slope), None, None),
        Formula("output", V, sigmoid, None, None),
        Sentence(say("neural.tour_lengths")),
    ]
    if n <= MOST_IN_TABLE:
        tables = [
            _square(
                "distances",
                cities,
                [list(map(quantity, it)) for it in cities.distances],
                say("neural.tour_distances"),
            ),
            _square(
                "lengths",
                cities,
                [[score(round(d, 9)) for d in it] for it in weights.lengths],
                say("neural.tour_scaled"),
            ),
        ]
        blocks.append(Section("weights", say("neural.tour_weights"), tables, folded=True))
    return blocks


def _square(id: str, cities: Cities, cells: list[list[Value]], caption: Value) -> Table:
    rows = [[name, *line] for name, line in zip(cities.names, cells, strict=True)]
    return Table(id, [say("neural.tour_city"), *cities.names], rows, caption)


def _descent(cities: Cities, best: Best) -> list[Block]:
    trace, rows = best.trace, []
    for stage in np.linspace(0, annealing.STAGES, STAGES_SHOWN).astype(int).tolist():
        settings = trace.gains[stage], trace.self_connections[stage]
        numbers = [*settings, *trace.terms[stage], trace.terms[stage].sum()]
        on = int((trace.outputs[stage] > 0.5).sum())
        rows.append([stage, *(score(round(each, 3)) for each in numbers), on])
    header: list[Value] = [say("neural.program_stage"), "g", "C", "E₁", "E₂", "E₃", "E₄", "E"]
    first = [signed(score(round(term, 9))) for term in trace.terms[0]]
    schedule = say(
        "neural.tour_schedule",
        run=best.chosen + 1,
        count=len(cities.names),
        stages=annealing.STAGES,
        steps=annealing.STEPS,
    )
    return [
        Sentence(schedule),
        Formula("start-energy", var("E"), added(TERMS), added(first), score(trace.terms[0].sum())),
        Table("stages", [*header, say("neural.tour_on")], rows),
        tour_pictures.energy(trace),
        *tour_pictures.sharpening(cities, trace),
    ]


def _checks(cities: Cities, best: Best) -> list[Block]:
    outputs, n = best.trace.outputs[-1], len(cities.names)
    is_on = (outputs > 0.5).astype(int)
    lowest, highest = outputs[is_on == 1].min(), outputs[is_on == 0].max()
    rounding = say(
        "neural.tour_rounding",
        on=score(round(float(lowest), 3)),
        off=score(round(float(highest), 3)),
    )
    blocks: list[Block] = [Sentence(rounding)]
    if n <= MOST_IN_TABLE:
        total = say("neural.program_sum")
        rows: list[list[Value]] = [
            [name, *line, sum(line)]
            for name, line in zip(cities.names, is_on.tolist(), strict=True)
        ]
        rows.append([total, *is_on.sum(axis=0).tolist(), None])
        blocks.append(
            Table("permutation", [say("neural.tour_city"), *range(1, n + 1), total], rows)
        )
    ends = zip(best.order, np.roll(best.order, -1), best.legs, strict=True)
    legs: list[list[Value]] = [
        [cities.names[a], cities.names[b], quantity(leg)] for a, b, leg in ends
    ]
    header = [say("neural.tour_from"), say("neural.tour_to"), say("neural.tour_distance")]
    total_length = added([quantity(leg) for leg in best.legs])
    return [
        *blocks,
        Sentence(say("neural.tour_valid")),
        Table("legs", header, legs),
        Formula("length", var("L"), None, total_length, quantity(best.legs.sum())),
        *_runs(best),
    ]


def _runs(best: Best) -> list[Block]:
    """Runs that ended alike share a row."""
    counts: dict[float | None, int] = {}
    for length in sorted(best.lengths, key=lambda each: np.inf if each is None else each):
        key = length and float(f"{length:.10g}")
        counts[key] = counts.get(key, 0) + 1
    known = [length for length in counts if length is not None]
    rows: list[list[Value]] = [
        [say("neural.tour_invalid") if length is None else quantity(length, known), count]
        for length, count in list(counts.items())[:MOST_RUNS]
    ]
    header = [say("neural.tour_length"), say("neural.tour_run_count")]
    return [Table("runs", header, rows, say("neural.tour_runs"), [0])] * (len(best.lengths) > 1)
