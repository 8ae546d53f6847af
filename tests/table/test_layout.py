"""Titles, headers, units, empty rows and totals."""

import pytest

HEADER = "name,age,score\n"
ROWS = "Ann,20,1.5\nBob,31,2.5\nCid,42,4\n"
CLEAN = {"name": ["Ann", "Bob", "Cid"], "age": [20, 31, 42], "score": [1.5, 2.5, 4.0]}


def piped(text):
    return "".join(f"| {line.replace(',', ' | ')} |\n" for line in text.split())


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        ("Class 1\n" + HEADER + ROWS, ""),
        ("Class 1,,\n,,\n" + HEADER + ROWS + ",,\n,,\n", ""),
        ("\n\n\n" + "".join(f",{line},\n" for line in (HEADER + ROWS).split()), ""),
        (HEADER + ROWS.replace("\nBob", "\n  \n\nBob"), ""),
        ((HEADER + ROWS).replace(",", ",,"), ""),
        ((HEADER + ROWS).replace("\n", "\r\r\n"), ""),
        ("# Exported: 2026-03-04\n# By: Li\n" + HEADER + ROWS, ""),
        ("Exported:,2026-03-04\n" + HEADER + ROWS, "Row 1"),
        ("Person,,Result\n" + HEADER + ROWS, "Row 1"),
        (HEADER + ",years,(points)\n" + ROWS, "units"),
        (HEADER + ",-,-\n" + ROWS, "units"),
        (HEADER + ROWS + "Total,93,8\n", "Row 5"),
        (HEADER + ROWS + "合 计,93,8\n平均,31,2.67\n注：满分 5 分,,\n", "Rows 5, 6"),
        (HEADER + "==========\n" + ROWS + "----------\n", ""),
        (piped(HEADER) + "|:---|---:|:-:|\n" + piped(ROWS), ""),
        (HEADER.replace(",", " | ") + "-----+-----+------\n" + ROWS.replace(",", " | "), ""),
        ("+---+---+---+\n".join(["", piped(HEADER), piped(ROWS), ""]), ""),
        ("```csv\n" + HEADER + ROWS + "```\n", "footnote"),
        (HEADER + ROWS.replace("Bob", HEADER + "Bob"), "repeats"),
    ],
)
def test_the_same_table_as_a_clean_one(desk, text, notice):
    assert desk.columns(text) == CLEAN
    assert notice in desk.notices(text) if notice else not desk.notices(text)


def test_a_title_above_categories(desk):
    assert desk.columns("西瓜数据集\n色泽,好瓜\n青绿,是\n乌黑,否\n") == {
        "色泽": ["青绿", "乌黑"],
        "好瓜": ["是", "否"],
    }


def test_details_above_categories(desk):
    text = "班级：一班,,日期：2026-03-04\n姓名,性别,组\n甲,男,A\n乙,女,B\n"
    assert list(desk.columns(text)) == ["姓名", "性别", "组"]


def test_two_rows_of_names(desk):
    text = "name,term 1,,term 2,\n,maths,art,maths,music\nAnn,1,2,3,4\nBob,5,6,7,8\n"
    assert list(desk.columns(text)) == ["name", "term 1 maths", "art", "term 2 maths", "music"]
    assert "rows 1 and 2" in desk.notices(text)


def test_an_unclear_second_row_is_an_error(desk):
    text = "who,how old,how good\n" + HEADER + ROWS
    assert "--header-row 2" in desk.error(text)
    assert desk.columns(text, header_row=2) == CLEAN
    assert desk.load(text, use="who").frame.height == 4


def test_a_stray_first_cell_is_not_taken_for_units_or_names(desk):
    assert "B2" in desk.error("name,score\nAnn,absent\nBob,1.5\nCid,2.5\nDee,3\n")
    assert "A2" in desk.error("score\nabsent\n1.5\n2.5\n3\n")


@pytest.mark.parametrize(
    "text", [ROWS, "1,2,3\n4,5,6\n", "sunny,hot,no\nsunny,mild,no\nrain,hot,yes\n"]
)
def test_no_header(desk, text):
    frame = desk.load(text).frame
    assert frame.columns == ["column_1", "column_2", "column_3"]
    assert frame.height == text.count("\n")
    assert "--header-row 1" in desk.notices(text)


def test_header_row_overrides(desk):
    assert desk.columns("1,2\n3,4\n", header_row=1) == {"1": [3], "2": [4]}
    assert desk.columns("a\nb\n", header_row=0) == {"column_1": ["a", "b"]}


def test_years_as_names(desk):
    text = "city,2024,2025\nRome,5,6\nOslo,7,8\n"
    assert list(desk.columns(text)) == ["city", "2024", "2025"]
    assert "--header-row 0" in desk.notices(text)


def test_blank_names(desk):
    assert desk.columns(",x\n0,a\n1,b\n") == {"column_1": [0, 1], "x": ["a", "b"]}
    assert desk.columns("x,,z\n1,2,\n3,4,\n") == {"x": [1, 3], "column_2": [2, 4], "z": [None] * 2}


def test_one_column(desk):
    assert desk.columns("x\n1\n2\n") == {"x": [1, 2]}
    assert desk.columns("Heights\n\nx\n1\n2\n3\n") == {"x": [1, 2, 3]}
    assert desk.columns("x\nred\nblue; green\nred\nred\n")["x"][1] == "blue; green"
    assert "Row 3 is empty" in desk.notices("x\n1\n\n2\n")
    assert "--separator" in desk.error("x\n1,5\n2,5\n")


@pytest.mark.parametrize(
    "text",
    [
        "firm,sales\nShell,5\nBP,6\nTotal,7\n",
        "firm,sales\nShell,5\nTotal,5\nBP,6\n",
        "grade,marks\ngood,5\naverage,3\npoor,1\naverage,3\n",
        "a,b\nx,1\ny,2\nz,\n",
        "A,B\nA,B\nB,A\nA,A\n",
        "doors,seats\n5more,more\n2,2\n3,4\n4,2\n2,more\n5more,4\n3,2\n",
    ],
)
def test_real_rows_are_kept(desk, text):
    assert desk.load(text).frame.height == text.count("\n") - 1


def test_an_unproved_total_is_pointed_out(desk):
    assert "Row 4 starts with" in desk.notices("firm,sales\nShell,5\nBP,6\nTotal,7\n")


def test_totals_of_formatted_numbers(desk):
    text = 'no,price\n1,"¥1,200"\n2,NA\n3,¥300\n合计,"¥1,500"\n'
    assert desk.columns(text) == {"no": [1, 2, 3], "price": [1200, None, 300]}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("a,b,a\n1,2,3\n", "A1 and C1"),
        ("a,a\nx,y\n", "A1 and B1"),
        ("a,b\n1,2\n3,4,5\n", "C3"),
        ("a,b\n1,2,3,4\n5,6,7,8\n", "C2"),
        ("", "empty"),
        (" \n,,\n", "empty"),
        ("a,b\n", "no data"),
        ("a,b\n,\n", "no data"),
    ],
)
def test_errors(desk, text, said):
    assert said in desk.error(text)


GRADES = "姓名,语文,性别\n甲,60,男\n乙,70,女\n丙,80,男\n丁,70,女\n"


@pytest.mark.parametrize(
    "footer",
    [
        "平均分,70,\n最高分,80,\n",
        "最高分,80,\n",
        "及格率,100%,\n",
        "及格率(%),100,/\n优秀率,25%,/\n最低分,60,/\n人数,4,/\n标准差,8.16,/\n中位数,70,/\n",
        "班级平均分：,71.5,\n",
        "Max,80,\nMin,60,\nMedian,70,\nCount,4,\nStd,7.07,\nPass rate,100%,\n",
        "制表人：李老师,,审核：张主任\n",
        "制 表：,李老师,2026年3月4日\n",
        "制表人,李老师,\n",
        "Prepared by: Li,Checked by: Wu,\n",
        "平均分,70,\n最高分,80,\n,,\n班主任签字：,日期：,\n",
    ],
)
def test_summaries_and_signatures_are_left_out(desk, footer):
    assert desk.columns(GRADES + footer) == desk.columns(GRADES)
    said = desk.notices(GRADES + footer)
    assert footer.split(",")[0] in said
    assert "kept" not in said


@pytest.mark.parametrize(
    ("footer", "rows"),
    [
        ("Max,80,男\n", 5),
        ("Max,55,\n", 5),
        ("Max,80,男\nMean,72,\n", 5),
        ("最高分,80,\n戊,1,男\n", 6),
    ],
)
def test_a_doubtful_summary_is_kept_and_pointed_out(desk, footer, rows):
    assert desk.load(GRADES + footer).frame.height == rows
    assert "Row 6 starts with" in desk.notices(GRADES + footer)


@pytest.mark.parametrize(
    "text",
    [
        "name,mark\nAnn,60\nBob,80\nMax,80\n",
        "指标,值\n学校数,3\n人数,40\n平均分,70\n",
        "step,who\n提交：完成,甲\n审核：退回,乙\n审核：通过,丙\n",
    ],
)
def test_data_that_resemble_a_footer_are_kept(desk, text):
    assert desk.load(text).frame.height == 3


def test_summaries_under_a_large_table(desk):
    text = "name,mark\n" + "Ann,60\nBob,80\n" * 20_000 + "Mean,70\nMax,80\n"
    assert desk.load(text).frame.height == 40_000


@pytest.mark.parametrize("rating", ["--", "-+", "+-", "+++"])
def test_a_row_of_ratings_is_no_ruled_line(desk, rating):
    found = desk.columns(f"taste,smell\n+,++\n{rating},{rating}\n++,+\n")
    assert found == {"taste": ["+", rating, "++"], "smell": ["++", rating, "+"]}
