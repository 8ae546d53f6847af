"""The working for one new row: its verdict, and how cases were recalled, selected and mapped."""

from chalklearn.language import Value, percent, say, score
from chalklearn.symbolic.cases.explain import wording
from chalklearn.symbolic.cases.explain.transfer import transfer_step, verify_step
from chalklearn.symbolic.cases.explain.wording import MOST_CASES, answer_of, cell_of, names_of
from chalklearn.symbolic.cases.reasoning import Transfer, far_columns
from chalklearn.symbolic.cases.solution import Solution
from chalklearn.working import Block, Formula, Section, Sentence, Table, Working
from chalklearn.working import maths as m

MOST_ACROSS = 6  # columns that fit beside each other


def explain_solution(solution: Solution, full: bool) -> Working:
    blocks, found = _verdict(solution), solution.transfer
    if found:
        steps = {
            "recall": (say("symbolic.cases_recall"), _recall(solution, found, full)),
            "select": (say("symbolic.cases_select"), _select(solution, found, full)),
            "map": (say("symbolic.cases_map"), _map(solution, found, full)),
            "transfer": (say("symbolic.cases_transfer"), transfer_step(solution, found, full)),
            "verify": (say("symbolic.cases_verify"), verify_step(solution, found)),
        }
        blocks += [Section(id, title, parts) for id, (title, parts) in steps.items()]
    return Working(say("symbolic.cases_title"), blocks)


def reason(solution: Solution) -> Value:
    """Why the answer is, or is not, supported."""
    library, found, trials = solution.library, solution.transfer, solution.trials
    if found is None or trials is None:
        return say("symbolic.cases_why_no_columns")
    right, tried = int(trials.is_right.sum()), len(trials.ranks)
    match solution.status:
        case "identical":
            return say("symbolic.cases_why_identical", case=solution.names[0])
        case "dissimilar":
            least = library.settings.min_similarity
            similarity = score(solution.similarity, [least])
            return say("symbolic.cases_why_dissimilar", similarity=similarity, least=least)
        case "outside":
            far = far_columns(library, solution.query.cells, found)
            names = names_of([library.heading.schema.names[j] for j in far])
            return say("symbolic.cases_why_outside", names=names)
        case "unverified":
            return say("symbolic.cases_why_unverified")
        case "verified":
            return say("symbolic.cases_why_verified", right=right, count=tried)
    needed = percent(library.settings.min_reliability)
    return say("symbolic.cases_why_failed", right=right, count=tried, needed=needed)


def _verdict(solution: Solution) -> list[Block]:
    library, query = solution.library, solution.query
    target, answer = library.heading.target, answer_of(library, solution.answer)
    _, *unseen = library.heading.verdict(answer, query.unseen)
    if solution.is_supported:
        result = say("symbolic.cases_answer", target=target, answer=answer)
    else:
        result = say("symbolic.cases_no_answer", target=target, answer=answer)
    is_sure = solution.status in ("identical", "verified")
    blocks: list[Block] = [
        Sentence(result, "result"),
        Sentence(reason(solution), "plain" if is_sure else "notice"),
    ]
    if query.ignored:
        ignored = say("symbolic.cases_ignored", names=names_of(query.ignored))
        blocks.append(Sentence(ignored, "notice"))
    return blocks + unseen


def _recall(solution: Solution, found: Transfer, full: bool) -> list[Block]:
    library, count = solution.library, len(found.recalled)
    names = library.heading.schema.names
    blocks: list[Block] = [
        Sentence(say("symbolic.cases_recalled", stored=len(library.answers), count=count))
    ]
    if unused := [name for j, name in enumerate(names) if j not in found.columns]:
        blocks.append(Sentence(say("symbolic.cases_not_compared", names=names_of(unused))))
    weights = library.scales.weights[found.columns]
    columns = found.columns[wording.heaviest(weights, full, MOST_ACROSS)]
    header = [say("symbolic.cases_case"), *(names[j] for j in columns), library.heading.target]
    new = [cell_of(library, j, solution.query.cells[j]) for j in columns]
    rows: list[list[Value]] = [[say("symbolic.cases_new_row"), *new, "?", None]]
    for rank, case in enumerate(found.recalled[: None if full else MOST_CASES]):
        cells = [cell_of(library, j, library.matrix[case, j]) for j in columns]
        answer = answer_of(library, library.answers[case])
        rows.append([solution.names[rank], *cells, answer, score(1 - found.distances[rank])])
    marked = range(1, min(len(solution.cases) + 1, len(rows)))
    table = Table("recalled", [*header, say("symbolic.cases_similarity")], rows, marked=marked)
    left_out = wording.some_cases(len(rows) - 1, count)
    return [*blocks, table, *left_out, *wording.some_columns(len(columns), len(weights))]


def _select(solution: Solution, found: Transfer, full: bool) -> list[Block]:
    count = len(solution.cases)
    if found.distances[0] == 0:
        texts = [say("symbolic.cases_selected_same", count=count)]
    else:
        texts = [say("symbolic.cases_selected", count=count)]
        if count > (asked := solution.library.settings.n_cases):
            texts.append(say("symbolic.cases_selected_ties", asked=asked))
    header = [
        say("symbolic.cases_case"),
        say("symbolic.cases_similarity"),
        say("symbolic.cases_share"),
    ]
    rows = [
        [solution.names[rank], score(1 - found.distances[rank]), score(found.shares[rank])]
        for rank in range(count if full else min(count, MOST_CASES))
    ]
    table = Table("selected", header, rows)
    return [*map(Sentence, texts), table, *wording.some_cases(len(rows), count)]


def _map(solution: Solution, found: Transfer, full: bool) -> list[Block]:
    library, columns, cells = solution.library, found.columns, solution.query.cells
    weights, case = library.scales.weights[columns], library.matrix[found.recalled[0]]
    new, old = (library.space.placed(each[columns], columns) for each in (cells, case))
    parts = library.space.parts(new, old, columns)
    likeness = (1 - parts / weights).round(12)
    header = [
        say("symbolic.cases_column"),
        say("symbolic.cases_new_row"),
        say("symbolic.cases_named", case=solution.names[0]),
        say("symbolic.cases_span"),
        say("symbolic.cases_likeness"),
        say("symbolic.cases_weight"),
    ]
    rows = []
    for place in wording.heaviest(weights, full):
        j = columns[place]
        values = cell_of(library, j, cells[j]), cell_of(library, j, case[j])
        scores = score(likeness[place]), score(weights[place])
        rows.append(
            [library.heading.schema.names[j], *values, wording.span_of(library, j), *scores]
        )
    w, s, j_ = m.var("w"), m.var("s"), m.var("j")
    products = [
        m.row(score(a), m.op("×"), score(b)) for a, b in zip(weights, likeness, strict=True)
    ]
    formula = Formula(
        "similarity",
        say("symbolic.cases_similarity"),
        m.frac(m.sigma(j_, m.sub(w, j_), m.sub(s, j_)), m.sigma(j_, m.sub(w, j_))),
        m.frac(m.added(products), score(weights.sum())),
        score(solution.similarity),
    )
    return [
        Sentence(say("symbolic.cases_mapped", case=solution.names[0])),
        Sentence(say("symbolic.cases_likeness_rule")),
        Table("mapped", header, rows),
        *wording.some_columns(len(rows), len(columns)),
        formula,
    ]
