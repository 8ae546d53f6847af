"""From rows to a trained network: the choices that were left open, and the outcome."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.special import entr

from chalklearn.compute import one_blas_thread
from chalklearn.estimator import Heading, Rows
from chalklearn.features.design import Design
from chalklearn.features.scaling import Scaling
from chalklearn.holdout import split_rows
from chalklearn.language import ChalkError, quantity, say
from chalklearn.neural.bp.feeding import HEIGHT, Feed, Inputs
from chalklearn.neural.bp.fitted import Fitted
from chalklearn.neural.bp.kernels import LOGISTIC, Net
from chalklearn.neural.bp.network import empty_net, randomised, with_weights
from chalklearn.neural.bp.start import started
from chalklearn.neural.bp.training import PLATEAU, Problem, Recipe, Training
from chalklearn.progress import notice, progress, unfinished
from chalklearn.table.intake import Array

BATCH = 200
ALPHA = 0.0001
PRIOR = 0.3  # a classifier's weight decay, shared among the batches of an epoch
# From these many rows, some are spared to say when to stop. A regression overfits sooner, and a
# small table of classes may be a truth table, which needs every row.
EARLY_ROWS, EARLY_ROWS_OF_CLASSES = 20, 40
LEAST_HELD_OUT = 20
SINGLE_WORK = 5_000_000  # rows × weights, from which training is in float32
SAMPLE_ROWS = 2_000
LEAST_EPOCHS, STEPS = 200, 10_000
RETRIES = 12  # of an automatic rate that diverged, each a tenth of the last


class Settings(NamedTuple):
    """The estimator's parameters, checked. None is left to be chosen."""

    hidden_sizes: list[int]
    hidden: int
    output: int
    is_squared: bool
    scale: bool
    start: Any
    is_adam: bool
    rate: float | None
    is_adaptive: bool
    momentum: float
    alpha: float | None
    batch: int | None
    shuffle: bool
    epochs: int | None
    tol: float
    patience: int | None
    stops_early: bool | None
    held_out: float | None
    is_single: bool | None
    seed: int


class Table(NamedTuple):
    """The rows of a fit, and how they become inputs and targets."""

    heading: Heading
    rows: Rows
    validation: Rows | None
    design: Design
    origin: float
    unit: float


def learn(heading: Heading, rows: Rows, validation: Rows | None, settings: Settings) -> Fitted:
    rows = rows.with_weight()
    design = Design.learn(heading.schema, rows.matrix, rows.weight, settings.scale, False)
    table = Table(heading, rows, validation, design, *_target_scale(heading, rows, settings))
    classes = len(heading.labels)
    sizes = [len(design.terms), *settings.hidden_sizes, classes if classes > 2 else 1]
    net = empty_net(sizes, settings.hidden, settings.output, settings.is_squared)
    net = started(randomised(net, settings.seed), settings.start)
    recipe = _recipe(table, net, settings)
    problem = pose(table, net, recipe)
    with one_blas_thread(), np.errstate(all="ignore"):
        for _ in range(1 if settings.rate else RETRIES):
            training = Training(problem, recipe)
            last = training.finish()
            if training.ending != "diverged":
                break
            recipe = recipe._replace(rate=recipe.rate / 10)
    progress(say("neural.bp_training"), 1.0)
    if training.ending == "diverged":
        rate = quantity(training.recipe.rate)
        advice = say("neural.bp_lower_rate" if settings.scale else "neural.bp_use_scale")
        raise ChalkError("neural.bp_diverged", epoch=len(training.losses), rate=rate, advice=advice)
    is_settled = training.ending == "settled"
    is_stuck = is_settled and not recipe.stops_early and last > PLATEAU * problem.guessing > 0
    if not is_settled:
        unfinished(say("neural.bp_unfinished", count=recipe.epochs))
    if is_stuck:
        notice(say("neural.bp_stuck"))
    return Fitted(
        design=design,
        net=with_weights(net, training.net.weights),
        origin=table.origin,
        unit=table.unit,
        recipe=recipe,
        start=net.weights,
        rows=len(problem.training.rows),
        validation_rows=len(problem.validation.rows) if problem.validation else 0,
        losses=np.array(training.losses),
        validation_losses=np.array(training.validation_losses),
        cuts=np.array(training.cuts, np.int64),
        kept_epoch=training.kept_epoch,
        last_epochs=training.last_epochs,
        is_settled=is_settled,
        is_stuck=is_stuck,
    )


def pose(table: Table, net: Net, recipe: Recipe) -> Problem:
    dtype = np.float32 if recipe.is_single else np.float64
    net = with_weights(net, net.weights, dtype)

    def columns(rows: Rows) -> tuple[Net, Inputs, Array, Array]:
        target = ((rows.target - table.origin) / table.unit).astype(dtype)
        weight = np.ones(len(target)) if rows.weight is None else rows.weight / rows.weight.mean()
        return net, Inputs(table.design, rows.matrix, dtype), target, weight.astype(dtype)

    rows, validation, whole = table.rows, None, None
    own, (taught, held) = columns(rows), _parts(table, recipe.held_out, recipe.seed)
    if len(held):
        validation = Feed(*own, held, HEIGHT)
        whole = Feed(*own, np.arange(len(rows.target)), recipe.batch)
    elif table.validation:
        given = table.validation
        validation = Feed(*columns(given), np.arange(len(given.target)), HEIGHT)
    sample = taught[:: len(taught) // SAMPLE_ROWS + 1]
    guessing = _guessing(net, own[2][taught], own[3][taught], bool(table.heading.classes))
    feeds = Feed(*own, taught, recipe.batch), Feed(*own, sample, HEIGHT), validation, whole
    return Problem(net, *feeds, guessing, rows.total_weight / len(rows.target))


def _target_scale(heading: Heading, rows: Rows, settings: Settings) -> tuple[float, float]:
    is_sigmoid = settings.output == LOGISTIC and not heading.classes
    if is_sigmoid and not 0 <= rows.target.min() <= rows.target.max() <= 1:
        raise ChalkError("neural.bp_sigmoid_target", name=heading.target)
    if heading.classes or is_sigmoid or not settings.scale:
        return 0.0, 1.0
    scaling = Scaling.learn(rows.target[:, None], True, rows.weight)
    return float(scaling.mean[0]), float(scaling.spread[0])


def _parts(table: Table, share: float, seed: int) -> list[Array]:
    """The rows to learn from, and those to stop by."""
    target = table.rows.target
    if not share:
        return [np.arange(len(target)), np.arange(0)]
    strata = target if table.heading.classes else np.zeros(len(target), int)
    return split_rows(strata, (1 - share, share), seed)


def _guessing(net: Net, target: Array, weight: Array, has_classes: bool) -> float:
    """The loss of the best answer that ignores the inputs."""
    if has_classes:
        shares = np.bincount(target.astype(int), weight, 2) / weight.sum(dtype=float)
        if not net.is_squared:
            return float(entr(shares).sum())
        return float((shares * (1 - shares))[-net.sizes[-1] :].sum() / 2)
    mean = np.average(target.astype(float), weights=weight)
    return float(np.average((target - mean) ** 2, weights=weight) / 2)


def _recipe(table: Table, net: Net, settings: Settings) -> Recipe:
    count, given = len(table.rows.target), table.validation
    stops_early = settings.stops_early
    if stops_early is None:
        least = EARLY_ROWS_OF_CLASSES if table.heading.classes else EARLY_ROWS
        stops_early = _distinct(table.rows) + (_distinct(given) if given else 0) >= least
    share = 0.0
    if stops_early and not given:
        share = settings.held_out or min(max(0.1, LEAST_HELD_OUT / count), 0.2)
    taught, held = map(len, _parts(table, share, settings.seed))
    if share and not held:
        if settings.stops_early:
            raise ChalkError("neural.bp_no_validation", rows=count)
        stops_early, share = False, 0.0
    batch = min(settings.batch or BATCH, taught)
    batches = math.ceil(taught / batch)
    alpha = settings.alpha
    if alpha is None:
        is_doubted = stops_early and table.heading.classes
        alpha = max(float(f"{PRIOR / batches:.1g}"), ALPHA) if is_doubted else ALPHA
    is_single = settings.is_single
    if is_single is None:
        is_single = settings.scale and count * int(net.starts[-1]) >= SINGLE_WORK
    return Recipe(
        is_adam=settings.is_adam,
        rate=settings.rate or _rate(net, settings, batch, batches),
        is_adaptive=settings.is_adaptive,
        momentum=settings.momentum,
        alpha=alpha,
        batch=batch,
        shuffle=settings.shuffle,
        epochs=settings.epochs or max(LEAST_EPOCHS, STEPS // batches),
        tol=settings.tol,
        patience=settings.patience or int(np.clip(200 // batches, 4, 25)),
        held_out=share,
        stops_early=stops_early,
        is_single=is_single,
        seed=settings.seed,
    )


def _distinct(rows: Rows) -> int:
    """In a sample. A held-out row that repeats a training row says nothing about overfitting."""
    return len({row.tobytes() for row in rows.matrix[:: len(rows.matrix) // SAMPLE_ROWS + 1]})


def _rate(net: Net, settings: Settings, batch: int, batches: int) -> float:
    """Lower for wide layers, whose many changes add up in a unit, and for small, noisy batches."""
    widest = int(net.sizes[:-1].max())
    if settings.is_adam:
        rate = min(0.03, 1 / widest)
    else:
        rate = (2.0 if net.hidden == LOGISTIC else 0.3) * math.sqrt(1 - settings.momentum)
        rate *= min(1, 10 / widest) ** 0.5
    return float(f"{rate * min(1, max(batch / 32, 1 / batches)) ** 0.5:.1g}")
