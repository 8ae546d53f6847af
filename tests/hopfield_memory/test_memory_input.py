"""The forms in which patterns and probes come, and the ones that are refused."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import chalklearn as ck

T, L = [[1, 1, 1], [-1, 1, -1], [-1, 1, -1]], [[1, -1, -1], [1, -1, -1], [1, 1, 1]]
TEXT = "T:\n###\n.#.\n.#.\n\nL:\n#..\n#..\n###\n"
ROWS = np.reshape([T, L], (2, 9))


def marked(on, off, between=""):
    def line(row):
        return between.join(on if pixel > 0 else off for pixel in row)

    return "\n\n".join("\n".join(map(line, bitmap)) for bitmap in (T, L))


@pytest.mark.parametrize(
    "text",
    [
        *(marked(*marks) for marks in ("10", "X.", "xo", "*-", "■□", "●○", "＃．", "１０", "#。")),
        *(marked("#", " "), marked("＊", "　"), marked("+", "−", " "), marked("#", ".", " ")),
        *(marked("1", "-1", ", "), marked("+1", "-1", "\t"), marked("1.0", "-1.0", " ")),
        marked("1.", "0.", " "),
        "###\n #\n #\n\n#\n#\n###",
        "\n\n###\n.#.\n.#.\n  \n\n#..\n#..\n###\n\n".replace("\n", "  \r\n"),
        "    ###\n    .#.\n    .#.\n\n    #..\n    #..\n    ###\n    ",
        marked("#", ".").replace("...", "…").replace("\n", "\r"),
    ],
)
def test_marks_and_spacing(text):
    assert ck.Hopfield().fit(text).patterns_.tolist() == [T, L]


@pytest.mark.parametrize(
    ("first", "second", "names"),
    [
        ("T:", "L：", ["T", "L"]),
        ("tee\n", "口", ["tee", "口"]),
        ("X", "0", ["X", "0"]),
        ("# T", "<b>Ｌ</b>:", ["T", "<b>Ｌ</b>"]),
        ("\ufeffbox:", "10", ["box", "10"]),
    ],
)
def test_names(first, second, names):
    memory = ck.Hopfield().fit(TEXT.replace("T:", first).replace("L:", second))
    assert memory.names_ == names and memory.patterns_.tolist() == [T, L]


@pytest.mark.parametrize(
    "patterns",
    [
        np.array([T, L]),
        np.array([T, L]) > 0,
        (np.array([T, L]) > 0).astype(np.uint8),
        [np.array(T), L],
        {"T": T, "L": "#\n#\n###".replace("#\n", "#..\n")},
        {"T": ["###", ".#.", ".#."], "L": np.array(L, float)},
        ["###\n #\n #", "#\n#\n###"],
        TEXT.replace("\n\n", "\n"),
    ],
)
def test_bitmaps_in_python(patterns):
    assert ck.Hopfield().fit(patterns).patterns_.tolist() == [T, L]


def test_rows_and_frames():
    columns = [f"p{i}" for i in range(9)]
    frame = pl.DataFrame(ROWS, columns, orient="row")
    for patterns in (
        frame.with_columns(name=pl.Series(["T", "L"])),
        pd.DataFrame(ROWS > 0, ["T", "L"], columns),
        "T: 111010010\nL: 100100111",
    ):
        memory = ck.Hopfield().fit(patterns)
        assert memory.names_ == ["T", "L"] and np.array_equal(memory.patterns_, ROWS)
    assert np.array_equal(memory.recall("111010010\n100100111"), ROWS)
    memory = ck.Hopfield(shape=(3, 3)).fit(frame)
    assert memory.patterns_.tolist() == [T, L]
    assert np.array_equal(memory.recall(frame.select(columns[::-1])), ROWS)


def test_an_answer_has_the_shape_of_its_probe():
    memory = ck.Hopfield().fit(TEXT)
    for probe in (np.array(T), ROWS[0], ROWS[:1], ROWS, np.array([T, L, T]), ROWS[0] > 0):
        before = probe.copy()
        assert np.array_equal(memory.recall(probe), np.where(probe > 0, 1, -1))
        assert np.array_equal(probe, before)
    assert memory.recall(TEXT).tolist() == [T, L]
    gaps = [[1, 1, None], [-1, np.nan, -1], [-1, 1, "?"]]
    for probe in ("##?\n.？.\n.#?", "##\n #\n #", ["###", ".#.", "..."], "111010011", gaps):
        assert memory.recall(probe).tolist() == T


@pytest.mark.parametrize(
    ("patterns", "words"),
    [
        (TEXT.replace("#..\n###", "#.\n###"), "2 pixels on line 8, where other rows have 3"),
        (TEXT.replace("#..\n###", "#a.\n###"), "“a” on line 8"),
        ("#a#\n.#.\n.#.", "“a” on line 1"),
        (TEXT + "...\n", "line 6 has 4 rows of 3 pixels, but the one at line 1 has 3 rows"),
        (TEXT.replace("#..\n###", "#?.\n###"), "Pixel 5 of the pattern at line 6 is unknown"),
        (TEXT.replace("L:\n", ""), "line 6 has no name"),
        ("My letters\n\n" + TEXT, "“My letters” on line 1 reads as a name"),
        ("OOO\n.O.\n.O.", "line 2, the bitmap has used both “O” and “.”"),
        ("### #..\n.#. #..", "On line 1, only some pixels"),
        ("1 0 1\n0 1 0", "could be one bitmap, or a pattern on each line"),
        ({"a": "##\n..", "b": "##\n.z"}, "line 2 of “b”"),
        ({"a": TEXT}, "has 2 bitmaps"),
        ([[1, -1], [1, 0]], "0 at pixel 2 of “2”, but -1 elsewhere"),
        ([[1, 0], [255, 0]], "“255” at pixel 1 of “2”"),
        ([[1, 0], [np.inf, 0]], "“inf”"),
        ([[1, 0], [1, 0, 1]], "“2” has 3 pixels"),
        ({"a": [[1, 0], [1]]}, "different lengths"),
        (pl.DataFrame({"id": [1, 2], "a": [1, 0]}), "“2” at data row 2, column “id”"),
        (pl.DataFrame({"a": ["1", "l", "0"], "b": [1, 0, 1]}), "“l” at data row 2"),
        ([[1], [-1]], "at least two pixels"),
        *((nothing, "No pattern was given") for nothing in ("", " \n", [], {}, np.ones((0, 3)))),
        *((other, "cannot be read as patterns") for other in (None, 3, np.ones((2, 2, 2, 2)))),
        ("letters.txt", "name of a file"),
        (np.broadcast_to(1, (2, 10**9)), "over the limit of 250000"),
        (np.broadcast_to(1, (1001, 4)), "limit is 1000"),
        (np.broadcast_to(1, (1000, 20_000)), "limit of 10000000"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_bad_patterns(patterns, words):
    with pytest.raises(ck.ChalkError) as caught:
        ck.Hopfield().fit(patterns)
    assert words in str(caught.value) and caught.value.to_text("zh")


@pytest.mark.parametrize(
    ("probe", "words"),
    [
        ([1, -1], "has 2 pixels, but the stored patterns have 3 rows of 3"),
        (np.ones((2, 3)), "has 2 rows of 3 pixels"),
        ("####\n #\n #", "line 1 has 3 rows of 4"),
        ("???\n???\n???", "Every pixel"),
        ([1, 0, -1] * 3, "could mean off or unknown"),
    ],
)
def test_bad_probes(probe, words):
    with pytest.raises(ck.ChalkError, match=words):
        ck.Hopfield().fit(TEXT).recall(probe)


@pytest.mark.parametrize(
    "setting",
    [
        *({"rule": "heb"}, {"update": 1}, {"order": "up"}, {"order": [1, 1]}, {"order": None}),
        *({"shape": (2, 4)}, {"shape": 9}, {"shape": (-3, -3)}, {"max_iter": 0}),
        {"random_state": -1},
    ],
)
def test_bad_settings(setting):
    with pytest.raises(ck.ChalkError, match=next(iter(setting))):
        ck.Hopfield(**setting).fit(ROWS)


def test_explain_fit_refuses_other_patterns():
    with pytest.raises(ck.ChalkError, match="not the patterns"):
        ck.Hopfield().fit(TEXT).explain_fit([L, T])
