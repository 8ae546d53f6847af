"""Recall, selection and mapping: the best one-to-one alignment of the best source."""

from collections.abc import Mapping
from typing import NamedTuple

from chalklearn.language import Message, say
from chalklearn.symbolic.analogy.domains import Domain, find_functions
from chalklearn.symbolic.analogy.facts import Node, located
from chalklearn.symbolic.analogy.matching import Match, find_matches
from chalklearn.symbolic.analogy.search import MOST_WORK, Found, best_matches

WORK_PER_MATCH = 2_000  # making a match, in the search's units


class Alignment(NamedTuple):
    """`score` measures shared structure. `surface` only breaks its ties."""

    found: Found
    tried: int  # matches
    score: int
    surface: int


class Candidate(NamedTuple):
    """A source. `shared` of its statements have a namesake in the target, and could score `bound`
    at most. It has no `alignment` if it was not mapped.
    """

    name: str
    source: Domain
    target: Domain
    shared: int
    bound: int
    alignment: Alignment | None = None


def resemblance(source: Domain, match: Match) -> int:
    """1 for a shared attribute, and 1 for each object or function that keeps its name."""
    return source.is_attribute(match.source) + sum(a == b for a, b in match.pairs.items())


def align(source: Domain, target: Domain, allowance: int = MOST_WORK) -> Alignment:
    matches = find_matches(source, source.statements, target.statements)
    surfaces = [resemblance(source, match) for match in matches]
    # One point of structure outweighs all the resemblance that a mapping could have.
    unit = 1 + max(surfaces, default=0) * len(source.statements)
    weights = [unit * source.points(m.source) + s for m, s in zip(matches, surfaces, strict=True)]
    found = best_matches(matches, weights, allowance)
    score = sum(source.points(match.source) for match in found.matches)
    surface = sum(resemblance(source, match) for match in found.matches)
    return Alignment(found, len(matches), score, surface)


def recall(sources: Mapping[str, list[Node]], target: list[Node]) -> list[Candidate]:
    """Every source, the most promising first, judged by the names of its relations alone."""
    candidates, targets = [], {}
    for name, facts in sources.items():
        functions = frozenset(find_functions([*facts, *target]))
        if functions not in targets:
            targets[functions] = Domain(target, functions)
        source, other = Domain(facts, functions), targets[functions]
        candidates.append(Candidate(name, source, other, *source.promise(other)))
    return sorted(candidates, key=lambda each: (-each.bound, -each.shared))


def select(candidates: list[Candidate]) -> tuple[list[Candidate], Candidate, bool]:
    """Maps each source that could still win. Returns them all, the winner, and whether it is
    certain to be the best.
    """
    tried, best, allowance, is_exhaustive = [], None, 2 * MOST_WORK, True
    record = (-1, -1)
    for candidate in candidates:
        could_win = best is None or (candidate.shared and candidate.bound >= record[0])
        if could_win and allowance > 0:
            with located(called(candidate.name, len(candidates))):
                alignment = align(candidate.source, candidate.target, allowance // 2)
            allowance -= alignment.found.work + WORK_PER_MATCH * alignment.tried
            is_exhaustive &= alignment.found.is_exhaustive
            candidate = candidate._replace(alignment=alignment)
            if (alignment.score, alignment.surface) > record:
                best, record = candidate, (alignment.score, alignment.surface)
        elif could_win:
            is_exhaustive = False
        tried.append(candidate)
    assert best is not None
    return tried, best, is_exhaustive


def called(name: str, count: int) -> Message:
    """One of `count` sources, in a sentence."""
    if count == 1:
        return say("symbolic.analogy_the_source")
    return say("symbolic.analogy_source_named", name=name)
