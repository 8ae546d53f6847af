"""The forward pass of one row, for a step of training and for a prediction."""

from collections.abc import Sequence

import numpy as np

from chalklearn.language import Value, say
from chalklearn.neural.bp.explain.units import Units, number
from chalklearn.neural.bp.kernels import IDENTITY, LOGISTIC, RELU, SOFTMAX
from chalklearn.neural.bp.network import matrices
from chalklearn.table.intake import Array
from chalklearn.working import Block, Formula, Section, Sentence, Table
from chalklearn.working.maths import (
    MOST_TERMS,
    Expr,
    added,
    call,
    frac,
    op,
    row,
    sigma,
    signed,
    sub,
    var,
)
from chalklearn.working.maths import name as word

ALL_WORKED = 4  # in a layer with more units, one is worked out and the rest are in the table
PLUS, MINUS, TIMES = op("+"), op("−"), op("×")


def worked(units: Units, layer: int, values: Array) -> list[int]:
    """The units whose arithmetic is written out."""
    shown = units.shown[layer]
    return shown if len(shown) <= ALL_WORKED else [max(shown, key=lambda j: abs(values[j]))]


def products(left: Array, right: Array, count: int | None = None) -> Expr:
    """Σ left × right. A long sum skips the terms where `right` is 0. `count` is the number of its
    terms, if there are more than these.
    """
    places = np.flatnonzero(right) if len(right) > MOST_TERMS else np.arange(len(right))
    terms: list[Expr] = [
        row(signed(number(left[i])), TIMES, signed(number(right[i])))
        for i in places[: MOST_TERMS + 1]
    ]
    if count and count > len(right):
        terms.append(op("⋯"))
    return added(terms) if terms else 0


def inputs_table(units: Units, id: str, cells: Array, inputs: Array) -> list[Block]:
    """`cells` is the row as the schema holds it."""
    design, lines = units.design, list[list[Value]]()
    for i in units.shown[0]:
        j = design.terms[i].column
        cell = say("missing") if np.isnan(cells[j]) else design.schema.columns[j].decode(cells[j])
        lines.append([units.number(0, i), units.name(0, i), cell, number(inputs[i])])
    header = ["neural.bp_unit", "neural.bp_stands_for", "neural.bp_cell", "neural.bp_output"]
    return [Table(id, [say(key) for key in header], lines), *units.left_out(0)]


def forward(units: Units, id: str, nets: Sequence[Array], outputs: Sequence[Array]) -> list[Block]:
    """A section for each layer above the inputs."""
    sections: list[Block] = []
    for k, matrix in enumerate(matrices(units.net), 1):
        blocks: list[Block] = []
        for j in worked(units, k, outputs[k]):
            unit = units.number(k, j)
            terms = row(sub(var("w"), row(var("i"), op(","), unit)), sub(var("o"), var("i")))
            symbols = row(sigma(var("i"), terms), PLUS, units.symbol("θ", k, j))
            filled = row(
                products(matrix[1:, j], outputs[k - 1]), PLUS, signed(number(matrix[0, j]))
            )
            net, output = units.symbol("net", k, j), units.symbol("o", k, j)
            sides = _activation(units.function(k), net, j, nets[k])
            blocks.append(Formula(f"{id}.net.{unit}", net, symbols, filled, number(nets[k][j])))
            blocks.append(Formula(f"{id}.output.{unit}", output, *sides, number(outputs[k][j])))
        is_last = k == units.last
        header: list[Value] = [say("neural.bp_unit"), *[say("neural.bp_stands_for")] * is_last]
        header += [say("neural.bp_net"), say("neural.bp_output")]
        lines: list[list[Value]] = [
            [
                units.number(k, j),
                *[units.name(k, j)] * is_last,
                number(nets[k][j]),
                number(outputs[k][j]),
            ]
            for j in units.shown[k]
        ]
        if len(lines) > ALL_WORKED:
            blocks += [Table(f"{id}.table.{k}", header, lines), *units.left_out(k)]
        if len(outputs[k - 1]) > MOST_TERMS and not outputs[k - 1].all():
            blocks.append(Sentence(say("neural.bp_zeros_skipped")))
        sections.append(Section(f"{id}.{k}", units.title(k), blocks))
    return sections


def _activation(kind: int, net: Expr, place: int, nets: Array) -> tuple[Expr, Expr]:
    """f(net) in symbols, and with the numbers."""
    value = number(nets[place])
    if kind == IDENTITY:
        return net, None
    if kind == RELU:
        return call("max", 0, net), call("max", 0, value)
    if kind == LOGISTIC:
        return (
            frac(1, row(1, PLUS, call("exp", row(MINUS, net)))),
            frac(1, row(1, PLUS, call("exp", number(-nets[place])))),
        )
    if kind == SOFTMAX:
        every = sigma(var("k"), call("exp", sub(word("net"), var("k"))))
        total = added([call("exp", number(other)) for other in nets[: MOST_TERMS + 1]])
        return frac(call("exp", net), every), frac(call("exp", value), total)
    return call("tanh", net), call("tanh", value)
