"""The last two steps of the working: carrying the answers over, and testing the method."""

import numpy as np

from chalklearn.language import Value, denoised, listing, quantity, say, score
from chalklearn.symbolic.cases.adaptation import Adaptation
from chalklearn.symbolic.cases.explain import wording
from chalklearn.symbolic.cases.explain.wording import MOST_CASES, answer_of
from chalklearn.symbolic.cases.reasoning import FEWEST_TRIALS, Transfer, votes
from chalklearn.symbolic.cases.solution import Solution
from chalklearn.working import Block, Formula, Sentence, Table
from chalklearn.working import maths as m


def transfer_step(solution: Solution, found: Transfer, full: bool) -> list[Block]:
    if found.adaptation is None:
        return _vote(solution, found, full)
    count = len(solution.cases)
    if found.adaptation.adjustments[:count].any():
        blocks = _adjustments(solution, found, found.adaptation, full)
    else:
        blocks = [Sentence(say("symbolic.cases_unadjusted"))]
    terms = [
        m.row(quantity(share), m.op("×"), m.signed(quantity(offer)))
        for share, offer in zip(found.shares[:count], found.offers[:count], strict=True)
    ]
    i = m.var("i")
    symbols = m.sigma(i, m.sub(m.var("p"), i), m.sub(m.var("a"), i))
    target = solution.library.heading.target
    mean = Formula("answer", target, symbols, m.added(terms), quantity(found.answer))
    return [*blocks, Sentence(say("symbolic.cases_mean")), mean]


def _vote(solution: Solution, found: Transfer, full: bool) -> list[Block]:
    library, count = solution.library, len(solution.cases)
    classes, totals = votes(library, found.shares, found.offers)
    order = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
    rows: list[list[Value]] = []
    for place in order[: None if full else MOST_CASES]:
        ranks = np.flatnonzero(found.offers[:count] == classes[place])
        voters = listing([solution.names[rank] for rank in ranks], limit=MOST_CASES)
        rows.append([answer_of(library, classes[place]), voters, score(totals[place], totals)])
    header = library.heading.target, say("symbolic.cases_cases"), say("symbolic.cases_share")
    blocks: list[Block] = [
        Sentence(say("symbolic.cases_vote")),
        Table("votes", header, rows, marked=[0]),
    ]
    if len(order) > 1 and totals[order[0]] == totals[order[1]]:
        blocks.append(Sentence(say("symbolic.cases_vote_tied"), "notice"))
    return blocks


def _adjustments(
    solution: Solution, found: Transfer, adaptation: Adaptation, full: bool
) -> list[Block]:
    """One row for each column and one column for each case, as a valuer lays it out."""
    library, count = solution.library, len(solution.cases)
    shown = count if full else min(count, MOST_CASES // 2)
    amounts = adaptation.adjustments[:shown]
    active = np.flatnonzero(amounts.any(axis=0))
    places = active[wording.heaviest(np.abs(amounts[:, active]).sum(axis=0), full)]
    own = library.answers[found.recalled[:shown]]
    rows: list[list[Value]] = [[library.heading.target, None, *map(quantity, own)]]
    for place in places:
        name = library.heading.schema.names[found.columns[place]]
        rows.append(
            [name, quantity(adaptation.rates[place]), *map(quantity, amounts[:, place] + 0)]
        )
    if len(places) < len(active):
        rest = amounts[:, np.setdiff1d(active, places)].sum(axis=1)
        rows.append([say("symbolic.cases_other_columns"), None, *map(quantity, rest)])
    rows.append([say("symbolic.cases_adjusted"), None, *map(quantity, found.offers[:shown])])
    cases = [say("symbolic.cases_named", case=name) for name in solution.names[:shown]]
    header = [None, say("symbolic.cases_rate"), *cases]
    return [
        Sentence(say("symbolic.cases_adapting", count=len(found.recalled))),
        Table("adjustments", header, rows, marked=[len(rows) - 1]),
        *wording.some_cases(shown, count),
    ]


def verify_step(solution: Solution, found: Transfer) -> list[Block]:
    library, trials = solution.library, solution.trials
    if trials is None or not len(trials.ranks):
        return [Sentence(say("symbolic.cases_no_trials", count=FEWEST_TRIALS), "notice")]
    blocks: list[Block] = [Sentence(say("symbolic.cases_trials", count=len(trials.ranks)))]
    noise = 0.0
    if not library.heading.classes:
        tolerance = quantity(library.settings.tolerance)
        blocks.append(Sentence(say("symbolic.cases_tolerance", tolerance=tolerance)))
        noise = 1e-7 * np.abs(trials.answers).max()
    rows = [
        [
            solution.names[rank],
            answer_of(library, library.answers[found.recalled[rank]]),
            answer_of(library, denoised(answer, noise)),
            say("symbolic.cases_right") if is_right else say("symbolic.cases_wrong"),
        ]
        for rank, answer, is_right in zip(*trials, strict=True)
    ]
    header: list[Value] = [
        say("symbolic.cases_case"),
        library.heading.target,
        say("symbolic.cases_by_analogy"),
        say("symbolic.cases_outcome"),
    ]
    share = m.frac(int(trials.is_right.sum()), len(rows))
    result = score(trials.is_right.mean())
    reliability = Formula("reliability", say("symbolic.cases_reliability"), None, share, result)
    return [*blocks, Table("trials", header, rows), reliability]
