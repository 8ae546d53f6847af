"""What we write is safe in Excel, and reads back the same."""

import csv
import io
import zipfile
from datetime import date, datetime

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from chalklearn.language import ChalkError
from chalklearn.table.writer import check_writable, csv_text, write_table

SUFFIXES = [".csv", ".tsv", ".xlsx", ".parquet"]
TEXTS = ["=1+1", "@x", "+a", "-2+3", "'=x", "-5", "-", "007", "110101199003070011"]


def test_csv_has_a_bom_and_no_formulas(tmp_path):
    frame = pl.DataFrame({"=预测": TEXTS, "n": [-1.5] * len(TEXTS)})
    write_table(frame, path := tmp_path / "out.CSV")
    assert path.read_bytes() == b"\xef\xbb\xbf" + csv_text(frame).encode()
    first, second = zip(*csv.reader(io.StringIO(csv_text(frame))), strict=True)
    assert first == ("'=预测", "'=1+1", "'@x", "'+a", "'-2+3", "''=x", *TEXTS[5:])
    assert set(second) == {"n", "-1.5"}


def test_xlsx_has_no_formulas_and_keeps_digits(tmp_path):
    size = len(TEXTS)
    frame = pl.DataFrame({"=a": TEXTS, "long": [10**17 + 1] * size, "price": ["1.50"] * size})
    write_table(frame, path := tmp_path / "out.xlsx")
    rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False)
    assert rows.to_python()[1:] == [[text, "100000000000000001", 1.5] for text in TEXTS]
    assert b"<f>" not in zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_awkward_values_come_back(desk, suffix):
    frame = pl.DataFrame(
        {
            "=x": ["=1+1", "'=x", "-"],
            "code": ["007", None, "110101199003070011"],
            "when": [datetime(2026, 3, 4, 14, 30), None, datetime(1850, 1, 1, 1)],
            "rivals": ["a;b", "c;d|e", 'f;"g",\th'],
        }
    )
    write_table(frame, path := desk.folder / f"out{suffix}")
    assert desk.load(path).frame.equals(frame)


words = st.text("ab青=+-@',;|\"\t\n ", max_size=5).map(lambda text: f"{text.lstrip()}z")
rows = st.tuples(
    st.integers(-(10**14), 10**14),
    st.none() | st.floats(-1e12, 1e12).map(lambda x: float(f"{x:.15g}")),
    st.none() | words,
    st.none() | st.dates(date(1800, 1, 1)),
)


@settings(derandomize=True, deadline=None, max_examples=120)
@given(st.lists(rows, min_size=1, max_size=6), st.sampled_from(SUFFIXES))
def test_any_table_comes_back(desk, rows, suffix):
    schema = {"n": pl.Int64, "x": pl.Float64, "word": pl.String, "日期": pl.Date}
    write_table(pl.DataFrame(rows, schema, orient="row"), path := desk.folder / f"out{suffix}")
    found = desk.load(path, keep_case=True).frame
    assert (found.columns, found.rows()) == (list(schema), rows)


def test_an_unknown_suffix(tmp_path):
    with pytest.raises(ChalkError, match=r"\.csv or \.tsv or \.xlsx or \.parquet"):
        check_writable(tmp_path / "out.xls")


def test_a_failed_write_loses_nothing(tmp_path):
    (path := tmp_path / "out.xlsx").write_bytes(b"old")
    with pytest.raises(ChalkError, match="A3"):
        write_table(pl.DataFrame({"a": ["x", "y" * 40_000]}), path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
