"""The frames of each family follow the learning, and end at the fitted model."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from sklearn.datasets import make_moons
from working_support import check, exact

import chalklearn as ck
from chalklearn.language import ChalkError, to_words
from chalklearn.workflow.stepping import SHOWPIECES
from chalklearn.working import Field, Formula, Line, Points, Regions
from chalklearn.working.frames import parted, spread

CELLS, SIDES = make_moons(40, noise=0.3, random_state=1)
PLANE = pl.DataFrame(CELLS, schema=["a", "b"], orient="row")
HEIGHTS = np.sin(2 * CELLS[:, 0]) + CELLS[:, 1]


def pictures(steps, place=0):
    return [parted(frame)[0][place] for frame in steps.blocks]


def layer(plot, kind, **facts):
    alike = [each for each in plot.layers if isinstance(each, kind)]
    return [each for each in alike if all(getattr(each, k) == v for k, v in facts.items())][-1]


def splits_in(tree):
    return [n.detail.values["node"] for n in tree.nodes if n.kind == "test" and n.label != "?"]


def field_rows(field):
    return np.column_stack([mesh.ravel() for mesh in np.meshgrid(field.x, field.y)])


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(6, 60))
def test_a_long_run_is_spread_from_its_first_step_to_its_last(count, most):
    steps = spread(count, most)
    assert len(steps) == min(count, most) and steps == sorted(set(steps))
    assert steps[:4] == [1, 2, 3, 4][:count] and steps[-1:] == [count][:count]


def test_the_watermelon_tree_grows_and_is_pruned_as_in_the_book():
    steps = SHOWPIECES["pruning"].steps("zh")
    trees = pictures(steps)
    marked = [[node.label for node in tree.nodes if node.marked] for tree in trees]
    assert marked[1:6] == [["脐部"], ["色泽"], ["根蒂"], ["色泽"], ["纹理"]]
    assert [len(splits_in(tree)) for tree in trees] == [0, 1, 2, 3, 4, 5, 5, 4, 4, 3, 3, 3, 3]
    assert [n.label for n in trees[-1].nodes if n.kind == "test"] == ["脐部", "根蒂", "色泽"]
    assert all(tree.room.forms is trees[0].room.forms for tree in trees)
    check(steps)


@pytest.mark.parametrize(
    "model",
    [
        ck.ID3Classifier(pruning="pre"),
        ck.ID3Classifier(pruning="pep"),
        ck.C45Classifier(),
        ck.CARTClassifier(pruning="ccp"),
        ck.CARTClassifier(max_depth=0),
        ck.CARTRegressor(pruning="rep", max_depth=3),
    ],
    ids=str,
)
def test_a_tree_gains_one_split_at_a_time_and_ends_as_fitted(model):
    y = SIDES if ck.CARTRegressor is not type(model) else HEIGHTS
    steps = model.fit(PLANE, y).explain_steps(PLANE, y)
    trees, whole = pictures(steps), model.explain_fit(PLANE, y)
    assert trees[-1].nodes == whole.find("tree").nodes
    assert pictures(steps, 1)[-1].layers == whole.find("regions.plot").layers
    assert splits_in(trees[-2]) == splits_in(trees[-1])
    changes = np.diff([len(splits_in(tree)) for tree in trees])
    assert changes.max() <= 1 and not (changes[np.cumsum(changes < 0) > 0] > 0).any()
    check(steps)


def test_a_raised_subtree_is_drawn_in_its_new_place():
    random = np.random.default_rng(30)
    X, y = random.integers(0, 3, (40, 3)) * 1.0, random.integers(0, 2, 40)
    model = ck.CARTClassifier(pruning="error").fit(X, y)
    steps = model.explain_steps(X, y)
    trees = pictures(steps)
    raised = next(
        i for i, frame in enumerate(steps.blocks) if "frame_raised" in str(frame.blocks[-1])
    )
    facts = steps.blocks[raised].blocks[-1].text.values
    assert facts["node"] in splits_in(trees[raised - 1])
    assert facts["node"] not in splits_in(trees[raised]) and facts["child"] in splits_in(
        trees[raised]
    )
    assert trees[-2].nodes[1:] == model.describe().find("tree").nodes[1:]


def test_a_large_tree_has_few_frames_and_says_so():
    random = np.random.default_rng(0)
    X, y = random.random((150, 3)), random.random(150)
    steps = ck.CARTRegressor().fit(X, y).explain_steps(X, y)
    assert len(steps.blocks) <= 42
    assert "frame_rest_is" in str(steps.blocks[-2].blocks[-1])


def test_each_line_is_that_of_gradient_descent_by_hand():
    x, y = np.array([1.0, 2, 3, 4]), np.array([2.0, 3, 5, 6])
    model = ck.LinearRegression(solver="batch", scale=False, learning_rate=0.1).fit(x[:, None], y)
    steps = model.explain_steps(x[:, None], y)
    lines, (b, a) = [(0.0, 0.0)], (0.0, 0.0)
    for _ in range(model.n_iter_):
        error = a * x + b - y
        b, a = b - 0.1 * error.mean(), a - 0.1 * (error * x).mean()
        lines.append((b, a))
    numbers = [0, *(frame.title.values["number"] for frame in steps.blocks[1:-1]), model.n_iter_]
    plots = pictures(steps)
    for number, plot in zip(numbers, plots, strict=True):
        line, (b, a) = layer(plot, Line), lines[number]
        assert line.y == approx(b + a * np.array(line.x))
    assert line.y == approx(model.predict(np.array(line.x)[:, None]))
    assert len({(plot.x, plot.y) for plot in plots}) == 1 and plot.y.limits
    assert f"The run has {model.n_iter_} steps. 24 of them" in steps.to_text("en")
    check(steps)


@pytest.mark.parametrize(
    "model",
    [
        ck.LinearRegression(solver="newton"),
        ck.LinearRegression(solver="stochastic", alpha=2),
        ck.LinearRegression(solver="minibatch"),
        ck.CurveFit("p * exp(q * a)"),
        ck.BPRegressor(hidden_layer_sizes=2, max_iter=6),
    ],
    ids=str,
)
def test_a_curve_moves_and_ends_as_fitted(model):
    X = PLANE[["a"]]
    steps = model.fit(X, HEIGHTS).explain_steps(X, HEIGHTS)
    first, *_, before, last = (layer(plot, Line) for plot in pictures(steps))
    assert last.y == approx(model.predict(pl.DataFrame({"a": last.x})))
    assert before.y == approx(last.y) and first.y != last.y
    check(steps, 1e-5)


@pytest.mark.parametrize(
    "model",
    [
        ck.LogisticRegression(),
        ck.BPClassifier(
            hidden_layer_sizes=3, max_iter=8, learning_rate_init=0.2, early_stopping=False
        ),
    ],
    ids=str,
)
def test_a_boundary_moves_and_ends_as_fitted(model):
    steps = model.fit(PLANE, SIDES).explain_steps(PLANE, SIDES)
    first, before, last = (layer(parted(steps.blocks[i])[0][0], Field) for i in (0, -2, -1))
    assert np.array_equal(np.ravel(last.colours), model.predict(field_rows(last)))
    assert first.colours != before.colours == last.colours


def test_separated_rows_with_a_repeated_column_have_frames():
    X, y = np.array([[1.0, 2], [2, 4], [3, 6]]), [0, 0, 1]
    steps = ck.LogisticRegression().fit(X, y).explain_steps(X, y)
    assert steps.find(f"step-{len(steps.blocks)}.separation")


def test_a_networks_step_is_the_one_that_explain_fit_works():
    model = ck.BPClassifier(hidden_layer_sizes=2, max_iter=4, batch_size=10).fit(PLANE, SIDES)
    frames = model.explain_steps(PLANE, SIDES).blocks
    expected = model.explain_fit(PLANE, SIDES, step=2 * model.fitted_.batches + 1)
    for _ in range(2):  # showing a frame does not use it up
        assert frames[3].blocks[-1].blocks[0].rows == expected.find("steps.effect").blocks[0].rows


def test_rows_are_assigned_and_then_centres_move():
    model = ck.KMeans(3, start_rows=[1, 2, 3], scale=False).fit(PLANE)
    steps = model.explain_steps(PLANE)
    plots, centres = pictures(steps), CELLS[:3]
    for assigning, moving in zip(plots[1:-1:2], plots[2:-1:2], strict=True):
        stars = layer(assigning, Points, mark="star")
        assert np.c_[stars.x, stars.y] == approx(centres)
        nearest = ((CELLS[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
        assert layer(assigning, Points, colour=1).x == approx(CELLS[nearest == 1, 0])
        centres = np.array([CELLS[nearest == c].mean(axis=0) for c in range(3)])
        assert layer(moving, Points, mark="star").y == approx(centres[:, 1])
    stars = layer(plots[-1], Points, mark="star")
    assert np.c_[stars.x, stars.y] == approx(model.cluster_centers_)
    assert len(plots) == 2 * model.n_iter_ + 2 > 4 and len({(p.x, p.y) for p in plots}) == 1
    check(steps, 1e-3)


@pytest.mark.parametrize("update", ["asynchronous", "synchronous"])
def test_a_memory_settles_with_its_energy_falling(update):
    memory = ck.Hopfield(update=update).fit(ck.Hopfield.letters())
    probe, weights = memory.noisy("K", 0.12), memory.weight_matrix()
    steps = memory.explain_steps(probe)
    states = []
    for plot in pictures(steps):
        boxes = np.array(layer(plot, Regions).boxes)
        left, _, _, top = boxes[boxes[:, 0] > 0.5].T
        side, state = boxes[0, 1] - boxes[0, 0], -np.ones((10, 10))
        state[np.rint(5 - top / side).astype(int), np.rint((left - 1) / side + 5).astype(int)] = 1
        states.append(state.ravel())
    assert np.array_equal(states[0], probe.ravel())
    assert np.array_equal(states[-1], memory.recall(probe).ravel())
    starred = [layer(plot, Points, mark="star").y[0] for plot in pictures(steps, 1)]
    assert starred == approx([-state @ weights @ state / 2 for state in states])
    if update == "asynchronous":
        assert (np.abs(np.diff(states[:-1], axis=0)).sum(axis=1) == 2).all()
        net = next(block for block in steps.blocks[5].blocks if isinstance(block, Formula))
        assert exact(net.result) == approx((weights @ states[4])[states[4] != states[5]][0])
    check(steps)
    with pytest.raises(ChalkError, match="one probe at a time"):
        memory.explain_steps(np.array([probe, probe]))


@pytest.mark.parametrize(
    "model", [ck.KNNClassifier(), ck.NaiveBayes(), ck.RuleClassifier(), ck.SVMClassifier()], ids=str
)
def test_any_other_learner_has_the_parts_of_its_working(model, tier):
    """In one tier, since an SVM's decision values may differ between them in the last bit."""
    steps, whole = (
        model.fit(PLANE, SIDES).explain_steps(PLANE, SIDES),
        model.explain_fit(PLANE, SIDES),
    )
    assert len(steps.blocks) > 2
    last = parted(steps.blocks[-1])[0][0]
    assert last.layers == whole.find(last.id.partition(".")[2]).layers
    assert to_words(whole.find("steps").blocks[-1].title, "en") in steps.to_text("en")


def test_another_table_is_refused():
    with pytest.raises(ChalkError):
        ck.CARTClassifier().fit(PLANE, SIDES).explain_steps(PLANE, 1 - SIDES)
