"""Which of the five ways of keeping baskets a table is in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from chalklearn.discovery.itemsets.joining import SAMPLE, marks_in
from chalklearn.discovery.itemsets.settings import check_whole
from chalklearn.language import ChalkError, listing, suggestion
from chalklearn.table import gaps
from chalklearn.table.names import find_column
from chalklearn.table.spelling import as_text

FORMS = ("auto", "rows", "joined", "long", "onehot", "table")
PRESENT = ("1", "true", "t", "yes", "y", "x", "是", "有", "√", "✓", "✔")
ABSENT = ("0", "false", "f", "no", "n", "-", "否", "无", "×", "✗")

_CODE = r"[\W_]*(id|no|nr|num|number|code|key)\.?"
_CHINESE_CODE = r"(id|号|编号|编码|号码|代码)"
# Names of a column that says which basket a row is, from the surest to the least sure.
BASKET_NAMES = (
    re.compile(
        rf"(?i)tid|(.*[\W_])?(order|invoice|trans(action)?|txn?|basket|receipt|bill|cart|ticket"
        rf"|session|visit)s?({_CODE})?|.*(订单|交易|事务|小票|流水|购物篮|单据|发票){_CHINESE_CODE}?"
        r"|.*单号"
    ),
    re.compile(
        rf"(?i)(customer|member|user|client|student|patient|person)({_CODE})?"
        rf"|(顾客|客户|会员|用户|学生|患者){_CHINESE_CODE}?|学号"
    ),
    re.compile(
        r"(?i:(.*[\W_])?(id|no\.?)|index|#|rownames?|unnamed: ?\d+)|.*[a-z]I[Dd]|.*[编序]号"
    ),
)
ITEM_NAME = re.compile(
    r"(?i)(.*[\W_])?(items?(et)?s?|products?|goods|articles?|sku|stock(?=.?code)|description|tags?"
    r"|purchases?|courses?|movies?|books?|ingredients?|symptoms?|keywords?)"
    rf"({_CODE}|[\W_]*(name|description|list|bought|purchased)s?)?"
    rf"|.*(商品|物品|产品|货品|菜品|药品|项目|项集|品名|课程|标签|关键词)(名称?|{_CHINESE_CODE})?"
    r"(的?列表|清单|明细)?|项"
)
NAMELESS = re.compile(r"column_\d+")


@dataclass(frozen=True)
class Layout:
    """What the user says about where the baskets are."""

    form: str = "auto"
    basket: str | Sequence[str] | None = None
    item: str | None = None
    item_separator: str | None = None
    bins: int = 3
    keep_case: bool = False

    def __post_init__(self) -> None:
        if self.form not in FORMS:
            hint = suggestion(str(self.form), FORMS)
            raise ChalkError("bad_choice", name="form", value=str(self.form), hint=hint)
        check_whole("bins", self.bins, least=2)
        if self.item and self.form not in ("auto", "joined", "long"):
            raise ChalkError("discovery.items_no_item_column", form=self.form)


@dataclass(frozen=True)
class Plan:
    """`keys` name the baskets, and `columns` hold the items."""

    form: str
    keys: Sequence[str]
    columns: Sequence[str]


def plan(frame: pl.DataFrame, layout: Layout) -> Plan:
    names, form = frame.columns, layout.form
    typed = [layout.basket] if isinstance(layout.basket, str | int) else layout.basket or []
    keys = [find_column(str(name), names) for name in typed]
    item = None if layout.item is None else find_column(str(layout.item), names)
    if item in keys:
        raise ChalkError("discovery.items_same_column", name=item)
    labels = keys or [c.name for c in frame if c.name != item and _labels_rows(c, names)]
    rest = [name for name in names if name not in labels] or names
    holders = [item] if item else _item_columns(frame, rest)
    if form == "auto" and not (keys or item) and (slots := _item_slots(frame)):
        return Plan("rows", [name for name in labels if name not in slots], slots)
    if form == "auto":
        form = _recognised(frame, rest, holders, keys, layout)
    if form == "long":
        return _long(frame, keys, holders)
    if form == "joined":
        return Plan(form, [], [_the_one(holders or rest, "item")])
    return Plan(form, [name for name in labels if name not in rest], rest)


def _recognised(
    frame: pl.DataFrame, rest: list[str], holders: list[str], keys: list[str], layout: Layout
) -> str:
    if keys and frame.select(keys).is_duplicated().any():
        return "long"
    sample = frame.select(rest).gather_every(len(frame) // SAMPLE + 1)
    if not layout.item and all(map(_is_ticks, frame.select(rest))):
        return "onehot"
    if len(holders) == 1 and (layout.item_separator or _is_joined(frame[holders[0]])):
        return "joined"
    if not layout.item and _is_rows(sample):
        return "rows"
    if _basket_columns(frame, holders) and (holders or len(rest) == 2):
        return "long"
    if len(holders) == 1 and (len(rest) == 1 or _is_joined(frame[holders[0]], " ")):
        return "joined"
    if layout.item:
        return "long"
    if _is_amounts(sample):
        return "onehot"
    if frame.width == 2 and _may_be_long(frame):
        if all(map(NAMELESS.fullmatch, frame.columns)):
            return "long"
        first, second = frame.columns
        raise ChalkError("discovery.items_long_or_table", first=first, second=second)
    return "table"


def _labels_rows(column: pl.Series, names: list[str]) -> bool:
    """It has another value in each row, and a name like `id` or else stands first and is text."""
    if column.dtype.is_nested() or len(names) == 1 or ITEM_NAME.fullmatch(column.name):
        return False
    is_named = any(pattern.fullmatch(column.name.strip()) for pattern in BASKET_NAMES)
    is_first = column.name == names[0] and len(column) > 2
    if is_first and column.dtype.is_integer() and NAMELESS.fullmatch(column.name):
        is_named = bool((column.cast(pl.Int64).diff() == 1).all())
    if not (is_named or (is_first and _is_text(column))):
        return False
    return column.n_unique() == len(column) and (is_named or not _is_joined(column))


def _is_text(column: pl.Series) -> bool:
    return column.dtype in (pl.String, pl.Categorical, pl.Enum)


def _item_columns(frame: pl.DataFrame, rest: list[str]) -> list[str]:
    """The likeliest columns of items. A product's name is preferred to its code."""
    lists = [name for name in rest if frame[name].dtype in (pl.List, pl.Array)]
    named = [name for name in rest if ITEM_NAME.fullmatch(name.strip())]
    worded = [name for name in named if not re.search(f"(?i)({_CODE}|{_CHINESE_CODE}|sku)$", name)]
    return lists or worded or named or (rest if len(rest) == 1 else [])


def _item_slots(frame: pl.DataFrame) -> list[str]:
    """`item 1`, `item 2`, … wherever they stand, unless they repeat answers as a survey does."""
    stems = {name: re.sub(r"[\W_]*\d+$", "", name) for name in frame.columns}
    slots = [name for name, stem in stems.items() if stem != name and ITEM_NAME.fullmatch(stem)]
    if len({stems[name] for name in slots}) != 1 or len(slots) < 2:
        return []
    sample = frame.select(slots).head(200)
    if not all(_is_text(c) or c.null_count() == len(c) for c in sample) or _is_ticks(sample[:, 0]):
        return []
    rows = [[cell for cell in row if cell] for row in sample.rows()]
    repeats = sum(len(row) - len(set(row)) for row in rows)
    return slots if repeats <= 0.02 * sum(map(len, rows)) else []


def _is_joined(column: pl.Series, marks: str | None = None) -> bool:
    if not _is_text(column):
        return column.dtype in (pl.List, pl.Array)
    found, share = marks_in(column.cast(pl.String))
    return share > 1 / 3 and (found == marks if marks else found != " ")


def _is_ticks(column: pl.Series) -> bool:
    if column.dtype.is_nested():
        return False
    parts = column.head(100), column  # most columns fail at once
    words = (gaps.tidy(as_text(part.unique())).str.to_lowercase() for part in parts)
    return all(each.is_in([*PRESENT, *ABSENT]).all() for each in words)


def _is_amounts(frame: pl.DataFrame) -> bool:
    """Quantities bought: whole numbers, and in most columns mostly none."""
    if frame.width < 3 or not all(dtype.is_numeric() for dtype in frame.dtypes):
        return False
    cells = frame.cast(pl.Float64).fill_nan(0).fill_null(0).to_numpy()
    is_whole = ((cells >= 0) & (cells % 1 == 0)).all()
    return bool(is_whole and (cells == 0).any(axis=0).all() and (cells == 0).mean() > 0.5)


def _is_rows(frame: pl.DataFrame) -> bool:
    if frame.width < 2 or any(d.is_nested() or d == pl.Boolean for d in frame.dtypes):
        return False
    cells = pl.DataFrame([gaps.tidy(as_text(column)) for column in frame])
    numbered = len({re.sub(r"\d+", "", name) for name in frame.columns}) == 1
    rows = [[cell or "" for cell in row] for row in cells.head(200).rows()]
    return look_like_baskets(rows, may_be_even=numbered and all(map(_is_text, frame)))


def look_like_baskets(rows: Sequence[Sequence[str]], may_be_even: bool) -> bool:
    """Rows are filled from the left, seldom repeat a value, and share values across columns."""
    filled = [[cell for cell in row if cell] for row in rows]
    if len(set(map(len, filled))) == 1 and not may_be_even:
        return False
    packed = sum(all(row[: len(own)]) for row, own in zip(rows, filled, strict=True))
    repeats = sum(len(own) - len(set(own)) for own in filled)
    placed = {(at, cell) for own in filled for at, cell in enumerate(own)}
    is_shared = len({cell for _, cell in placed}) < 0.9 * len(placed)
    return is_shared and packed >= 0.9 * len(rows) and repeats <= 0.15 * sum(map(len, filled))


def _basket_columns(frame: pl.DataFrame, holders: Sequence[str]) -> list[str]:
    """The columns with the surest names, of those whose values repeat."""
    others = [n for n in frame.columns if n not in holders and not ITEM_NAME.fullmatch(n.strip())]
    for pattern in BASKET_NAMES:
        if named := [name for name in others if pattern.fullmatch(name.strip())]:
            return [name for name in named if frame[name].n_unique() < len(frame)]
    return []


def _may_be_long(frame: pl.DataFrame) -> bool:
    """Both columns repeat, but hardly ever together."""
    if any(column.dtype.is_float() or column.n_unique() == len(frame) for column in frame):
        return False
    is_quantities = all(d.is_numeric() for d in frame.dtypes) and not frame[:, 0].is_sorted()
    return frame.n_unique() >= 0.9 * len(frame) and not is_quantities


def _long(frame: pl.DataFrame, keys: list[str], holders: list[str]) -> Plan:
    if not keys:
        others = [name for name in frame.columns if name not in holders]
        likely = _basket_columns(frame, holders) or (others[:1] if frame.width == 2 else others)
        keys = [_the_one(likely, "basket")]
    others = [name for name in frame.columns if name not in keys]
    return Plan("long", keys, [_the_one([n for n in holders if n in others] or others, "item")])


def _the_one(names: Sequence[str], role: str) -> str:
    if len(names) == 1:
        return names[0]
    if not names:
        raise ChalkError("discovery.items_two_columns")
    key = "discovery.items_which_item" if role == "item" else "discovery.items_which_basket"
    raise ChalkError(key, names=listing(names, limit=12))
