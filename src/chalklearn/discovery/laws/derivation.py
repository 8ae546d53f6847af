"""How one law got its form, as BACON tells it: the trends noticed, and the terms defined."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from math import isfinite, lcm

import numpy as np

from chalklearn.discovery.laws.law import Law, Powers, product, product_words
from chalklearn.discovery.laws.settling import Candidate
from chalklearn.discovery.laws.simplifying import CONSTANT, Trial
from chalklearn.language import Number, Value, denoised, say, score
from chalklearn.table.intake import Array
from chalklearn.working import Block, Sentence, Table

SHOWN_ROWS, MOST_ROWS, SHOWN_TERMS = 8, 200, 4
HEADER_LETTERS = 60  # long names leave room for fewer terms, and the last must be in view


def derivation(
    id: str, candidate: Candidate, cells: Mapping[str, Array], positions: Array, full: bool
) -> Iterator[Block]:
    law = candidate.law
    if candidate.trials:
        yield from _terms(id, candidate)
        terms = [_powers(law, trial) for trial in candidate.trials if trial.powers[trial.column]]
        room = max(HEADER_LETTERS // sum(map(len, law.columns)) - 1, 1)
        yield _values(id, law, terms[-min(room, SHOWN_TERMS) :], cells, positions, full)
    elif candidate.lines:
        yield from _lines(id, candidate)
        yield _values(id, law, [law.terms[0].powers], cells, positions, full)
    else:
        yield from _trends(id, candidate)
    yield from _numbers(id, candidate)
    if len(candidate.needs) > 1:
        header = [say("discovery.laws_column"), say("discovery.laws_r2_without")]
        rows: list[list[Value]] = [
            [name, score(round(r2, 11), [law.r2])] for name, r2 in candidate.needs.items()
        ]
        yield Table(f"{id}-needs", header, rows, say("discovery.laws_needs"))


def _powers(law: Law, trial: Trial) -> Powers:
    """The term with whole exponents where it can have them: T² / a³ for T / a^1.5."""
    fractions = [power for power in trial.powers.values() if isinstance(power, Fraction)]
    times = lcm(*(f.denominator for f in fractions)) if len(fractions) == len(trial.powers) else 1
    others = {law.columns[j]: float(-power * times) for j, power in trial.powers.items() if power}
    return {law.target: float(times), **others}


def _terms(id: str, candidate: Candidate) -> Iterator[Block]:
    law, rows = candidate.law, []
    yield Sentence(say("discovery.laws_bacon"))
    if len(law.columns) > 2:
        yield Sentence(say("discovery.laws_held_fixed"))
    for number, trial in enumerate(candidate.trials, 1):
        powers, name = _powers(law, trial), law.columns[trial.column]
        trend = (
            say("discovery.laws_flat", name=name) if trial.is_flat else _trend(trial.slope, name)
        )
        slope = denoised(trial.slope * powers[law.target], 1e-7)
        rows.append([number, product_words(powers), trend, score(slope)])
    header = [say("discovery.laws_step"), say("discovery.laws_term"), say("discovery.laws_trend")]
    yield Table(f"{id}-terms", [*header, say("discovery.laws_slope")], rows, None, [len(rows) - 1])
    if any(not choice.is_simple for choice in candidate.choices[:-1]):
        yield Sentence(say("discovery.laws_no_fraction"))
    last = _powers(law, candidate.trials[-1])
    value = _finite(np.float64(law.terms[0].coefficient), last[law.target])
    about = {"term": product_words(last), "value": value, "law": law.words()}
    yield Sentence(say("discovery.laws_constant", **about), "result")


def _finite(base: np.float64, power: float) -> Value:
    with np.errstate(all="ignore"):
        return float(value) if isfinite(value := base**power) else product_words({str(base): power})


def _trend(slope: float, name: str) -> Value:
    return say("discovery.laws_rises" if slope > 0 else "discovery.laws_falls", name=name)


def _lines(id: str, candidate: Candidate) -> Iterator[Block]:
    law, scores = candidate.law, [round(line.r2, 11) for line in candidate.lines]
    yield Sentence(say("discovery.laws_bent", name=law.target))
    rows: list[list[Value]] = [
        [product_words(line.powers), score(r2, [max(scores)])]
        for line, r2 in zip(candidate.lines, scores, strict=True)
    ]
    chosen = [i for i, line in enumerate(candidate.lines) if line.powers == law.terms[0].powers]
    header = [say("discovery.laws_term"), say("discovery.laws_line_r2", name=law.target)]
    yield Table(f"{id}-terms", header, rows, None, chosen)
    about = {"name": law.target, "term": product_words(law.terms[0].powers), "law": law.words()}
    yield Sentence(say("discovery.laws_linear", **about), "result")


def _trends(id: str, candidate: Candidate) -> Iterator[Block]:
    """The coefficients in the order in which they were fixed, each with its remainder."""
    law, rows = candidate.law, []
    yield Sentence(say("discovery.laws_straight"))
    remainder: Value = law.target
    for number, choice in enumerate((c for c in candidate.choices if c.place != CONSTANT), 1):
        name = law.columns[choice.place]
        rows.append([number, remainder, _trend(choice.chosen, name), choice.estimate.value])
        sign = "discovery.law_minus" if choice.chosen > 0 else "discovery.law_plus"
        remainder = say(sign, a=remainder, b=product_words({name: 1}, abs(choice.chosen)))
    header = [say("discovery.laws_step"), say("discovery.laws_term"), say("discovery.laws_trend")]
    yield Table(f"{id}-terms", [*header, say("discovery.laws_slope")], rows)
    about = {"term": remainder, "value": law.intercept, "law": law.words()}
    yield Sentence(say("discovery.laws_constant", **about), "result")


def _values(
    id: str, law: Law, terms: list[Powers], cells: Mapping[str, Array], positions: Array, full: bool
) -> Table:
    known = np.flatnonzero(~np.isnan(cells[law.target] + law.apply(cells)))
    known = known[~np.isin(positions[known], law.outliers)]
    rows = known[: MOST_ROWS if full else SHOWN_ROWS]
    part = {name: cells[name][rows] for name in law.columns}
    columns = [*part.values(), *(product(powers, part) for powers in terms)]
    body: list[list[Value]] = [
        [int(positions[row]) + 1, *(None if np.isnan(c[i]) else Number(c[i]) for c in columns)]
        for i, row in enumerate(rows)
    ]
    header = [say("discovery.laws_row"), *part, *map(product_words, terms)]
    caption = say("discovery.laws_values", shown=len(rows), rows=law.rows)
    return Table(f"{id}-values", header, body, caption)


def _numbers(id: str, candidate: Candidate) -> Iterator[Block]:
    if candidate.is_exact:
        return
    law = candidate.law
    rows: list[list[Value]] = []
    sign = -1 if law.is_log and law.terms[0].coefficient < 0 else 1
    for place, estimate, chosen, _ in candidate.choices:
        if place == CONSTANT:
            what, flip = (
                say("discovery.laws_factor" if law.is_log else "discovery.laws_offset"),
                sign,
            )
        else:
            name = product_words(law.terms[0].powers) if candidate.lines else law.columns[place]
            key = "discovery.laws_exponent" if law.is_log else "discovery.laws_coefficient"
            what, flip = say(key, name=name), 1
        rows.append([what, flip * estimate.value, float(f"{estimate.margin:.2g}"), flip * chosen])
    header = [say("discovery.laws_number"), say("discovery.laws_fitted")]
    header += [say("discovery.laws_margin"), say("discovery.laws_chosen")]
    yield Table(f"{id}-numbers", header, rows, say("discovery.laws_numbers"))
