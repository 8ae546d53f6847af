"""The working of explanation-based learning: what is given, the proof, and its generalisation."""

from collections.abc import Iterator, Sequence
from typing import cast

from chalklearn.language import Value, listing, say
from chalklearn.symbolic.logic.builtins import NOT, OR
from chalklearn.symbolic.logic.failures import lookalike
from chalklearn.symbolic.logic.learning import Evidence
from chalklearn.symbolic.logic.program import calls, negated
from chalklearn.symbolic.logic.proving import Step, branches
from chalklearn.symbolic.logic.regressing import Node
from chalklearn.symbolic.logic.showing import shown
from chalklearn.symbolic.logic.terms import Struct, Term, joined, predicate, predicate_text
from chalklearn.symbolic.logic.unifying import Entry
from chalklearn.working import Block, Section, Sentence, Table, Tree, TreeNode, Working

MOST_NODES = 40
MOST_ROWS = 30
MOST_LISTED = 12


def explain(evidence: Evidence, full: bool = False) -> Working:
    nodes, rows = (None, None) if full else (MOST_NODES, MOST_ROWS)
    blocks = [
        Section("given", say("symbolic.logic_given"), list(_given(evidence, rows))),
        Section("proof", say("symbolic.logic_step_proof"), list(_proof(evidence, nodes))),
        Section("general", say("symbolic.logic_step_general"), [*_general(evidence, nodes, rows)]),
        Section("rule", say("symbolic.logic_step_rule"), list(_rule(evidence))),
    ]
    return Working(say("symbolic.logic_title", goal=shown(evidence.asked)), blocks)


def _given(evidence: Evidence, most: int | None) -> Iterator[Block]:
    program, named = evidence.criterion.program, evidence.criterion.named
    yield Sentence(say("symbolic.logic_concept", name=predicate_text(evidence.steps[0].key)))
    used = {step.choice for step in evidence.steps}
    yield from _clauses("theory", say("symbolic.logic_theory_table"), program.theory, used, most)
    yield from _clauses("example", say("symbolic.logic_example_table"), program.facts, used, most)
    names = [predicate_text(key) for key in dict.fromkeys([*named, *program.stated])]
    if names:
        yield Sentence(say("symbolic.logic_criterion", names=listing(names, limit=most)))


def _clauses(
    id: str,
    caption: Value,
    entries: Sequence[Entry],
    used: set[Entry | int | None],
    most: int | None,
) -> Iterator[Block]:
    """Of a long list, those that the proof uses come first."""
    chosen = set(sorted(entries, key=lambda entry: entry not in used)[:most])
    kept = [entry for entry in entries if entry in chosen]
    if kept:
        header = [say("symbolic.logic_line"), say("symbolic.logic_clause")]
        rows: list[list[Value]] = [[entry.clause.line, _clause_text(entry)] for entry in kept]
        marked = [index for index, entry in enumerate(kept) if entry in used]
        yield Table(id, header, rows, caption, marked)
    yield from _left_out(len(entries) - len(kept))


def _clause_text(entry: Entry) -> str:
    head, body = entry.clause.head, entry.clause.body
    return shown(Struct(":-", (head, joined(body))) if body else head) + "."


def _left_out(count: int) -> Iterator[Block]:
    if count > 0:
        yield Sentence(say("symbolic.logic_left_out", count=count))


def _proof(evidence: Evidence, most: int | None) -> Iterator[Block]:
    goal = shown(evidence.steps[0].goal)
    yield Sentence(say("symbolic.logic_proved", goal=goal, count=evidence.inferences))
    nodes = [
        Node(step, claim, False) for step in evidence.steps if (claim := _claim(step)) is not None
    ]
    yield from _tree("proof-tree", nodes, most)
    if any(node.step.key in (NOT, OR) for node in nodes):
        yield Sentence(say("symbolic.logic_by_failure"))


def _claim(step: Step) -> Term | None:
    """What a step shows. Taking a branch shows nothing, unless it is because an If failed."""
    if step.key != OR:
        return None if step.goal == "true" else step.goal
    condition = branches(step.goal)[0]
    return negated(joined(condition)) if condition and step.choice else None


def _tree(id: str, nodes: Sequence[Node], most: int | None) -> Iterator[Block]:
    """A large tree keeps its upper levels."""
    chosen = {node.step for node in sorted(nodes, key=lambda node: node.step.depth)[:most]}
    parents = {node.step: next(node.step.ancestors(), None) for node in nodes}
    inner = set(parents.values())
    folded = {parent for step, parent in parents.items() if step not in chosen}
    numbers: dict[Step | None, int] = {}
    drawn: list[TreeNode] = []
    for step, goal, is_condition in nodes:
        if step in chosen:
            numbers[step] = len(drawn)
            drawn.append(
                TreeNode(
                    numbers.get(parents[step]),
                    None,
                    shown(goal),
                    say("symbolic.logic_condition") if is_condition else _ground(step),
                    "folded" if step in folded else "test" if step in inner else "leaf",
                    0 if is_condition else None,
                )
            )
    yield Tree(id, drawn)
    yield from _left_out(len(nodes) - len(drawn))


def _ground(step: Step) -> Value:
    """Why the step holds."""
    if step.source == "theory":
        return say("symbolic.logic_by_clause", line=cast(Entry, step.choice).clause.line)
    if step.source == "example":
        return say("symbolic.logic_by_fact")
    is_negation = step.key in (NOT, OR)
    return say("symbolic.logic_by_negation" if is_negation else "symbolic.logic_by_builtin")


def _general(evidence: Evidence, nodes: int | None, most: int | None) -> Iterator[Block]:
    yield Sentence(say("symbolic.logic_regression"))
    steps = [node for node in evidence.nodes if node.goal != "true"]
    yield from _tree("general-tree", steps, nodes)
    leaves = [node for node in steps if node.is_condition]
    if leaves:
        header = [say("symbolic.logic_in_example"), say("symbolic.logic_in_general")]
        rows = [[shown(_claim(step) or goal), shown(goal)] for step, goal, _ in leaves[:most]]
        yield Table("conditions", header, rows)
        yield from _left_out(len(leaves) - len(rows))
    opened = evidence.negations.opened
    for negation, conditions in opened[:most]:
        before, after = shown(negation), shown(joined(conditions))
        yield Sentence(say("symbolic.logic_opened", negation=before, conditions=after))
    yield from _left_out(len(opened) - len(opened[:most]))


def _rule(evidence: Evidence) -> Iterator[Block]:
    program, rule = evidence.criterion.program, evidence.rule
    yield Sentence(str(rule), "result")
    before, after = evidence.inferences, evidence.rule_inferences
    key = "symbolic.logic_saves" if after < before else "symbolic.logic_saves_nothing"
    yield Sentence(say(key, before=before, after=after))
    called = dict.fromkeys(predicate(goal) for goal in calls(rule.body))
    idle = [name for name in program.stated if name not in called and program.entries[name]]
    if idle and called.keys().isdisjoint(program.defined):
        names = listing([predicate_text(name) for name in idle], limit=MOST_LISTED)
        yield Sentence(say("symbolic.logic_irrelevant", names=names))
    for notice in (*_notices(evidence), *evidence.notices):
        yield Sentence(notice, "notice")


def _notices(evidence: Evidence) -> Iterator[Value]:
    program, named = evidence.criterion.program, evidence.criterion.named
    called = dict.fromkeys(predicate(goal) for goal in calls(evidence.rule.body))
    if not program.facts and not named and any(not e.body for e in program.theory):
        yield say("symbolic.logic_no_example")
    unnamed = [key for key in called if key in program.stated and key not in named]
    if unnamed and any(key in program.stated for key in named):  # the list was meant to be whole
        names = listing([predicate_text(key) for key in unnamed], limit=MOST_LISTED)
        yield say("symbolic.logic_also_operational", names=names)
    for negation in evidence.negations.kept[:MOST_LISTED]:
        yield say("symbolic.logic_kept", negation=shown(negation))
    for key in [key for key in called if key in program.undefined][:MOST_LISTED]:
        notice = say("symbolic.logic_taken_as_false", name=predicate_text(key))
        yield listing([notice, hint], "space") if (hint := lookalike(key, program)) else notice
