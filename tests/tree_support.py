"""Reading trees and workings as the books write them, and random tables to grow them on."""

import re

import polars as pl
from hypothesis import strategies as st

import chalklearn as ck
from chalklearn.language import to_words
from chalklearn.trees.conditions import entering


def book(name, lang="zh"):
    table = ck.datasets.load(name, lang)
    return table[:, :-1], table[:, -1]


def nested(model, node=0):
    """A leaf's answer, or (column, {branch: subtree})."""
    tree, heading = model.tree_, model.heading_
    if tree.is_leaf[node]:
        return str(model.classes_[tree.answers[node]])
    branches = {
        to_words(entering(heading.schema, tree, child).words(named=False), "en"): nested(
            model, child
        )
        for child in tree.children(node)
    }
    name = heading.schema.names[tree.nodes.column[node]]
    return name, {
        ">" if edge[0] == ">" else edge.replace(" ", ""): b for edge, b in branches.items()
    }


def parsed(text):
    """`a {x: yes; y: b {≤1: no; >: yes}}` in the form that `nested` gives."""
    tokens = [token.strip() for token in re.split(r"([{}:;])", text) if token.strip()][::-1]

    def subtree():
        name = tokens.pop()
        if not tokens or tokens[-1] != "{":
            return name
        branches = {}
        while tokens.pop() != "}":
            edge, _ = tokens.pop(), tokens.pop()
            branches[edge] = subtree()
        return name, branches

    return subtree()


def node_where(working, where):
    """The id of the step at the node with these conditions."""
    (id,) = [
        block.id
        for block in working.find("steps").blocks
        if getattr(block, "id", "").startswith("node-")
        and to_words(block.title, "en").endswith(f": {where}")
    ]
    return id


@st.composite
def tables(draw, regression=False, gaps=True, weights=True, most_rows=24):
    """(X, y, weights) with repeated values, categories and gaps, so that ties are common."""
    rows = draw(st.integers(3, most_rows))

    def column(values):
        return draw(st.lists(values, min_size=rows, max_size=rows))

    X = {}
    for j in range(draw(st.integers(1, 4))):
        kind = draw(st.sampled_from(["few", "many", "words"]))
        values = {
            "few": st.sampled_from([-1.0, 0.0, 2.5]),
            "many": st.integers(-40, 40).map(lambda v: v / 8),
            "words": st.sampled_from("abcdefg"[: draw(st.integers(2, 7))]),
        }[kind]
        if gaps and draw(st.booleans()):
            values = st.one_of(values, values, st.none())
        X[f"c{j}"] = pl.Series(column(values), dtype=pl.String if kind == "words" else pl.Float64)
    y = column(st.integers(0, 9 if regression else draw(st.integers(1, 3))))
    y[:2] = 0, 1
    weighted = weights and draw(st.booleans())
    return pl.DataFrame(X), y, column(st.sampled_from([1.0, 1.5, 3.0])) if weighted else None
