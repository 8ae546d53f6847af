"""Cities and the distances between them, from whatever table a user has."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import polars as pl

from chalklearn.language import ChalkError, listing, suggestion
from chalklearn.table.intake import Array, as_source, is_pandas
from chalklearn.table.kinds import parse_column
from chalklearn.table.names import match_column
from chalklearn.table.spelling import as_text

FEWEST_CITIES = 3
MOST_CITIES = 60
EARTH_RADIUS = 6371.0088  # the mean, in km
KINDS = ("coordinates", "distances")

NUMBERING = re.compile(r"(?i)id|no\.?|#|n|index|number|city|node|name|编号|序号|城市|名称")
AXES = re.compile(r"(?i)(?:坐标)?\s*([xyz])(?:\s*(?:坐标|[(（_ ].*))?|([横纵])坐标.*")
LATITUDE = re.compile(r"(?i)(?:.*[\W_])?(?:lat|latitude)(?![a-z]).*|.*(?:纬度|[北南]纬).*")
LONGITUDE = re.compile(
    r"(?i)(?:.*[\W_])?(?:lon|lng|long|longitude)(?![a-z]).*|.*(?:经度|[东西]经).*"
)


@dataclass(frozen=True)
class Cities:
    """`distances[a, b]` is from a to b. `places` has a column for each of `axes`, if any."""

    names: list[str]
    distances: Array
    form: Literal["plane", "globe", "table"]
    places: Array
    axes: list[str]

    @property
    def is_symmetric(self) -> bool:
        return bool(np.allclose(self.distances, self.distances.T, rtol=1e-12, atol=0))


def read_cities(table: Any, kind: str | None) -> Cities:
    if kind not in (None, *KINDS):
        raise ChalkError(
            "bad_choice", name="kind", value=str(kind), hint=suggestion(str(kind), KINDS)
        )
    columns, has_header = _columns(table)
    if kind is None and _has_numbered_edges(columns):
        raise ChalkError("neural.tour_numbered_edges")
    count = len(columns[0])
    if not FEWEST_CITIES <= count <= MOST_CITIES:
        raise ChalkError("neural.tour_count", count=count, least=FEWEST_CITIES, most=MOST_CITIES)
    labels, numbers = _parted(columns, kind)
    names = _names(labels, count)
    if kind == "distances" or (kind is None and _is_table(numbers, names)):
        if labels is None and has_header and len(numbers) == count:
            names = [column.name for column in numbers]
        return _from_distances(names, numbers)
    return _from_coordinates(names, numbers)


def _columns(table: Any) -> tuple[list[pl.Series], bool]:
    """A dict may also give each city its coordinates, or its distances by name."""
    labels = None
    if isinstance(table, Mapping) and table:
        if not all(
            hasattr(each, "__len__") and not isinstance(each, str) for each in table.values()
        ):
            raise ChalkError("neural.tour_not_a_table")
        if all(isinstance(each, Mapping) for each in table.values()):
            labels, table = list(table), list(table.values())
            if {key for row in table for key in row} <= set(labels):
                table = [{key: row.get(key) for key in labels} for row in table]
        elif _is_by_city(table):
            labels, table = list(table), [list(each) for each in table.values()]
    elif is_pandas(table) and list(table.index) != list(range(len(table))):
        labels = list(table.index)
    try:
        source = as_source(table)
    except ChalkError:
        raise
    except (TypeError, ValueError):
        raise ChalkError("neural.tour_not_a_table") from None
    names = source.names or [str(j + 1) for j in range(source.shape[1])]
    columns = [source.column(j, name, infer=True) for j, name in enumerate(names)]
    columns = [
        parse_column(each) if each.dtype == pl.String and j else each
        for j, each in enumerate(columns)
    ]
    if labels and all(map(_is_numeric, columns)):
        columns.insert(0, pl.Series("", list(map(str, labels))))
    return columns, source.names is not None


def _has_numbered_edges(columns: Sequence[pl.Series]) -> bool:
    """A row and a column of headings 1, 2, 3, … would pass for the distances of one more city."""
    if not len(columns[0]) == len(columns) > FEWEST_CITIES:
        return False
    top, side = [column[0] for column in columns], columns[0].to_list()
    return top == side and top in ([None, *range(n, n + len(top) - 1)] for n in (0, 1))


def _is_by_city(table: Mapping[Any, Any]) -> bool:
    """`{"A": (0, 1), …}`, and not `{"x": […], "y": […]}`."""
    has_text = any(isinstance(cell, str) for each in table.values() for cell in each)
    is_named_by_axis = all(AXES.fullmatch(str(key)) for key in table)
    return not (has_text or is_named_by_axis) and len(table) >= max(map(len, table.values()))


def _is_numeric(column: pl.Series) -> bool:
    return column.dtype.is_numeric() or column.null_count() == len(column)


def _parted(columns: list[pl.Series], kind: str | None) -> tuple[pl.Series | None, list[pl.Series]]:
    """The column that names the cities, and those of numbers. A numbering is not a coordinate."""
    numbers = [column for column in columns if _is_numeric(column)]
    words = [column for column in columns if not _is_numeric(column)]
    for column in words:
        if column.dtype == pl.String and _is_mostly_numbers(column) and column is not columns[0]:
            parse_column(column, "numeric")  # says which cell is not a number
    if len(numbers) > 2 or (numbers and NUMBERING.fullmatch(numbers[0].name)):
        first, count = numbers[0], len(numbers[0])
        counts_up = first.to_list() in (list(range(count)), list(range(1, count + 1)))
        is_square = len(numbers) == count and kind != "coordinates" and first[0] == 0
        is_extra = counts_up and not is_square and not AXES.fullmatch(first.name)
        if is_extra or NUMBERING.fullmatch(first.name) or len(numbers) == count + 1 > 4:
            words.append(numbers.pop(0))
    distinct = [column for column in words if column.n_unique() == len(column)]
    return next(iter(distinct or words), None), numbers


def _is_mostly_numbers(column: pl.Series) -> bool:
    return 2 * column.cast(pl.Float64, strict=False).count() > len(column)


def _names(labels: pl.Series | None, count: int) -> list[str]:
    if labels is None:
        return [str(i + 1) for i in range(count)]
    if labels.null_count():
        raise ChalkError("neural.tour_no_name", row=int(labels.is_null().arg_max() or 0) + 1)
    names = as_text(labels).to_list()
    name, times = Counter(names).most_common(1)[0]
    if times > 1:
        raise ChalkError("neural.tour_same_name", name=name)
    return names


def _matrix(numbers: Sequence[pl.Series]) -> Array:
    return np.column_stack([column.cast(pl.Float64).to_numpy() for column in numbers])


def _is_table(numbers: Sequence[pl.Series], names: Sequence[str]) -> bool:
    """Three cities with three numbers each could be either, so the diagonal decides. That of
    a larger table may also hold a huge number for "never".
    """
    if not numbers or any(AXES.fullmatch(each.name) and each.name not in names for each in numbers):
        return False
    if _matching(numbers, LATITUDE) and _matching(numbers, LONGITUDE):
        return False
    if len(numbers) > 3 and 2 * sum(bool(match_column(it.name, names)) for it in numbers) > len(
        names
    ):
        return True
    if len(numbers) != len(names):
        return False
    matrix = np.nan_to_num(_matrix(numbers))
    diagonal = np.diag(matrix)
    is_never = diagonal >= matrix[~np.eye(len(names), dtype=bool)].max()
    return bool(((diagonal == 0) | (is_never & (len(names) > 3))).all())


def _matching(numbers: Sequence[pl.Series], pattern: re.Pattern[str]) -> list[pl.Series]:
    return [column for column in numbers if pattern.fullmatch(column.name.strip())]


def _from_distances(names: list[str], numbers: list[pl.Series]) -> Cities:
    """Columns are matched to rows by name, where they have the same names. One triangle will do."""
    if len(numbers) != len(names):
        raise ChalkError("neural.tour_not_square", rows=len(names), columns=len(numbers))
    by_name = {match_column(column.name, names): column for column in numbers}
    if set(by_name) == set(names):
        numbers = [by_name[name] for name in names]
    else:
        found = [match_column(column.name, names) for column in numbers]
        is_astray = any(name not in (None, own) for name, own in zip(found, names, strict=True))
        if is_astray and None in found and not any(name.isdigit() for name in names):
            raise ChalkError("neural.tour_no_such_row", column=numbers[found.index(None)].name)
    distances = _matrix(numbers)
    # A diagonal may hold 0, nothing, or a huge number that stands for "never".
    np.fill_diagonal(distances, 0)
    for half in (np.triu(distances), np.tril(distances)):
        if not np.nan_to_num(half).any():
            distances = np.where(half == 0, distances, np.nan)
            distances = np.fmax(distances, distances.T)
            break
    for a, b in np.argwhere(~(np.isfinite(distances) & (distances >= 0))):
        raise ChalkError("neural.tour_bad_distance", first=names[a], second=names[b])
    # Cities in one place are equally far from all the others. Any other 0 may mean "no road".
    for a, b in np.argwhere(distances == 0):
        if not np.allclose(distances[a], distances[b]):
            raise ChalkError("neural.tour_zero_distance", first=names[a], second=names[b])
    return Cities(names, distances, "table", np.empty((len(names), 0)), [])


def _from_coordinates(names: list[str], numbers: list[pl.Series]) -> Cities:
    globe = [*_matching(numbers, LONGITUDE)[:1], *_matching(numbers, LATITUDE)[:1]]
    named = _one_for_each_axis(numbers)
    chosen = globe if len(globe) == 2 else named if len(named) >= 2 else numbers
    axes = [column.name for column in chosen]
    # A third column with a name of its own is as likely a population as a height.
    is_plain = chosen is named or all(name.isdigit() for name in axes)
    if not 2 <= len(chosen) <= 2 + is_plain or (len(globe) == 1 and chosen is numbers):
        found = listing([column.name for column in numbers], "set", limit=8)
        raise ChalkError("neural.tour_which_columns", count=len(numbers), names=found)
    places = _matrix(chosen)
    for city, axis in np.argwhere(~(np.abs(places) < 1e150)):
        raise ChalkError("neural.tour_bad_coordinate", city=names[city], column=axes[axis])
    if chosen is globe:
        return Cities(names, _great_circles(names, places), "globe", places, axes)
    apart = np.hypot.reduce(places[:, None] - places, axis=2)
    return Cities(names, apart, "plane", places, axes)


def _one_for_each_axis(numbers: Sequence[pl.Series]) -> list[pl.Series]:
    """Beside x, `x_old` is not another dimension. Without x, two such columns are left unchosen."""
    axes: dict[str, list[pl.Series]] = {}
    for column in numbers:
        if found := AXES.fullmatch(column.name.strip()):
            axes.setdefault((found[1] or found[2]).lower(), []).append(column)
    chosen = [
        [column for column in rivals if column.name.strip().lower() == axis] or rivals
        for axis, rivals in axes.items()
    ]
    return [rivals[0] for rivals in chosen] if all(len(it) == 1 for it in chosen) else []


def _great_circles(names: Sequence[str], degrees: Array) -> Array:
    """In km, by the haversine formula."""
    for city in np.flatnonzero((np.abs(degrees) > (360, 90)).any(axis=1)).tolist():
        raise ChalkError("neural.tour_off_the_globe", city=names[city])
    east, north = np.radians(degrees).T
    across = np.sin((east[:, None] - east) / 2) ** 2 * np.outer(np.cos(north), np.cos(north))
    haversine = np.sin((north[:, None] - north) / 2) ** 2 + across
    return 2 * EARTH_RADIUS * np.arcsin(np.sqrt(np.clip(haversine, 0, 1)))
