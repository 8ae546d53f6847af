"""A tree as indented lines of text."""

from collections.abc import Iterator, Sequence

from chalklearn.language import Value, say
from chalklearn.working.blocks import TreeNode
from chalklearn.working.render.wording import MARK, words

# Deeper branches start again at the margin, so that a line's length does not grow with depth.
MOST_LEVELS = 16


def children_of(nodes: Sequence[TreeNode]) -> list[list[int]]:
    children: list[list[int]] = [[] for _ in nodes]
    for index, node in enumerate(nodes):
        if node.parent is not None:
            children[node.parent].append(index)
    return children


def outline(nodes: Sequence[TreeNode], lang: str) -> Iterator[tuple[str, str, bool]]:
    """For each line: the branches drawn on its left, its words, and whether it is marked."""
    children = children_of(nodes)
    parts = [0] if nodes else []
    for part, root in enumerate(parts):  # the list grows as branches are put off
        if part:
            yield "", "", False
            yield "", words(say("working.part", number=part), lang), False
        stack = [(root, "", 0)]
        while stack:
            index, branches, level = stack.pop()
            text = _node_text(nodes[index], lang, with_edge=level > 0)
            if level == MOST_LEVELS and children[index]:
                text = words(say("working.see_part", node=text, number=len(parts)), lang)
                parts.append(index)
            else:
                for child in reversed(children[index]):
                    fork = "└─ " if child == children[index][-1] else "├─ "
                    stack.append((child, below(branches) + fork, level + 1))
            yield branches, text, nodes[index].marked


def outline_text(nodes: Sequence[TreeNode], lang: str) -> str:
    return "\n".join(branches + text for branches, text, _ in outline(nodes, lang))


def below(branches: str) -> str:
    """The lines that carry on under these branches."""
    return branches.replace("├─", "│ ").replace("└─", "  ")


def _node_text(node: TreeNode, lang: str, with_edge: bool) -> str:
    label: Value = node.label
    if node.detail is not None:
        label = say("working.with_detail", label=label, detail=node.detail)
    edge = words(node.edge, lang) if with_edge else ""
    pieces = (
        edge and f"{edge} →",
        "[+]" if node.kind == "folded" else "",
        words(label, lang),
        MARK if node.marked else "",
    )
    return " ".join(filter(None, pieces))
