"""What the classifier and the regressor share: fitting, explaining, and checking parameters."""

from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np

from chalklearn.estimator import MOST_ROWS, Estimator
from chalklearn.language import ChalkError, Message
from chalklearn.neural.bp.choosing import Settings, Table
from chalklearn.neural.bp.fitted import Fitted
from chalklearn.neural.bp.learning import learn
from chalklearn.neural.bp.network import (
    FUNCTIONS,
    MOST_LAYERS,
    MOST_UNITS,
    matrices,
)
from chalklearn.neural.bp.scales import Scales
from chalklearn.table.heading import Heading
from chalklearn.table.intake import Array
from chalklearn.working import Working
from chalklearn.working.frames import stepped

PRECISIONS = {"auto": None, "float32": True, "float64": False}


class BPEstimator(Estimator):
    fitted_: Fitted
    _title: ClassVar[Message]

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, X_val: Any = None, y_val: Any = None
    ) -> Self:
        """Validation rows are not learned from. They give a second curve, and say when to stop."""
        heading, rows = self._learn_table(X, y, sample_weight)
        validation = self._validation(heading, X_val, y_val)
        self.fitted_ = learn(heading, rows, validation, self._settings(heading))
        return self._remember(heading, rows, validation)

    @property
    def coefs_(self) -> list[Array]:
        """For each layer, units below × units. They take and give the table's own units."""
        return [matrix[1:] for matrix in self._in_units()]

    @property
    def intercepts_(self) -> list[Array]:
        return [matrix[0] for matrix in self._in_units()]

    @property
    def loss_curve_(self) -> list[float]:
        """The mean loss of the training rows in each epoch, without the weight decay."""
        return self._model.losses.tolist()

    @property
    def validation_loss_curve_(self) -> list[float]:
        return self._model.validation_losses.tolist()

    @property
    def loss_(self) -> float:
        return float(self._model.losses[self._model.kept_epoch - 1])

    @property
    def n_iter_(self) -> int:
        return len(self._model.losses)

    @property
    def best_epoch_(self) -> int:
        """The epoch whose weights were kept."""
        return self._model.kept_epoch

    def describe(self, *, full: bool = False) -> Working:
        """The network, its weights, and its learning curves."""
        from chalklearn.neural.bp.explain.model import describe

        return Working(self._title, describe(self._model, self.heading_, None, full))

    def explain_fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        X_val: Any = None,
        y_val: Any = None,
        step: int = 1,
        full: bool = False,
        row_numbers: Sequence[int] | None = None,
    ) -> Working:
        """The model, and one step of its training on the table that `fit` was given.

        `step` counts the changes of the weights, from 1. `full` shows more units. `row_numbers`
        names the rows, where they were taken from a larger table.
        """
        from chalklearn.neural.bp.explain.model import describe
        from chalklearn.neural.bp.explain.step import steps

        model, table = self._model, self._table(X, y, sample_weight, X_val, y_val, row_numbers)
        count = len(model.losses) * model.batches
        if isinstance(step, bool) or not (isinstance(step, Integral) and 1 <= step <= count):
            raise ChalkError("neural.bp_no_step", step=str(step), count=count)
        blocks = describe(model, table.heading, table.rows, full)
        return Working(self._title, [*blocks, steps(model, table, int(step), full)])

    def explain_steps(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        X_val: Any = None,
        y_val: Any = None,
        row_numbers: Sequence[int] | None = None,
    ) -> Working:
        """Frames of the network's answers as the epochs go by."""
        from chalklearn.neural.bp.explain.frames import frames

        table = self._table(X, y, sample_weight, X_val, y_val, row_numbers)
        return stepped(self._title, frames(self._model, table))

    def explain_prediction(self, row: Any, *, full: bool = False) -> Working:
        """The forward pass for one row."""
        from chalklearn.neural.bp.explain.prediction import explain_row

        matrix, unseen = self._one_row(row)
        return explain_row(self._model, self.heading_, matrix, unseen, full)

    @property
    def _model(self) -> Fitted:
        self._fitted()
        return self.fitted_

    def _table(
        self, X: Any, y: Any, sample_weight: Any, X_val: Any, y_val: Any, row_numbers: Any
    ) -> Table:
        model, heading = self._model, self.heading_
        rows = self._encode_rows(heading, X, y, sample_weight)
        validation = self._validation(heading, X_val, y_val)
        self._check_same_table(rows, validation)
        rows = rows.named(row_numbers).with_weight()
        return Table(heading, rows, validation, model.design, model.origin, model.unit)

    def _outputs(self, X: Any) -> Array:
        return self._model.outputs(self._matrix(X), self.n_jobs)

    def _in_units(self) -> list[Array]:
        model = self._model
        layers = [matrix.copy() for matrix in matrices(model.net)]
        Scales(model.design, model.origin, model.unit).to_table(layers)
        return layers

    def _output_layer(self, heading: Heading) -> tuple[int, bool]:
        """Its function, and whether the loss is the squared error."""
        raise NotImplementedError

    def _settings(self, heading: Heading) -> Settings:
        self._check_choice("activation", FUNCTIONS)
        self._check_choice("solver", ("adam", "sgd"))
        self._check_choice("precision", PRECISIONS)
        if isinstance(self.learning_rate, Real):
            raise ChalkError("neural.bp_rate_name", value=str(self.learning_rate))
        self._check_choice("learning_rate", ("auto", "constant", "adaptive"))
        self._check_number("momentum", 0, 0.9999)
        self._check_number("tol", 0, 1e100)
        self._check_number("n_jobs", -1024, whole=True, optional=True)
        self._check_switches("shuffle", "scale", "keep_case")
        if not self._is_auto("alpha"):
            self._check_number("alpha", 0, 1e12)
        if not self._is_auto("early_stopping"):
            self._check_switches("early_stopping")
        if not self._is_auto("learning_rate_init"):
            self._check_positive("learning_rate_init", 1e9)
        if not self._is_auto("validation_fraction"):
            self._check_positive("validation_fraction", 0.9)
        is_full = isinstance(self.batch_size, str) and self.batch_size == "full"
        rate = self._given("learning_rate_init", float)
        output, is_squared = self._output_layer(heading)
        return Settings(
            hidden_sizes=self._hidden_sizes(),
            hidden=FUNCTIONS[self.activation],
            output=output,
            is_squared=is_squared,
            scale=bool(self.scale),
            start=self.start,
            is_adam=self.solver == "adam",
            rate=rate,
            is_adaptive=self.learning_rate == "adaptive"
            or self._is_auto("learning_rate") > bool(rate),
            momentum=float(self.momentum),
            alpha=self._given("alpha", float),
            batch=MOST_ROWS if is_full else self._count("batch_size"),
            shuffle=bool(self.shuffle),
            epochs=self._count("max_iter"),
            tol=float(self.tol),
            patience=self._count("n_iter_no_change"),
            stops_early=self._given("early_stopping", bool),
            held_out=self._given("validation_fraction", float),
            is_single=PRECISIONS[self.precision],
            seed=self._draw_seed(),
        )

    def _is_auto(self, name: str) -> bool:
        return isinstance(getattr(self, name), str) and getattr(self, name) == "auto"

    def _given(self, name: str, kind: type) -> Any:
        return None if self._is_auto(name) else kind(getattr(self, name))

    def _count(self, name: str) -> Any:
        if not self._is_auto(name):
            self._check_number(name, 1, 10**9, whole=True)
        return self._given(name, int)

    def _hidden_sizes(self) -> list[int]:
        given = self.hidden_layer_sizes
        sizes = list(given) if np.iterable(given) else [] if given is None else [given]
        is_whole = all(isinstance(n, Integral) and not isinstance(n, bool) for n in sizes)
        if not is_whole or len(sizes) > MOST_LAYERS or not all(0 < n <= MOST_UNITS for n in sizes):
            limits = {"layers": MOST_LAYERS, "units": MOST_UNITS}
            raise ChalkError("neural.bp_bad_layers", value=str(given), **limits)
        return [int(size) for size in sizes]

    def _chosen(self) -> dict[str, Any]:
        recipe = self._model.recipe
        return {
            "learning_rate_init": recipe.rate,
            "alpha": recipe.alpha,
            "batch_size": recipe.batch,
            "early_stopping": recipe.stops_early,
        }

    def _arrays(self) -> dict[str, Array]:
        return self.fitted_.to_arrays()

    def _restore(self, arrays: Mapping[str, Array]) -> None:
        self.fitted_ = Fitted.from_arrays(self.heading_, arrays)
