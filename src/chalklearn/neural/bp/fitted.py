"""A trained network: what it answers, how it was trained, and its arrays in a model file."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from chalklearn.compute import Workers, count_threads, one_blas_thread
from chalklearn.compute.lanes import padded
from chalklearn.features.design import Design
from chalklearn.features.stored import take
from chalklearn.language import say
from chalklearn.neural.bp.feeding import HEIGHT, Wiring, blocks_at_once
from chalklearn.neural.bp.kernels import IDENTITY, LOGISTIC, RELU, Net, Room, answer, into
from chalklearn.neural.bp.network import empty_net, output_function, room_for
from chalklearn.neural.bp.training import SECONDS_PER_CELL, SECONDS_PER_LAYER, Recipe
from chalklearn.table.heading import Heading
from chalklearn.table.intake import Array

PIECE = 64 * HEIGHT  # rows for a thread at a time
THREADED_PRODUCT = 2**17  # multiplications. BLAS does fewer on one thread anyway.
GUESSING, LOCAL_MINIMUM = 1, 2
TROUBLES = {GUESSING: say("neural.bp_stuck"), LOCAL_MINIMUM: say("neural.bp_local_minimum")}
OWN_LAYOUT = ("design", "net", "recipe")


@dataclass(frozen=True)
class Fitted:
    """The network learned (y − origin) / unit. `start` has the weights that it began with, and
    `cuts` the epochs after which the rate fell. `last_epochs` were on the whole table.
    """

    design: Design
    net: Net
    origin: float
    unit: float
    recipe: Recipe
    start: Array
    rows: int
    validation_rows: int
    losses: Array
    validation_losses: Array
    cuts: Array
    kept_epoch: int
    last_epochs: int
    is_settled: bool
    trouble: int

    @property
    def batches(self) -> int:
        return -(-self.rows // self.recipe.batch)

    def outputs(self, matrix: Array, n_jobs: int | None = None, room: Room | None = None) -> Array:
        """Rows × output units. A `room` is left as the last block of rows had it."""
        net, size = self.net, len(matrix)
        blocks, found = -(-size // HEIGHT), np.empty((size, net.sizes[-1]))
        height = padded(-(-size // blocks))
        job = answer.tier(
            blocks * (SECONDS_PER_LAYER * len(net.lines) + height * self._row_seconds)
        )
        wiring, weights = self._wiring, into(net.weights, net, 1)
        from_numbers, cells = weights, matrix.shape[1]
        if len(self.design.categorical):
            from_numbers, cells = weights[wiring.numeric], cells + weights.shape[1]
        step = height * min(blocks_at_once(net, height, cells), PIECE // HEIGHT)

        def work(first: int) -> None:
            scratch = room or room_for(net, height)
            for at in range(first, min(first + piece, size), step):
                rows = matrix[at : at + step]
                count, units = -(-len(rows) // height), found.shape[1]
                numbers = wiring.numbers(rows, count, height)
                picked = wiring.picked(rows, count, height, weights)
                answers = np.empty((count, units, height))
                job(numbers, from_numbers, picked, net, scratch, answers)
                found[at : at + step] = answers.swapaxes(1, 2).reshape(-1, units)[: len(rows)]

        piece = PIECE // step * step
        with one_blas_thread() if size * net.starts[-1] > THREADED_PRODUCT else nullcontext():
            if size <= piece:
                work(0)
            else:
                with Workers(count_threads(n_jobs)) as workers:
                    workers.map(work, range(0, size, piece))
        return found

    @cached_property
    def _wiring(self) -> Wiring:
        return Wiring(self.design)

    @cached_property
    def _row_seconds(self) -> float:
        return SECONDS_PER_CELL * int(self.net.sizes.sum())

    def values(self, outputs: Array) -> Array:
        return outputs[:, 0] * self.unit + self.origin

    def chances(self, outputs: Array) -> Array:
        """One unit is the second class's. Several sigmoid units are scaled to add up to 1."""
        if outputs.shape[1] == 1:
            return np.hstack([1 - outputs, outputs])
        return outputs / outputs.sum(axis=1, keepdims=True)

    def winners(self, outputs: Array, heading: Heading) -> Array:
        """Equal chances go to the first class, in declared order if there is one."""
        assert heading.classes
        order = heading.classes.order
        if outputs.shape[1] == 1:
            return (outputs[:, 0] >= 0.5 if order[0] else outputs[:, 0] > 0.5).astype(np.intp)
        return order[self.chances(outputs)[:, order].argmax(axis=1)]

    def to_arrays(self) -> dict[str, Array]:
        net, count = self.net, self.net.starts[-1]
        plain = {f.name: getattr(self, f.name) for f in fields(self) if f.name not in OWN_LAYOUT}
        plain |= {f"recipe_{name}": value for name, value in self.recipe._asdict().items()}
        plain |= {"sizes": net.sizes, "weights": net.weights[:count], "start": self.start[:count]}
        plain |= {"hidden": net.hidden, "output": net.output, "is_squared": net.is_squared}
        plain["target_origin"] = plain.pop("origin")
        return self.design.to_arrays() | {name: np.asarray(value) for name, value in plain.items()}

    @classmethod
    def from_arrays(cls, heading: Heading, arrays: Mapping[str, Array]) -> "Fitted":
        def one(name: str, kind: type, least: float = 0) -> Any:
            return take(arrays, name, least=least, kind=kind).item()

        def curve(name: str, kind: type = float) -> Array:
            return take(arrays, name, len(arrays[name]), least=0, kind=kind)

        design = Design.from_arrays(heading.schema, arrays)
        net = _net(heading, design, arrays)
        start, count = net.weights.copy(), int(net.starts[-1])
        net.weights[:count] = take(arrays, "weights", count)
        start[:count] = take(arrays, "start", count)
        recipe = Recipe(*(one(f"recipe_{n}", kind) for n, kind in Recipe.__annotations__.items()))
        losses, validation = curve("losses"), curve("validation_losses")
        kept = one("kept_epoch", int, 1)
        lengths = [len(losses)] if one("validation_rows", int) else [0, len(losses)]
        if kept > len(losses) or len(validation) not in lengths or not recipe.batch:
            raise ValueError("the record of training does not fit together")
        return cls(
            design=design,
            net=net,
            origin=one("target_origin", float, -np.inf),
            unit=one("unit", float),
            recipe=recipe,
            start=start,
            rows=one("rows", int, 1),
            validation_rows=one("validation_rows", int),
            losses=losses,
            validation_losses=validation,
            cuts=curve("cuts", int),
            kept_epoch=kept,
            last_epochs=one("last_epochs", int),
            is_settled=one("is_settled", bool),
            trouble=min(one("trouble", int), len(TROUBLES)),
        )


def _net(heading: Heading, design: Design, arrays: Mapping[str, Array]) -> Net:
    sizes = take(arrays, "sizes", len(arrays["sizes"]), least=1, kind=int).tolist()
    hidden, output = (int(take(arrays, name, least=0, kind=int)) for name in ("hidden", "output"))
    is_squared, classes = bool(arrays["is_squared"]), len(heading.labels)
    outputs = (output_function(classes, is_squared),) if classes else (IDENTITY, LOGISTIC)
    ends = len(design.terms), classes if classes > 2 else 1
    count = sum((below + 1) * units for below, units in zip(sizes, sizes[1:], strict=False))  # noqa: RUF007
    is_whole = len(sizes) > 1 and count == arrays["weights"].size
    if not is_whole or (sizes[0], sizes[-1]) != ends or hidden > RELU or output not in outputs:
        raise ValueError("the network does not fit the table")
    return empty_net(sizes, hidden, output, is_squared)
