"""Workings to render: the watermelon tree of 周志华's 机器学习, and one figure of every kind."""

from collections import Counter
from math import log2

import numpy as np

from chalklearn.language import Value, listing, percent, say, score
from chalklearn.working import (
    Axis,
    Bars,
    Block,
    Formula,
    Guide,
    Line,
    Plot,
    Points,
    Regions,
    Section,
    Sentence,
    Table,
    Tree,
    TreeNode,
    Working,
)
from chalklearn.working import maths as m

COLUMNS = ["色泽", "根蒂", "敲声", "纹理", "脐部", "触感"]
MELONS = """青绿 蜷缩 浊响 清晰 凹陷 硬滑 是,乌黑 蜷缩 沉闷 清晰 凹陷 硬滑 是
乌黑 蜷缩 浊响 清晰 凹陷 硬滑 是,青绿 蜷缩 沉闷 清晰 凹陷 硬滑 是
浅白 蜷缩 浊响 清晰 凹陷 硬滑 是,青绿 稍蜷 浊响 清晰 稍凹 软粘 是
乌黑 稍蜷 浊响 稍糊 稍凹 软粘 是,乌黑 稍蜷 浊响 清晰 稍凹 硬滑 是
乌黑 稍蜷 沉闷 稍糊 稍凹 硬滑 否,青绿 硬挺 清脆 清晰 平坦 软粘 否
浅白 硬挺 清脆 模糊 平坦 硬滑 否,浅白 蜷缩 浊响 模糊 平坦 软粘 否
青绿 稍蜷 浊响 稍糊 凹陷 硬滑 否,浅白 稍蜷 沉闷 稍糊 凹陷 硬滑 否
乌黑 稍蜷 浊响 清晰 稍凹 软粘 否,浅白 蜷缩 浊响 模糊 平坦 硬滑 否
青绿 蜷缩 沉闷 稍糊 稍凹 硬滑 否"""
ROWS = [melon.split() for melon in MELONS.replace("\n", ",").split(",")]
D, K, V = m.var("D"), m.var("k"), m.var("v")


def entropy(rows: list[list[str]]) -> float:
    shares = [count / len(rows) for count in Counter(row[-1] for row in rows).values()]
    return -sum(share * log2(share) for share in shares)


def branches(rows: list[list[str]], column: int) -> dict[str, list[list[str]]]:
    values = dict.fromkeys(row[column] for row in ROWS)
    return {value: [row for row in rows if row[column] == value] for value in values}


def gain(rows: list[list[str]], column: int) -> float:
    parts = branches(rows, column).values()
    return entropy(rows) - sum(len(part) / len(rows) * entropy(part) for part in parts)


def entropy_formula(id: str, counts: list[int]) -> Formula:
    total, p = sum(counts), m.sub(m.var("p"), K)
    terms = [m.row(m.frac(n, total), m.op("×"), m.log2(m.frac(n, total))) for n in counts]
    return Formula(
        id,
        m.call("Ent", D),
        m.row(m.op("−"), m.sigma(K, p, m.log2(p))),
        m.row(m.op("−"), m.group(m.joined("+", terms))),
        score(-sum(n / total * log2(n / total) for n in counts)),
    )


def gain_formula(id: str, rows: list[list[str]], column: int) -> Formula:
    parts = filter(None, branches(rows, column).values())
    terms = [m.row(m.frac(len(part), len(rows)), m.op("×"), score(entropy(part))) for part in parts]
    weighted = m.sigma(V, m.frac(m.size(m.sup(D, V)), m.size(D)), m.call("Ent", m.sup(D, V)))
    return Formula(
        id,
        m.call("Gain", D, COLUMNS[column]),
        m.row(m.call("Ent", D), m.op("−"), weighted),
        m.row(score(entropy(rows)), m.op("−"), m.group(m.joined("+", terms))),
        score(gain(rows, column)),
    )


def grow(
    rows: list[list[str]], nodes: list[TreeNode], parent: int | None = None, edge: Value = None
) -> list[Block]:
    """Adds a subtree to `nodes`, and returns the section that explains it."""
    counts, here = Counter(row[-1] for row in rows), len(nodes)
    detail = listing([f"{name} {count}" for name, count in counts.items()]) if rows else None
    is_marked = ROWS[7] in rows
    if len(counts) < 2:
        answer = next(iter(counts), "是")
        nodes.append(TreeNode(parent, edge, answer, detail, "leaf", int(answer == "否"), is_marked))
        return []
    gains = [gain(rows, column) for column in range(len(COLUMNS))]
    best, id = int(np.argmax(np.round(gains, 9))), f"node-{here}"
    nodes.append(TreeNode(parent, edge, f"{COLUMNS[best]} = ?", detail, "test", None, is_marked))
    candidates = [
        [name, listing(list(branches(rows, column))), score(gains[column])]
        for column, name in enumerate(COLUMNS)
    ]
    sums = [gain_formula(f"{id}-gain-{column}", rows, column) for column in range(len(COLUMNS))]
    blocks: list[Block] = [
        entropy_formula(f"{id}-entropy", list(counts.values())),
        Table(f"{id}-gains", ["特征", "取值", "信息增益"], candidates, "各特征的信息增益", [best]),
        Section(f"{id}-sums", "计算过程", sums, folded=True),
        Sentence(f"“{COLUMNS[best]}”的信息增益最大，因此用它划分。", "result"),
    ]
    for value, part in branches(rows, best).items():
        blocks += grow(part, nodes, here, value)
    return [Section(id, f"节点 {here}：{edge or '根节点'}", blocks)]


def plots() -> list[Plot]:
    random = np.random.default_rng(0)
    x, y = random.random((2, 60))
    good = (x > 0.38) & (y > 0.2)
    boxes = [(0, 1, 0, 0.2), (0, 0.38, 0.2, 1), (0.38, 1, 0.2, 1)]
    classes = [Points(x[good], y[good], 0, "是"), Points(x[~good], y[~good], 1, "否")]
    shaded = [Regions(boxes, values=[0.4, 0.7, 1.3]), Points(x, y, values=x + y)]
    days = 19000 + 700 * x
    step = Line([19000, 19266, 19266, 19700], [5.5, 5.5, 8.5, 8.5], 1, "prediction")
    steps = [Points(days, 5 + 3 * (x > 0.38) + y, 0, "rows"), step]
    residuals = [Points(x * 2e6, (y - 0.5) * 1e5), Guide("y", 0)]
    alphas = [Line([1e-4, 1e-3, 0.01, 0.1], [0.3, 0.22, 0.2, 0.4]), Guide("x", 0.01, "chosen α")]
    importance = [Bars([0.381, 0.243, 0.212, 0.119, 0.045, 0])]
    density, sugar = Axis("密度"), Axis("含糖率")
    return [
        Plot("importance", "Importance", Axis("share"), Axis(None, ticks=COLUMNS), importance),
        Plot("regions", "Decision regions", density, sugar, [Regions(boxes, [1, 1, 0]), *classes]),
        Plot("shaded", "Predicted values", density, sugar, shaded, "price ($)"),
        Plot("steps", "Steps", Axis("day", "date"), Axis("price in $ or US$"), steps),
        Plot("residuals", "Residuals", Axis("predicted"), Axis("residual"), residuals),
        Plot("alphas", "Pruning", Axis("α", "log"), Axis("error"), alphas),
    ]


def watermelon(with_plots: bool = True) -> Working:
    nodes: list[TreeNode] = []
    steps = grow(ROWS, nodes)
    confusion = [["是", 7, 1, percent(7 / 8)], ["否", 2, 7, percent(7 / 9)]]
    return Working(
        "西瓜数据集 2.0：ID3 决策树",
        [
            Sentence(say("language.choose_from", names=listing(COLUMNS))),
            Sentence("编号 names each row, so it was left out.", "notice"),
            Section("model", "决策树", [Tree("tree", nodes, "由 17 行数据学得的决策树")]),
            Section("growing", "生长过程", steps),
            Section(
                "scores", "Scores", [Table("confusion", ["", "是", "否", "recall"], confusion)]
            ),
            Section("plots", "Plots", plots() if with_plots else [Sentence("None.")]),
        ],
    )


def chain(levels: int) -> Tree:
    """A tree with one leaf and one further test at each level."""
    nodes = [TreeNode(None, None, "x0", kind="test")]
    for level in range(1, levels + 1):
        parent = len(nodes) - 1
        nodes.append(TreeNode(parent, f"≤ {level}", "yes", colour=0))
        nodes.append(TreeNode(parent, f"> {level}", f"x{level}", kind="test"))
    return Tree("chain", nodes)


def random_tree(leaves: int, widest: int, labels: list[str], seed: int = 0) -> Tree:
    """Nodes have up to `widest` branches, and the path to the last leaf is marked."""
    random = np.random.default_rng(seed)
    nodes: list[TreeNode] = []
    stack: list[tuple[int | None, int, bool]] = [(None, leaves, True)]
    while stack:
        parent, count, is_marked = stack.pop()
        edge = None if parent is None else str(random.choice(labels))
        label, detail = str(random.choice(labels)), f"{count * 37} rows"
        if count == 1:
            kind = "folded" if random.random() < 0.2 else "leaf"
            colour = int(random.integers(4))
            nodes.append(TreeNode(parent, edge, label, detail, kind, colour, is_marked))
            continue
        cuts = np.sort(random.permutation(np.arange(1, count))[: widest - 1])
        for place, share in enumerate(np.diff([0, *cuts, count])):
            stack.append((len(nodes), int(share), is_marked and place == 0))
        nodes.append(TreeNode(parent, edge, label, detail, "test", None, is_marked))
    return Tree("random", nodes)
