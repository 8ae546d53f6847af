"""Fields, contours, named points, aspects, and plots in three dimensions."""

import json
from io import BytesIO
from itertools import combinations

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread
from matplotlib.path import Path
from pytest import approx

from chalklearn.working import Axis, Contour, Field, Line, Plane, Plot, Points, Working
from chalklearn.working.render.figures import style, to_svg
from chalklearn.working.render.figures.camera import best_camera, cut_cube
from chalklearn.working.render.figures.plot import draw_plot
from chalklearn.working.render.figures.shades import colour_scale

pytestmark = pytest.mark.filterwarnings("error")

X, Y = np.linspace(-2, 2, 120), np.linspace(-1, 2, 90)
RADIUS = np.hypot(*np.meshgrid(X, Y))
NOISE = np.random.default_rng(0).random(RADIUS.shape)


def plot(*layers, **options):
    return Plot("p", None, Axis("密度"), Axis("y"), layers, **options)


def drawn(plot):
    figure = draw_plot(plot, "zh")
    figure.draw_without_rendering()
    return figure.axes[0]


def colours_at(plot, places):
    axes = drawn(plot)
    axes.figure.savefig(file := BytesIO(), format="png", dpi=axes.figure.dpi)
    pixels = imread(BytesIO(file.getvalue()))[::-1, :, :3]
    return np.array([pixels[int(y), int(x)] for x, y in axes.transData.transform(places)])


def outline(axes, patch):
    path = (patch.get_transform() - axes.transData).transform_path(patch.get_path())
    return np.vstack(path.to_polygons(closed_only=False))


def test_a_field_of_classes_has_their_colours_and_keeps_an_island_of_one_cell():
    classes = (RADIUS < 0.8) * 1
    classes[75, 100] = 2
    found = colours_at(plot(Field(X, Y, classes)), [(0, 1), (0, -0.6), (X[100], Y[75])])
    assert found == approx(np.array([to_rgb(style.tint(c)) for c in range(3)]), abs=0.03)


def test_the_border_between_classes_has_no_steps():
    axes = drawn(plot(Field(X, Y, (RADIUS < 0.8) * 1)))
    off = abs(np.hypot(*outline(axes, axes.patches[1]).T) - 0.8) / (X[1] - X[0])
    assert off.mean() < 0.15  # cells; the outline of the cells themselves is off by 0.29


def test_a_field_of_values_follows_the_colour_bar_and_leaves_gaps_blank():
    values = np.where(RADIUS < 0.2, np.nan, RADIUS)
    field, places = Field(X, Y, values=values), np.array([(0, 0), (0.3, 0), (1, 1), (-1.9, 1.9)])
    expected = colour_scale([field]).to_rgba(np.hypot(*places[1:].T))[:, :3]
    assert colours_at(plot(field), places) == approx(np.vstack([(1, 1, 1), expected]), abs=0.05)


def test_a_contour_lies_at_its_level_and_only_a_drawn_one_is_in_the_legend():
    layers = [
        Contour(X, Y, RADIUS, [0.5, 99], label="in"),
        Contour(X, Y, RADIUS, [-1], True, "out"),
    ]
    axes = drawn(plot(*layers))
    (circle,) = axes.patches
    assert np.hypot(*outline(axes, circle).T) == approx(0.5, abs=0.005)
    assert [text.get_text() for text in axes.figure.legends[0].get_texts()] == ["in"]


def test_a_line_does_not_widen_a_field():
    axes = drawn(plot(Field(X, Y, RADIUS < 1), Line([-9, 9], [0, 0], None, dashed=True, thin=True)))
    assert axes.get_xlim() == (-2, 2)
    assert axes.lines[0].is_dashed() and axes.lines[0].get_color() == style.INK


@pytest.mark.parametrize(
    ("field", "most"),
    [
        (Field(X, Y, RADIUS < 1), 20_000),
        (Field(X, Y, values=RADIUS), 120_000),
        (Field(X, Y, values=NOISE), 300_000),
        (Field(X, Y, (NOISE * 9).astype(int)), 300_000),
    ],
)
def test_a_field_is_small_and_has_no_image(field, most):
    text = to_svg(plot(field), "en").text
    assert len(text) < most and "<image" not in text


def test_json_has_a_coarse_grid_and_the_names():
    star = Points([0], [0], mark="star", names=[7])
    data = Working("T", [plot(Field(X, Y, values=RADIUS), star, aspect=1)]).to_dict("en")
    field, points = data["blocks"][0]["layers"]
    assert len(json.dumps(data)) < 16_000
    assert (field["x"][0], field["x"][-1], len(field["y"])) == (-2, 2, 25)
    assert field["values"] == approx(np.hypot(*np.meshgrid(field["x"], field["y"])))
    assert (points["mark"], points["names"]) == ("star", [{"text": "7", "value": 7}])


@pytest.mark.parametrize(("aspect", "shape"), [(1, 0.75), (2, 1.5), (0.3, 0.3), (4, 2), (99, None)])
def test_aspect_is_kept_unless_it_makes_a_sliver(aspect, shape):
    box = drawn(plot(Field(X, Y, values=RADIUS), aspect=aspect)).bbox
    assert box.height / box.width == (approx(shape) if shape else approx(0.7, abs=0.15))


def test_names_keep_apart_and_inside():
    x, y = np.random.default_rng(0).random((2, 150)) ** 2 * 0.9
    names = [f"样本{i}" for i in range(150)]
    star = Points([0.99], [0.99], mark="star", names=["query"])
    axes = drawn(plot(Field([0, 1], [0, 1], [[0, 0]] * 2), Points(x, y, names=names), star))
    boxes = [text.get_window_extent() for text in axes.texts]
    assert 30 < len(boxes) < 150 and axes.texts[0].get_text() == "query"
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert all(axes.bbox.contains(*box.min) and axes.bbox.contains(*box.max) for box in boxes)


def test_a_plane_is_cut_to_the_cube():
    hexagon = cut_cube(np.ones(3), -1.5).outline
    assert np.linalg.norm(hexagon - np.roll(hexagon, 1, axis=0), axis=1) == approx([0.5**0.5] * 6)
    assert cut_cube(np.ones(3), -4) is None


def lifted():
    turns = np.linspace(0, 6.28, 100)
    rings = np.vstack([r * np.column_stack([np.cos(turns), np.sin(turns)]) for r in (0.5, 1)])
    square = np.array([(0, 0), (1, 1), (0, 1), (1, 0)])
    return [
        (np.column_stack([rings, (rings**2).sum(axis=1)]), Plane((0, 0, 1), -0.6)),
        (np.column_stack([square, square.prod(axis=1)]), Plane((2, 2, -4), -1)),
        (np.column_stack([2 * square - 1, (2 * square - 1).prod(axis=1)]), Plane((0, 0, 1), 0)),
    ]


@pytest.mark.parametrize(("places", "plane"), lifted())
def test_a_plane_is_seen_to_separate_the_points(places, plane):
    x, y, z = places.T
    axes = drawn(plot(Points(x, y, z=z), plane, z=Axis("z")))
    corners = axes.patches[-1].get_xy()[:-1]
    flat = np.fmax(*(line.get_xydata() for line in axes.lines[-2:]))
    assert np.isfinite(flat).all() and not Path(corners).contains_points(flat).any()
    across = np.linalg.svd(corners - corners.mean(axis=0))[2][1]
    sides = np.sign((flat - corners.mean(axis=0)) @ across) * np.sign(
        places @ plane.normal + plane.offset
    )
    assert len(set(sides)) == 1


def test_the_side_of_a_plane_that_is_behind_it():
    cut, places = cut_cube(np.array([0, 0, 1.0]), -0.5), np.array([(0.5, 0.5, 0), (0.5, 0.5, 1)])
    assert best_camera(places, [cut]).behind(cut, places).tolist() == [True, False]


@pytest.mark.parametrize(
    "odd",
    [
        plot(Field(X, Y, RADIUS * 0), Contour(X, Y, RADIUS * 0, [0, np.nan]), aspect=np.nan),
        plot(Field(X, Y, values=RADIUS * 0 + 5), aspect=0),
        plot(Field(X, Y, values=5 + NOISE * 1e-15)),
        plot(Field(X, Y, values=RADIUS * np.nan), Contour(X, Y, RADIUS * np.inf, [1])),
        plot(Field([], [], []), Field([1], [1], [[0]]), Contour([1, 1], [0, 1], [[0, 1]] * 2, [0])),
        plot(Field(X + 1e9, Y * 1e-200, RADIUS < 1), aspect=1e200),
        plot(Points([np.nan], [1], names=["a"]), Points([], [], mark="ring", names=[])),
        plot(Plane((0, 0, 0), 0), Plane((1, 0, 0), 99), Plane((np.nan, 1, 1), 0), z=Axis("z")),
        plot(Points([1, 1], [1e17, 1e17], z=[2, np.inf], values=[1, 2]), z=Axis("z", "date")),
    ],
)
def test_odd_layers_are_drawn_without_warnings(odd):
    assert to_svg(odd, "en").text.startswith("<svg")
