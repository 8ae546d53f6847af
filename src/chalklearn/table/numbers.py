"""Numbers as people write them: `1,234.5`, `1.234,5`, `12%`, `¥1,200`, `(7.5)`, `１２`."""

import re

import polars as pl

MARKS = (".", ",")

# Not Unicode's NFKC, which would also turn 10² into 102 and ① into 1.
_ASCII = dict(
    zip(
        "０１２３４５６７８９．，％＋－（）＄￥−–’\xa0\u2009\u202f",
        "0123456789.,%+-()$¥--'   ",
        strict=True,
    )
)
_NARROW = str.maketrans(_ASCII)
_PARTS = (
    r"^(?P<open>\(?)(?P<sign>[+-]?)(?P<currency>[¥$€£]?) ?(?P<inner>-?)"
    r"(?P<digits>[0-9.,' ]*[0-9]\.?)(?P<power>(?:[eE][+-]?[0-9]+)?)"
    r" ?(?P<unit>[%€元]?)(?P<close>[-)]?)$"
)
_NUMBER = re.compile(_PARTS)
_GROUPED = {
    ".": r"^([0-9]*|[1-9][0-9]{0,2}([,' ][0-9]{3})+)(\.[0-9]*)?$",
    ",": r"^([0-9]*|[1-9][0-9]{0,2}([.' ][0-9]{3})+)(,[0-9]+)?$",
}
_INFINITE = r"(?i)^[+-]?(inf|infinity|∞)$"
_SURE_POINT = re.compile(r"(?![+-]?[1-9]\d{0,2}\.\d{3}$)[+-]?\d*(\.\d|\d[eE])[\deE+-]*", re.ASCII)
_MOST_DIGITS = 15  # what a float64, and so Excel, always keeps


def narrow(text: str) -> str:
    """The text with full-width digits and typographic signs as ASCII."""
    return text if text.isascii() else text.translate(_NARROW)


def looks_numeric(cell: str) -> bool:
    return _NUMBER.match(narrow(cell)) is not None


def proves_point(cell: str) -> bool:
    """True of `1.5` and `0.125`, but not of `1.125`, which is over a thousand in Germany."""
    return _SURE_POINT.fullmatch(cell) is not None


def has_codes(cells: pl.Series) -> bool:
    """Whether some cell would lose digits as a number, as `007` and an identity number would."""
    return cells.str.contains(rf"^(0[0-9]+|[+-]?[0-9]{{{_MOST_DIGITS + 1},}})$").any()


def lost_digits(values: pl.Series, cells: pl.Series) -> bool:
    """As `has_codes`, but quicker, given the cells as whole numbers."""
    if has_long_numbers(values):
        return True
    return not values.cast(pl.String).equals(cells) and has_codes(cells)


def has_long_numbers(values: pl.Series) -> bool:
    """Whether a column that was read as whole numbers should have been left as codes."""
    if values.dtype != pl.Int64:
        return False
    return any(len(str(end).lstrip("-")) > _MOST_DIGITS for end in (values.min(), values.max()))


def cast_numbers(plain: pl.Series) -> pl.Series:
    """Int64 if every number is written as a whole one, else Float64; null for other text."""
    whole = plain.cast(pl.Int64, strict=False)
    if whole.null_count() == plain.null_count():
        return whole
    real = plain.cast(pl.Float64, strict=False)
    return whole if whole.null_count() == real.null_count() else real


def number_parts(cells: pl.Series) -> pl.DataFrame:
    """Each cell's sign, digits, unit and so on; all null where it is not shaped like a number."""
    return cells.str.replace_many(_ASCII).str.extract_groups(_PARTS).struct.unnest()


def read_numbers(cells: pl.Series) -> dict[str, pl.Series]:
    """Decimal mark → the value of each cell under that mark, null where it has none."""
    parts = number_parts(cells).with_columns(infinite=cells.str.contains(_INFINITE))
    return {mark: cast_numbers(parts.select(_plain(mark)).to_series()) for mark in MARKS}


def _plain(mark: str) -> pl.Expr:
    """The parts put together again as a program writes a number."""
    signs = pl.concat_str("open", "sign", "inner", "close")
    digits = pl.col("digits").str.replace_all(f"[^0-9{mark}]", "").str.replace(",", ".")
    # Moving the point in the text gives 0.07 for 7%, where dividing could miss by a last bit.
    hundredths = pl.when(pl.col("unit") == "%").then(pl.lit("e-2")).otherwise(pl.lit(""))
    minus = pl.when(signs.is_in(["", "+"])).then(pl.lit("")).otherwise(pl.lit("-"))
    valid = pl.col("digits").str.contains(_GROUPED[mark]) & signs.is_in(["", "+", "-", "()"])
    if mark == ",":  # Prices in these currencies have a decimal point.
        valid &= ~pl.concat_str("currency", "unit").str.contains("[¥$£元]")
    number = pl.concat_str(minus, digits, "power", hundredths)
    return pl.when("infinite").then(pl.lit("inf")).when(valid).then(number)
