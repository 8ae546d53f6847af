"""The canvas on which a model is drawn over its rows."""

import numpy as np
import pytest

import chalklearn as ck
from chalklearn.language import to_words
from chalklearn.pictures import Canvas
from chalklearn.working import Line

X = {"a": [0.0, 10.0, None, 4.0], "sky": ["sun", "rain", "sun", "fog"], "b": [1.0, 2.0, 3.0, 5.0]}
CLASSES, NUMBERS = ["no", "yes", "no", "yes"], [1.5, 2.5, 3.5, 4.5]


def canvas(X, y, columns, **options):
    model = ck.CARTRegressor() if isinstance(y[0], float) else ck.CARTClassifier()
    return Canvas.of(*model._learn_table(X, y, None), columns, **options)


def test_rows_with_a_gap_are_left_out_and_counted():
    drawn = canvas(X, CLASSES, [2, 0], keep=[2])
    assert [(p.x, p.y, p.colour, p.label) for p in drawn.points()] == [
        ([1], [0], 0, "no"),
        ([2, 5], [10, 4], 1, "yes"),
    ]
    assert to_words(drawn.caption("Here."), "en") == "Here. The points are 3 of the 4 rows."


def test_a_query_is_within_the_axes():
    spans = canvas(X, CLASSES, [0, 2], include=np.array([[-10, 0, np.nan]])).spans
    assert [(span.low, span.high) for span in spans] == [(-11, 11), (0.8, 5.2)]


def test_a_field_has_each_answer_at_its_place():
    drawn = canvas(X, NUMBERS, [2, 1])
    grid = drawn.grid()
    assert np.isnan(grid.matrix[:, 0]).all() and set(grid.matrix[:, 1]) == {0, 1, 2}
    field = drawn.answers(grid, grid.matrix[:, 2] + 100 * grid.matrix[:, 1])
    assert field.values == pytest.approx(np.add.outer(100 * np.round(field.y), field.x))
    assert drawn.plot("p", None, [field]).shade == "y"
    assert drawn.points()[0].values == NUMBERS


def test_one_column_is_drawn_against_the_target():
    drawn = canvas(X, NUMBERS, [2])
    grid = drawn.grid(5)
    line = drawn.answers(grid, 2 * grid.matrix[:, 2])
    assert isinstance(line, Line) and line.y == [2 * x for x in line.x]
    assert drawn.at([3, 0]) == ([5, 1], [4.5, 1.5])
    drawn = canvas(X, CLASSES, [2])
    bands = drawn.answers(drawn.grid(3), np.array([0, 1, 1]))
    assert drawn.y.ticks == ["no", "yes"]
    assert (bands.y, bands.colours) == ([-0.5, 1.5], [[0, 1, 1]] * 2)


def test_a_large_table_is_sampled_and_its_legend_names_the_largest_classes():
    y = np.minimum(np.arange(5000) // 100, 30)
    drawn = canvas(np.arange(10_000.0).reshape(-1, 2), y, [0, 1], keep=[1, 5])
    assert len(drawn.drawn) == 1001 and 1 in drawn.drawn
    named = [p.label for p in drawn.points() if p.label]
    assert len(named) == 12 and "30" in named
    assert "12 largest of 31 classes" in to_words(drawn.caption("Here."), "en")


def test_what_cannot_be_drawn():
    towns = {"town": [f"t{i}" for i in range(21)] * 2, "x": np.arange(42.0)}
    assert canvas(towns, [0, 1] * 21, [0, 1]) is None
    assert canvas(towns, list(range(21)) * 2, [1]) is None
    assert canvas(X, CLASSES, [0, 1, 2]) is None
    assert canvas({"a": [1.0, None], "b": [None, 1.0]}, [0, 1], [0, 1]) is None
