"""Looking over a table before learning: identifiers, the task, and columns that give it away."""

import re
from typing import Literal, TypeAlias

import polars as pl

Task: TypeAlias = Literal["classify", "regress"]

# id, no., index and their kin; student_id and StudentID; 编号, 学号, 订单号; or no name at all.
IDENTIFIER = re.compile(
    r"(?i:(.*[\W_])?(id|no\.?|nr\.?)|index|idx|#|№|row|rownames?|row[\W_]?(number|num)|serial|s/?n"
    r"|unnamed: ?\d+|column_\d+|)"
    r"|.*[a-z\u4e00-\u9fff](ID|Id)"
    r"|.*([编序学工考证单账卡座位籍机户]号|号码|编码)"
)
MOST_CODES = 10  # a target of whole numbers with more values than this is a quantity
SAMPLE = 2_000


def is_identifier(column: pl.Series) -> bool:
    """All its values differ, and it is text, or whole numbers under an identifier's name."""
    values = identifying_values(column)
    return values is not None and seldom_repeat(column, len(column), len(values), values.n_unique())


def identifying_values(column: pl.Series) -> pl.Series | None:
    """The cells that are not gaps; None unless they are of a sort that could name rows."""
    if column.dtype in (pl.String, pl.Categorical):
        return column.drop_nulls()
    if not (column.dtype.is_numeric() and IDENTIFIER.fullmatch(_unpadded(column.name))):
        return None
    values = column.drop_nans().drop_nulls() if column.dtype.is_float() else column.drop_nulls()
    return values if (values.cast(pl.Float64) % 1 == 0).all() else None


def seldom_repeat(column: pl.Series, rows: int, values: int, distinct: int) -> bool:
    """Of a column with these counts. In a long one, one repeat in twenty is allowed: real lists
    have repeated rows.
    """
    is_strict = _unpadded(column.name).startswith("column_") and column.dtype.is_numeric()
    return values >= max(2, rows / 2) and distinct >= values - (0 if is_strict else values // 20)


def _unpadded(name: str) -> str:
    return re.sub(r"(?<![ -~])\s+", "", name.strip())  # 序 号 is padded to fill its cell


def infer_task(target: pl.Series) -> Task:
    """Numbers are classes if they have two values, or a few whole values that repeat."""
    if not target.dtype.is_numeric():
        return "classify"
    distinct = target.n_unique()
    few = distinct <= min(MOST_CODES, len(target) / 2) and (target % 1 == 0).all()
    return "classify" if few or distinct == 2 else "regress"


def gives_away(column: pl.Series, target: pl.Series, task: Task) -> bool:
    """Whether the column alone settles the target in every row."""
    pair = pl.DataFrame([column.alias("x"), target.alias("y")])
    # Nearly every column fails on a few rows already, which spares a pass over all of them.
    stride = len(pair) // SAMPLE
    return (stride < 2 or _settles(pair.gather_every(stride), task)) and _settles(pair, task)


def _settles(pair: pl.DataFrame, task: Task) -> bool:
    x = pair["x"]
    if not (x.dtype.is_numeric() or x.dtype.is_temporal()):
        return pair.n_unique() == x.n_unique() <= len(pair) / 2
    pair = pair.with_columns(pl.col("x").to_physical().cast(pl.Float64).fill_nan(None))
    if task == "regress":
        correlation = pair.select(pl.corr("x", "y")).item()
        return not pair["x"].has_nulls() and abs(correlation or 0) > 1 - 1e-9
    # Each class has a stretch of the column to itself. Gaps count as the highest value.
    x_or_top = pl.col("x").fill_null(float("inf"))
    ranges = pair.group_by("y").agg(low=x_or_top.min(), high=x_or_top.max()).sort("low")
    return 1 < len(ranges) <= len(pair) / 2 and bool(
        (ranges["high"][:-1] < ranges["low"][1:]).all()
    )
