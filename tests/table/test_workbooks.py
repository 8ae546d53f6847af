"""xlsx, xls and ods, written by other libraries."""

from datetime import date, datetime, time

import polars as pl
import pytest
import xlsxwriter
import xlwt
from odf import opendocument, text
from odf import table as odf

DAY = date(2026, 3, 4)
PATTERNS = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm", time: "hh:mm"}


def filled(rows):
    return ((r, c, v) for r, row in enumerate(rows) for c, v in enumerate(row) if v is not None)


def write_xlsx(path, sheets, merges, hidden):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for top, left, bottom, right in merges:
                sheet.merge_range(top, left, bottom, right, "")
            for r, c, value in filled(rows):
                style = book.add_format({"num_format": PATTERNS.get(type(value), "General")})
                sheet.write(r, c, value, style)
            sheet.hide() if name in hidden else sheet.activate()


def write_xls(path, sheets, merges, hidden):
    book = xlwt.Workbook()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name, cell_overwrite_ok=True)
        sheet.visibility = int(name in hidden)
        for top, left, bottom, right in merges:
            sheet.merge(top, bottom, left, right)
        for r, c, value in filled(rows):
            style = xlwt.easyxf(num_format_str=PATTERNS.get(type(value), "General"))
            sheet.write(r, c, value, style)
    book.save(str(path))


def ods_cell(value):
    match value:
        case None:
            return odf.TableCell()
        case bool():
            return odf.TableCell(valuetype="boolean", booleanvalue=str(value).lower())
        case int() | float():
            return odf.TableCell(valuetype="float", value=value)
        case date():
            return odf.TableCell(valuetype="date", datevalue=value.isoformat())
        case time():
            return odf.TableCell(valuetype="time", timevalue=value.strftime("PT%HH%MM%SS"))
    cell = odf.TableCell(valuetype="string")
    cell.addElement(text.P(text=value))
    return cell


def write_ods(path, sheets, merges, hidden):
    book = opendocument.OpenDocumentSpreadsheet()
    for name, rows in sheets.items():
        sheet = odf.Table(name=name)
        cells = [list(map(ods_cell, row or [None])) for row in rows]
        for top, left, bottom, right in merges:
            cells[top][left].setAttribute("numberrowsspanned", bottom - top + 1)
            cells[top][left].setAttribute("numbercolumnsspanned", right - left + 1)
        for row in cells:
            sheet.addElement(line := odf.TableRow())
            for cell in row:
                line.addElement(cell)
        book.spreadsheet.addElement(sheet)
    book.save(str(path))


@pytest.fixture(params=[write_xlsx, write_xls, write_ods])
def workbook(request, tmp_path):
    def make(sheets, merges=(), hidden=()):
        path = tmp_path / "book.csv"  # the name is no guide to the format
        request.param(path, sheets if isinstance(sheets, dict) else {"S": sheets}, merges, hidden)
        return path

    make.can_hide = request.param is not write_ods
    return make


def test_cell_types(desk, workbook):
    moment = datetime(2026, 3, 4, 14, 30)
    path = workbook(
        [
            ["n", "x", "day", "moment", "flag", "code", "mixed", "written", "clock"],
            [1, 0.1 + 0.2, DAY, moment, True, "007", 1.234, "2026年3月4日", time(8, 30)],
            [2, None, None, DAY, False, 7, "NA", DAY, time(9, 15)],
        ]
    )
    table = desk.load(path)
    assert table.frame.rows() == [
        (1, pytest.approx(0.3), DAY, moment, "TRUE", "007", 1.234, DAY, "08:30"),
        (2, None, None, datetime(2026, 3, 4), "FALSE", "7", None, DAY, "09:15"),
    ]
    assert table.cells.dtypes[:4] == [pl.Int64, pl.Float64, pl.Date, pl.Datetime]
    assert desk.columns(path, kinds={"n": "categorical"}) == {"n": ["1", "2"]}


def test_a_table_at_b4_under_a_merged_title(desk, workbook):
    rows = [
        ["成绩", None, None],
        [],
        [],
        [None, "姓名", "分"],
        [None, "甲", 5],
        [],
        [None, "乙", 6],
    ]
    path = workbook([*rows, [None, "合计", 11]], merges=[(0, 0, 0, 2)])
    assert desk.columns(path) == {"姓名": ["甲", "乙"], "分": [5, 6]}
    assert desk.columns(path, header_row=4) == desk.columns(path)


def test_merged_cells_repeat_but_other_blanks_stay(desk, workbook):
    rows = [["班", "a", "b"], ["一班", 1, 2], [None, 3, None], [None, 4, None], [None, 5, 6]]
    assert desk.columns(workbook(rows, merges=[(1, 0, 3, 0), (2, 1, 2, 2)])) == {
        "班": ["一班", "一班", "一班", None],
        "a": [1, 3, 4, 5],
        "b": [2, 3, None, 6],
    }


def test_a_merged_header_of_two_rows(desk, workbook):
    rows = [["姓名", "成绩", None], [None, "语文", "数学"], ["甲", 1, 2], ["乙", 3, 4]]
    path = workbook(rows, merges=[(0, 0, 1, 0), (0, 1, 0, 2)])
    assert desk.columns(path) == {"姓名": ["甲", "乙"], "语文": [1, 3], "数学": [2, 4]}


def test_a_stray_cell_is_named(desk, workbook):
    path = workbook([["Title"], ["a", "b"], ["x", 1.5], ["y", "12 kg"], ["z", 2.5]])
    assert "B4" in desk.error(path)


def test_choosing_a_sheet(desk, workbook):
    sheets = {"Blank": [], "Read me": [["Hello"]], "May": [["a"], [1]], "1": [["b"], [2]], "Z": []}
    path = workbook(sheets)
    assert desk.columns(path) == {"a": [1]}
    assert "not Read me, 1." in desk.notices(path)
    for sheet in ("1", 4, "4"):
        assert desk.columns(path, sheet=sheet) == {"b": [2]}
    assert "Did you mean “May”?" in desk.error(path, sheet="Mai")
    assert "The sheet is empty" in desk.error(path, sheet="Blank")
    assert "empty" in desk.error(workbook([]))


def test_a_hidden_sheet_is_passed_over(desk, workbook):
    path = workbook({"Old": [["a"], [1]], "New": [["b"], [2]]}, hidden=["Old"])
    assert desk.columns(path) == ({"b": [2]} if workbook.can_hide else {"a": [1]})
    assert desk.columns(path, sheet="Old") == {"a": [1]}


def test_a_cut_off_file(desk, workbook):
    whole = workbook([["a"], [1]]).read_bytes()
    for share in (0.1, 0.3, 0.5):
        assert "damaged" in desk.error(whole[: int(share * len(whole))])


def test_a_far_cell_in_xlsx_is_refused_but_far_formatting_is_not(desk, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "far.xlsx") as book:
        for name, value in (("styled", None), ("stray", "x")):
            sheet = book.add_worksheet(name)
            sheet.write_column("A1", ["a", 1])
            sheet.write("XFD1048576", value, book.add_format({"bold": True}))
    assert desk.columns(path) == {"a": [1]}
    assert "XFD1048576" in desk.error(path, sheet="stray")


def test_a_far_cell_in_ods_is_refused(desk, tmp_path):
    book, sheet = opendocument.OpenDocumentSpreadsheet(), odf.Table(name="S")
    for repeats, cell in ((1, "a"), (1_048_574, None), (1, "x")):
        sheet.addElement(row := odf.TableRow(numberrowsrepeated=repeats))
        if cell == "x":
            row.addElement(odf.TableCell(numbercolumnsrepeated=16_383))
        row.addElement(ods_cell(cell))
    book.spreadsheet.addElement(sheet)
    book.save(str(path := tmp_path / "far.ods"))
    assert "XFD1048576" in desk.error(path)


def test_formulas(desk, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "formulas.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["a", "p", "q", "r", "s"])
        sheet.write("B1", "b")
        for row, result in enumerate([2.5, "#N/A", "#DIV/0!", ""], 1):
            sheet.write_formula(row, 1, "=1", None, result)
    assert desk.columns(path)["b"] == [2.5, None, None, None]
    assert "#DIV/0!" in desk.notices(path)
    assert "1 formula was saved with no result" in desk.notices(path)


def test_names_merged_over_two_rows_need_no_notice(desk, tmp_path):
    rows = [["姓名", "成绩"], [None, "语文", "数学"], ["甲", 60, 70], ["乙", 80, 90]]
    write_xlsx(path := tmp_path / "marks.xlsx", {"一班": rows}, [(0, 0, 1, 0), (0, 1, 0, 2)], ())
    assert desk.columns(path) == {"姓名": ["甲", "乙"], "语文": [60, 80], "数学": [70, 90]}
    assert not desk.notices(path)
