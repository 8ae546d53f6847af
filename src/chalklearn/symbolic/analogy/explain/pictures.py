"""The mapping, drawn: objects joined to their partners, and the structure that is carried over."""

from chalklearn.language import Value, listing, say
from chalklearn.symbolic.analogy.facts import Node, Symbol
from chalklearn.symbolic.analogy.results import Analogy
from chalklearn.symbolic.analogy.transfer import translated
from chalklearn.working import Axis, Block, Line, Plot, Points, Tree, TreeNode
from chalklearn.working.plots import Layer

MOST_PAIRS, MOST_TREES, MOST_BOXES = 15, 3, 25


def draw_pairs(analogy: Analogy) -> Plot:
    """The source on the left and the target on the right. A line joins two partners."""
    every = sorted(analogy.pairs.items(), key=lambda pair: pair[0].is_function)
    pairs = every[:MOST_PAIRS]
    heights = [len(pairs) - 1.0 - place for place in range(len(pairs))]
    layers: list[Layer] = [
        Line([0, 1], [y, y], colour=None, dashed=old.is_function, thin=True)
        for y, (old, _) in zip(heights, pairs, strict=True)
    ]
    for side in (0, 1):
        names = [name_of(pair[side]) for pair in pairs]
        layers.append(Points([side] * len(pairs), heights, colour=side, names=names))
    sides = [say("symbolic.analogy_source"), say("symbolic.analogy_target")]
    caption: list[Value] = [say("symbolic.analogy_picture")]
    if len(pairs) < len(every):
        caption.append(say("symbolic.analogy_some_pairs", shown=len(pairs), count=len(every)))
    x, y = Axis(None, ticks=sides), Axis(None, ticks=[""] * len(pairs))
    aspect = max(0.16, 0.6 / len(pairs))
    return Plot("mapping", listing(caption, "space"), x, y, layers, aspect=aspect)


def name_of(symbol: Symbol) -> str:
    return f"{symbol.name}{'(…)' * symbol.is_function}"


def _breakable(node: Node) -> str:
    """A box is narrow, and its text breaks at spaces."""
    return node.text.replace("(", " (", 1) if node.args else node.text


def draw_systems(analogy: Analogy) -> list[Block]:
    """A tree for each of the first nested facts that are matched or carried over."""
    source, moved = analogy.chosen.source, analogy.transfer
    matched = {match.source for match in analogy.alignment.found.matches}

    def add(node: Node, parent: int | None, boxes: list[TreeNode]) -> list[TreeNode]:
        image, is_marked = translated(source, node, moved.pairs), node in matched
        if parent is not None:
            is_marked |= boxes[parent].marked
        if any(part.args for part in node.args):
            name = f"{'¬' * node.is_negated}{image.name}"
            boxes.append(TreeNode(parent, None, name, kind="test", marked=is_marked))
            place = len(boxes) - 1
            for part in node.args:
                add(part, place, boxes)
        else:
            origin = say("symbolic.analogy_in_source", fact=_breakable(node))
            boxes.append(TreeNode(parent, None, _breakable(image), origin, marked=is_marked))
        return boxes

    trees = [
        add(fact, None, [])
        for fact in source.facts
        if (fact in matched or fact in moved.carried)
        and fact not in source.nested
        and source.orders[fact] > 1
    ]
    small = [boxes for boxes in trees if len(boxes) <= MOST_BOXES][:MOST_TREES]
    caption = say("symbolic.analogy_tree")
    return [Tree(f"system-{n}", t, caption if n == 1 else None) for n, t in enumerate(small, 1)]
