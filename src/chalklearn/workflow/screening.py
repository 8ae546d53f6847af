"""Looking over a table before learning: identifiers, the task, and columns that give it away."""

import re
from typing import Literal, TypeAlias

import numpy as np
import polars as pl

from chalklearn.table.intake import Array
from chalklearn.table.spelling import as_text
from chalklearn.table.words import words_of

Task: TypeAlias = Literal["classify", "regress"]

# id, no., index and their kin; student_id and StudentID; 编号, 学号, 订单号; or no name at all.
IDENTIFIER = re.compile(
    r"(?i:(.*[\W_])?(id|no\.?|nr\.?)|index|idx|#|№|row|rownames?|row[\W_]?(number|num)|serial|s/?n"
    r"|unnamed: ?\d+|column_\d+|)"
    r"|.*[a-z\u4e00-\u9fff](ID|Id)"
    r"|.*([编序学工考证单账卡座位籍机户]号|号码|编码)"
)
MOST_CODES = 10  # a target of whole numbers with more values than this is a quantity
FEW_WORDS = 20  # so many categories are plausible, however short the table
SAMPLE = 2_000


def is_identifier(column: pl.Series) -> bool:
    """Its values seldom repeat, and are text, or whole numbers under an identifier's name."""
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
    """Of a column with these counts. Text need only differ in most cells, as people's names do: a
    model could do nothing with it but learn the rows by heart.
    """
    if not column.dtype.is_numeric() and distinct > max(FEW_WORDS, values / 2):
        return True
    return is_key(column, rows, values, distinct)


def is_key(column: pl.Series, rows: int, values: int, distinct: int) -> bool:
    """Whether it tells the rows apart. One repeat in twenty is allowed: real lists have them."""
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


def giveaways(table: pl.DataFrame, target: pl.Series, task: Task) -> list[str]:
    """The columns that alone settle the target in every row."""
    # Nearly every column fails on a few rows already, which spares a pass over all of them.
    if len(target) > 2 * SAMPLE:
        rows = np.arange(0, len(target), len(target) // SAMPLE)
        table = pl.DataFrame([table[name] for name in _settling(table[rows], target[rows], task)])
    return _settling(table, target, task) if table.width else []


def _settling(table: pl.DataFrame, target: pl.Series, task: Task) -> list[str]:
    numbers = target.to_numpy().astype(np.float64) if task == "regress" else None
    codes = _codes(target)
    return [column.name for column in table if _settles(column, codes, numbers)]


def _codes(column: pl.Series) -> Array:
    """Equal cells get equal numbers, from 0 up with none left out. So do gaps."""
    words = words_of(column if column.dtype.is_numeric() else as_text(column.alias("x")))
    return np.unique(words.places if words else column.to_numpy(), return_inverse=True)[1]


def _settles(column: pl.Series, codes: Array, numbers: Array | None) -> bool:
    """The target is given as `codes`, and for a regression as `numbers` too."""
    dtype, half = column.dtype, len(codes) / 2
    if not (dtype.is_numeric() or dtype.is_temporal()):
        groups = _codes(column)
        usual = np.empty(groups.max() + 1, np.int64)
        usual[groups] = codes
        return len(usual) <= half and bool((usual[groups] == codes).all())
    column = column if dtype.is_numeric() else column.alias("x").to_physical()
    x = column.to_numpy().astype(np.float64)
    if numbers is not None:
        with np.errstate(all="ignore"):  # a gap or a constant gives NaN, which is no leak
            x, y = x - x.mean(), numbers - numbers.mean()
            return bool(abs(x @ y) / np.sqrt(x @ x) / np.sqrt(y @ y) > 1 - 1e-9)
    # Each class has a stretch of the column to itself. Gaps count as the highest value.
    x[np.isnan(x)] = np.inf
    low, high = np.full(codes.max() + 1, np.inf), np.full(codes.max() + 1, -np.inf)
    np.minimum.at(low, codes, x)
    np.maximum.at(high, codes, x)
    order = low.argsort()
    return 1 < len(low) <= half and bool((high[order[:-1]] < low[order[1:]]).all())
