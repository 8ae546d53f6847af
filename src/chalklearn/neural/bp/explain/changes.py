"""How a step changes the weights: one of each layer worked out, and all in a table."""

from typing import NamedTuple

import numpy as np

from chalklearn.language import Value, denoised, quantity, say
from chalklearn.neural.bp.explain.forward import MINUS, PLUS, TIMES, products
from chalklearn.neural.bp.explain.units import Units, number
from chalklearn.neural.bp.kernels import BETA_1, BETA_2, EPSILON, corrected_rate
from chalklearn.neural.bp.network import matrices
from chalklearn.neural.bp.recording import Step
from chalklearn.table.intake import Array
from chalklearn.working import Block, Formula, Section, Sentence, Table
from chalklearn.working.maths import Expr, frac, group, op, row, sigma, signed, sqrt, sub, sup, var

MOST_LINES, MOST_IN_FULL = 24, 1_000  # of a layer's table
DOT = op("·")


class Link(NamedTuple):
    """The weight from unit `below` into unit `place` of a layer; with none below, its bias."""

    layer: int
    below: int | None
    place: int

    def of(self, step: Step, flat: Array) -> float:
        line = 0 if self.below is None else self.below + 1
        return float(matrices(step.before, flat)[self.layer - 1][line, self.place])


def changes(units: Units, step: Step, full: bool) -> list[Block]:
    rule = step.rule
    how = "neural.bp_by_momentum" if rule.momentum else "neural.bp_by_plain"
    blocks: list[Block] = [
        Sentence(say("neural.bp_downhill" if len(step.rows) > 1 else "neural.bp_downhill_row")),
        Sentence(say("neural.bp_by_adam" if rule.is_adam else how, rate=rule.rate)),
    ]
    if rule.is_adam:
        symbols = (sup(sub(var("β"), k), var("t")) for k in (1, 2))
        sides = _correction(var("η"), *symbols), _correction(rule.rate, *map(number, rule.powers))
        blocks.append(Formula("steps.rate", var("η′"), *sides, number(corrected_rate(rule))))
    for k in range(units.last, 0, -1):
        weights = [Link(k, i, j) for i in units.shown[k - 1] for j in units.shown[k]]
        most = MOST_IN_FULL if full else MOST_LINES
        if len(weights) > most:  # those of an input that is 0 have little to show
            weights.sort(key=lambda link: not step.outputs[k - 1][link.below, 0])
        weights = weights[:most]
        steepest = max(weights, key=lambda link: abs(link.of(step, rule.downhill)))
        links = [*weights, *(Link(k, None, j) for j in units.shown[k])]
        layer = [*_worked(units, step, steepest), _table(units, step, k, links)]
        if len(links) < (count := matrices(units.net)[k - 1].size):
            layer.append(Sentence(say("neural.bp_some_changes", shown=len(links), count=count)))
        title = say("neural.bp_weights_into", layer=units.title(k))
        blocks.append(Section(f"steps.changes.{k}", title, layer))
    return blocks


def _correction(rate: Expr, first: Expr, second: Expr) -> Expr:
    return row(rate, TIMES, frac(sqrt(1, MINUS, second), row(1, MINUS, first)))


def _table(units: Units, step: Step, layer: int, links: list[Link]) -> Table:
    lines: list[list[Value]] = []
    for link in links:
        before, after = link.of(step, step.before.weights), link.of(step, step.after.weights)
        cells = before, link.of(step, step.rule.downhill), after - before, after
        lines.append(
            [("θ" if link.below is None else "w") + units.link(*link), *map(number, cells)]
        )
    header: list[Value] = [say("neural.bp_weight"), say("neural.bp_before"), "g"]
    header += [say("neural.bp_change"), say("neural.bp_after")]
    return Table(f"steps.weights.{layer}", header, lines)


def _worked(units: Units, step: Step, link: Link) -> list[Block]:
    rule, index = step.rule, units.link(*link)
    w, g, m, v, new_m, new_v = (sub(var(letter), index) for letter in (*"wgmv", "m′", "v′"))
    before, after = link.of(step, step.before.weights), link.of(step, step.after.weights)
    slope, velocity = (number(link.of(step, flat)) for flat in (rule.downhill, rule.velocity))
    earlier = signed(number(link.of(step, step.rule_before.velocity)))

    def formula(what: str, name: Expr, symbols: Expr, filled: Expr, result: Value) -> Formula:
        return Formula(f"steps.{what}.{link.layer}", name, symbols, filled, result)

    symbols: Expr
    filled: Expr
    blocks: list[Block] = [formula("g", g, *_downhill(units, step, link), slope)]
    if rule.is_adam:
        squares, old = (
            quantity(denoised(link.of(step, each.squares), 1e-27))
            for each in (rule, step.rule_before)
        )
        first, second = (sub(var("β"), k) for k in (1, 2))
        mean = _mixed(first, group(1, MINUS, first), m, g, DOT)
        filled = _mixed(BETA_1, quantity(1 - BETA_1), earlier, signed(slope), TIMES)
        blocks.append(formula("m", new_m, mean, filled, velocity))
        mean = _mixed(second, group(1, MINUS, second), v, sup(g, 2), DOT)
        filled = _mixed(BETA_2, quantity(1 - BETA_2), old, sup(signed(slope), 2), TIMES)
        blocks.append(formula("v", new_v, mean, filled, squares))
        symbols = row(var("η′"), DOT, frac(new_m, row(sqrt(new_v), PLUS, var("ε"))))
        share = frac(signed(velocity), row(sqrt(squares), PLUS, EPSILON))
        filled = row(number(corrected_rate(rule)), TIMES, share)
    elif rule.momentum:
        symbols = _mixed(
            var("η"), var("μ"), g, row(var("Δ"), sub(var("w"), say("neural.bp_last"))), DOT
        )
        filled = _mixed(rule.rate, rule.momentum, signed(slope), earlier, TIMES)
    else:
        symbols, filled = row(var("η"), DOT, g), row(rule.rate, TIMES, signed(slope))
    sides = row(w, PLUS, symbols), row(number(before), PLUS, filled)
    return [*blocks, formula("w", sub(var("w′"), index), *sides, number(after))]


def _mixed(a: Expr, b: Expr, x: Expr, y: Expr, sign: Expr) -> Expr:
    return row(a, sign, x, PLUS, b, sign, y)


def _downhill(units: Units, step: Step, link: Link) -> tuple[Expr, Expr]:
    """g in symbols, and with the numbers."""
    assert link.below is not None
    k, count = link.layer, len(step.rows)
    symbols = row(units.symbol("δ", k, link.place), DOT, units.symbol("o", k - 1, link.below))
    symbols = sigma(say("neural.bp_rows"), symbols) if count > 1 else symbols
    errors, outputs = step.errors[k][link.place, :count], step.outputs[k - 1][link.below, :count]
    filled = products(errors, outputs, count)
    if alpha := link.of(step, step.rule.decay):
        symbols = row(symbols, MINUS, var("α"), DOT, sub(var("w"), units.link(*link)))
        filled = row(
            filled,
            MINUS,
            quantity(alpha),
            TIMES,
            signed(number(link.of(step, step.before.weights))),
        )
    if np.isclose(step.total, 1, rtol=1e-12):
        return symbols, filled
    return frac(symbols, var("n")), row(group(filled), op("/"), number(step.total))
