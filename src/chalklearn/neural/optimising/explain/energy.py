"""How a program becomes an energy function."""

from chalklearn.formulas.display import shown
from chalklearn.formulas.tree import Node
from chalklearn.language import Value, quantity, say
from chalklearn.neural.optimising.network import Network
from chalklearn.neural.optimising.problem import Problem
from chalklearn.working import Block, Formula, Section, Sentence, Table
from chalklearn.working.maths import (
    Expr,
    added,
    call,
    frac,
    group,
    op,
    row,
    sigma,
    sub,
    sup,
    var,
)

MOST_ROWS = 16
MOST_NODES = 100  # of a formula that is written out

E, F, K, INDEX = var("E"), var("f"), var("K"), var("i")
G, OUTPUT, BIAS = (sub(var(letter), INDEX) for letter in "gμλ")


def energy_section(problem: Problem, network: Network) -> Section:
    is_maximum, count = problem.statement.is_maximum, len(problem.rows) - 1
    opening = say("neural.program_negated" if is_maximum else "neural.program_standard")
    blocks: list[Block] = [Sentence(opening), *_rows(problem, range(1))]
    if count:
        blocks += [Sentence(say("neural.program_moved")), *_rows(problem, range(1, count + 1))]
    blocks += _units(problem, network)
    slope = frac(row(op("∂"), E), row(op("∂"), sub(var("x"), var("j"))))
    motion = frac(row(var("d"), sub(var("x"), var("j"))), row(var("d"), var("t")))
    if not count:
        blocks.append(Sentence(say("neural.program_energy_is_objective")))
        blocks.append(Formula("motion", motion, row(op("−"), slope), None, None))
        return Section("energy", say("neural.program_energy"), blocks)
    by_x = [frac(row(op("∂"), top), row(op("∂"), sub(var("x"), var("j")))) for top in (F, G)]
    forces = row(op("−"), by_x[0], op("−"), sigma(INDEX, OUTPUT, by_x[1]))
    squares = group(sup(OUTPUT, 2), op("−"), sup(BIAS, 2))
    energy = row(F, op("+"), frac(1, row(2, K)), sigma(INDEX, squares))
    blocks += [
        Sentence(say("neural.program_neurons", variables=len(problem.names), constraints=count)),
        Formula("output", OUTPUT, call("max", 0, row(BIAS, op("+"), K, G)), None, None),
        Formula("energy-function", E, energy, None, None),
        Sentence(say("neural.program_first_energy", gain=quantity(network.gain))),
        Formula("first-energy", E, written_out(network), None, None),
        Sentence(say("neural.program_motion")),
        Formula("motion", motion, row(op("−"), slope, op("="), forces), None, None),
    ]
    return Section("energy", say("neural.program_energy"), blocks)


def written_out(network: Network, values: list[Expr] | None = None) -> Expr:
    """The energy while the biases are 0, of the rows' names or else of their `values`."""
    problem = network.problem
    values = values or [_name(i) for i in range(len(problem.rows))]
    objective, *rows = (
        value if size == 1 else frac(value, quantity(size))
        for value, size in zip(values, network.sizes, strict=True)
    )
    squares = [
        sup(group(each) if is_equality else call("max", 0, each), 2)
        for each, is_equality in zip(rows, problem.is_equality, strict=True)
    ]
    half = frac(quantity(network.gain), 2)
    return added([objective, *(row(half, op("×"), square) for square in squares)])


def _name(i: int) -> Expr:
    return sub(var("g"), i) if i else F


def _rows(problem: Problem, places: range) -> list[Block]:
    blocks: list[Block] = []
    for i in places[:MOST_ROWS]:
        formula = _formula(problem.rows[i])
        if i:
            formula = row(formula, op("=" if problem.is_equality[i - 1] else "≤"), 0)
        blocks.append(Formula(f"row-{i}", _name(i), formula, None, None))
    if len(places) > MOST_ROWS:
        blocks.append(Sentence(say("neural.program_more_rows", count=len(places) - MOST_ROWS)))
    return blocks


def _formula(whole: Node) -> Expr:
    """A long sum is cut to its first terms."""
    first = whole
    while first.size > MOST_NODES and first.kind in ("+", "-"):
        first = first.parts[0]
    if first.size > MOST_NODES:
        return op("⋯")
    return shown(whole) if first is whole else row(shown(first), op("+"), op("⋯"))


def _units(problem: Problem, network: Network) -> list[Block]:
    names = [*problem.names, "f", *(f"g{i}" for i in range(1, len(problem.rows)))]
    every = zip(names, [*network.units, *network.sizes], strict=True)
    rows: list[list[Value]] = [[name, quantity(unit)] for name, unit in every if unit != 1]
    header = [say("neural.program_quantity"), say("neural.program_unit")]
    return [Sentence(say("neural.program_units")), Table("units", header, rows)] if rows else []
