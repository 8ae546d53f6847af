"""What a memory holds, and how its weights come from its patterns."""

import numpy as np

from chalklearn.language import Value, quantity, say, score
from chalklearn.neural.memory.explain.pictures import Panel, show_states, weight_picture
from chalklearn.neural.memory.model import Memory
from chalklearn.neural.memory.network import HEBB_LOAD, Network, cleaned
from chalklearn.neural.memory.patterns import size_words
from chalklearn.table.intake import Array
from chalklearn.working import Block, Formula, Section, Sentence, Table, Working
from chalklearn.working.maths import Expr, added, joined, op, row, sigma, signed, sub, var

MOST_SHOWN = 12  # patterns
MOST_LISTED = 40
MOST_TABULATED, MOST_TABULATED_IN_FULL = 12, 100  # pixels
MOST_SHADED, MOST_SHADED_IN_FULL = 50, 128
K = var("k")


def describe(memory: Memory, full: bool) -> Working:
    blocks = [*_summary(memory), _patterns(memory, full), _stability(memory, full)]
    return Working(say("neural.memory_title"), blocks)


def explain_learning(memory: Memory, full: bool) -> Working:
    hebb = memory.network.rule == "hebb"
    steps = [
        *(_hebb(memory) if hebb else _projection(memory, full)),
        *_matrix(memory.network, full),
    ]
    weights = Section("steps", say("neural.memory_weights"), steps)
    blocks = [*_summary(memory), _patterns(memory, full), weights, _stability(memory, full)]
    return Working(say("neural.memory_title"), blocks)


def indexed(letter: str, *indices: Expr) -> Expr:
    """A letter with subscripts, which have commas between them if any is a number."""
    has_number = any(isinstance(index, int) for index in indices)
    return sub(var(letter), joined(",", indices) if has_number else row(*indices))


def _rule_name(rule: str) -> Value:
    return say("neural.memory_hebb") if rule == "hebb" else say("neural.memory_projection")


def _summary(memory: Memory) -> list[Block]:
    patterns, network = memory.patterns, memory.network
    said = say(
        "neural.memory_summary",
        count=len(patterns.rows),
        size=size_words(patterns.shape),
        rule=_rule_name(network.rule),
        stable=int(np.count_nonzero(network.wrong_pixels == 0)),
    )
    return [Sentence(said, "result"), *(Sentence(remark, "notice") for remark in memory.remarks)]


def _cut_short(shown: int, count: int) -> list[Block]:
    some = say("neural.memory_first_patterns", shown=shown, count=count)
    return [Sentence(some)] if shown < count else []


def _patterns(memory: Memory, full: bool) -> Section:
    patterns = memory.patterns
    panels = list(map(Panel, patterns.names, patterns.rows))[: None if full else MOST_SHOWN]
    blocks: list[Block] = [Sentence(say("neural.memory_numbering"))] if patterns.is_bitmap else []
    blocks += show_states("patterns.picture", panels, patterns.shape)
    blocks += _cut_short(len(panels), len(patterns.rows))
    return Section("patterns", say("neural.memory_patterns"), blocks)


def _stability(memory: Memory, full: bool) -> Section:
    patterns, network, rejected = memory.patterns, memory.network, memory.rejected
    header: list[Value] = [say("neural.memory_pattern"), say("neural.memory_energy")]
    header += [say("neural.memory_would_flip"), say("neural.memory_is_stable")]
    header += [] if rejected is None else [say("neural.memory_would_flip_hebb")]
    unstable_first = np.argsort(network.wrong_pixels == 0, kind="stable")
    rows: list[list[Value]] = []
    for k in np.sort(unstable_first[: None if full else MOST_LISTED]):
        wrong = int(network.wrong_pixels[k])
        verdict = say("neural.memory_no") if wrong else say("neural.memory_yes")
        energy = quantity(network.energy(patterns.rows[k]))
        under_hebb = [] if rejected is None else [int(rejected[k])]
        rows.append([patterns.names[k], energy, wrong, verdict, *under_hebb])
    sizes = {"pixels": network.size, "capacity": network.capacity, "count": len(patterns.rows)}
    if network.rule == "hebb":
        capacity = say("neural.memory_capacity_hebb", load=HEBB_LOAD, **sizes)
    else:
        capacity = say("neural.memory_capacity_projection", **sizes)
    blocks: list[Block] = [
        Sentence(say("neural.memory_stable_means")),
        Table("stability.patterns", header, rows),
        *_cut_short(len(rows), len(patterns.rows)),
        Sentence(capacity),
    ]
    return Section("stability", say("neural.memory_stability"), blocks)


def _hebb(memory: Memory) -> list[Block]:
    return [Sentence(say("neural.memory_hebb_rule")), _one_weight(memory.network, "x")]


def _projection(memory: Memory, full: bool) -> list[Block]:
    network, names = memory.network, memory.patterns.names
    blocks: list[Block] = [Sentence(say("neural.memory_projection_rule"))]
    if len(names) <= (MOST_TABULATED_IN_FULL if full else MOST_SHOWN):
        overlaps = network.overlaps(memory.patterns.rows).astype(int).tolist()
        rows = [[name, *values] for name, values in zip(names, overlaps, strict=True)]
        blocks.append(Table("overlaps", [None, *names], rows, say("neural.memory_overlaps")))
    return [*blocks, _one_weight(network, "v")]


def _one_weight(network: Network, dual: str) -> Formula:
    """The first weight of pixel 1 that is not zero, if it has one."""
    weights = network.weights(np.array([0]), np.arange(network.size))[0]
    j = int(np.argmax(weights != 0)) or 1
    pairs = zip(cleaned(network.duals[0]), network.pixels[j], strict=True)
    terms = [row(signed(quantity(v)), op("×"), signed(int(x))) for v, x in pairs]
    symbols = sigma(K, indexed(dual, K, 1), indexed("x", K, j + 1))
    return Formula("weight", indexed("w", 1, j + 1), symbols, added(terms), quantity(weights[j]))


def _matrix(network: Network, full: bool) -> list[Block]:
    def corner(most: int) -> tuple[Value, Array]:
        units = np.arange(min(network.size, most))
        caption = say("neural.memory_matrix")
        if len(units) < network.size:
            caption = say("neural.memory_matrix_corner", shown=len(units), pixels=network.size)
        return caption, network.weights(units, units)

    brief = quantity if network.rule == "hebb" else score  # whole numbers, or three decimals
    tabulated = MOST_TABULATED if network.size <= MOST_TABULATED else 8
    caption, weights = corner(MOST_TABULATED_IN_FULL if full else tabulated)
    rows: list[list[Value]] = [[i, *map(brief, values)] for i, values in enumerate(weights, 1)]
    header: list[Value] = [say("neural.memory_pixel"), *range(1, len(weights) + 1)]
    shaded = corner(MOST_SHADED_IN_FULL if full else MOST_SHADED)
    return [Table("weights", header, rows, caption), weight_picture("weights.picture", *shaded)]
