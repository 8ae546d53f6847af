"""Experiment planning: the instance on which the hypotheses are most evenly divided.

Values are chosen a column at a time. An unfinished instance has at most the votes that it would get
if its open columns met every option, and at least those if they met only the wildcard. It is given
up once no count in that range beats the best so far.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chalklearn.symbolic.concepts.space import Space
from chalklearn.table.intake import Array

MOST_EFFORT = 400_000_000  # multiplications: a second or two
CALL = 600  # as many multiplications take as long as starting one NumPy operation
BIG_INTEGER = 30  # and as many as one multiplication beyond 64 bits
WIDEST = 20_000  # unfinished instances kept at once


@dataclass(frozen=True)
class Experiment:
    """`row` maps columns to values, where None is any value that the column has not had yet.

    `yes` and `no` count the hypotheses that are left after that answer. `is_best` is False if the
    search was cut short. `index` is the row's place among the candidates, if any were given.
    """

    row: dict[str, object]
    yes: int
    no: int
    is_best: bool = True
    index: int | None = None


class Plan(NamedTuple):
    row: Array
    yes: int
    is_best: bool = True
    place: int | None = None


def best_of(space: Space, rows: Array) -> Plan | None:
    """The first of the best rows. None if the hypotheses agree on all of them."""
    votes = space.votes(rows)
    best = int(abs(2 * votes - space.size).argmin())
    yes = int(votes[best])
    return Plan(rows[best], yes, True, best) if 0 < yes < space.size else None


def plan(space: Space) -> Plan | None:
    size, width = space.size, space.conditions.width
    choices = [_choices(space, j) for j in range(width)]
    columns = [j for j in range(width) if len(choices[j]) > 1]
    owner = np.arange(width).repeat(list(map(len, space.options)))
    is_root = np.concatenate(space.options) < width
    frontier = np.array([[values[0] for values in choices]])
    best, is_whole = best_of(space, frontier), True
    effort = MOST_EFFORT // (space.circuit.length + len(owner))
    price = 3 * (1 if size < 2**60 else BIG_INTEGER)
    for done, j in enumerate(columns):
        if _gap(best, size) <= 1 or not len(frontier):
            break
        if effort < 0:
            is_whole = False
            break
        share = max(effort // (len(columns) - done) - 3 * CALL, 0) // price
        room = max(min(share, WIDEST) // len(choices[j]), 4)
        is_whole &= len(frontier) <= room
        frontier = frontier[:room].repeat(len(choices[j]), axis=0)
        frontier[:, j] = np.resize(choices[j], len(frontier))
        effort -= 3 * CALL + price * len(frontier)
        found = best_of(space, frontier)
        best = found if _gap(found, size) < _gap(best, size) else best
        allowed, is_open = space.allowed(frontier), (owner > j)[:, None]
        most = space.circuit.count(allowed | is_open)
        least = space.circuit.count(np.where(is_open, is_root[:, None], allowed))
        hopeful = np.maximum(size - 2 * most, 2 * least - size) < _gap(best, size)
        frontier = frontier[hopeful][np.argsort(abs(2 * most - size)[hopeful], kind="stable")]
    return best and Plan(best.row, best.yes, is_whole or _gap(best, size) <= 1)


def _gap(found: Plan | None, size: int) -> int:
    return abs(2 * found.yes - size) if found else size


def _choices(space: Space, column: int) -> list[int]:
    """A value for each different set of options that can be met, those that meet most first.

    The root stands for a new value. It is offered only if no known value would do as well.
    """
    conditions, options = space.conditions, set(space.options[column])
    leaves = [c for c in conditions.values(column) if c not in conditions.children]
    first: dict[tuple[int, ...], int] = {}
    for value in (*leaves, column):
        first.setdefault(tuple(c for c in conditions.path(value) if c in options), value)
    return [first[met] for met in sorted(first, key=len, reverse=True)]
