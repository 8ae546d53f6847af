"""Networks trained by backpropagation. The parameters are listed in docs/backpropagation.md."""

from collections.abc import Collection, Sequence
from typing import Any

from sklearn.base import ClassifierMixin, RegressorMixin

from chalklearn.language import say
from chalklearn.neural.bp.base import BPEstimator
from chalklearn.neural.bp.network import (
    FUNCTIONS,
    output_function,
)
from chalklearn.table.heading import Heading
from chalklearn.table.intake import Array


class BPClassifier(ClassifierMixin, BPEstimator):  # type: ignore[misc]
    """A layered network with one output unit for two classes, or one for each of several."""

    _title = say("neural.bp_classifier")

    def __init__(
        self,
        hidden_layer_sizes: Sequence[int] | int = (100,),
        activation: str = "relu",
        *,
        loss: str = "cross_entropy",
        solver: str = "adam",
        learning_rate_init: float | str = "auto",
        learning_rate: str = "auto",
        momentum: float = 0.9,
        alpha: float | str = "auto",
        batch_size: int | str = "auto",
        shuffle: bool = True,
        max_iter: int | str = "auto",
        tol: float = 1e-4,
        n_iter_no_change: int | str = "auto",
        early_stopping: bool | str = "auto",
        validation_fraction: float | str = "auto",
        start: Any = None,
        scale: bool = True,
        precision: str = "auto",
        categorical: Collection[Any] | None = None,
        keep_case: bool = False,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self._keep_parameters(locals())

    def predict(self, X: Any) -> Array:
        outputs = self._outputs(X)
        return self.classes_[self.fitted_.winners(outputs, self.heading_)]

    def predict_proba(self, X: Any) -> Array:
        """In the order of `classes_`."""
        return self._model.chances(self._outputs(X))

    def _output_layer(self, heading: Heading) -> tuple[int, bool]:
        self._check_choice("loss", ("cross_entropy", "log_loss", "squared_error"))
        is_squared = self.loss == "squared_error"
        return output_function(len(heading.labels), is_squared), is_squared


class BPRegressor(RegressorMixin, BPEstimator):  # type: ignore[misc]
    """A layered network with one output unit, trained on the squared error."""

    _title = say("neural.bp_regressor")

    def __init__(
        self,
        hidden_layer_sizes: Sequence[int] | int = (100,),
        activation: str = "relu",
        *,
        output_activation: str = "identity",
        solver: str = "adam",
        learning_rate_init: float | str = "auto",
        learning_rate: str = "auto",
        momentum: float = 0.9,
        alpha: float | str = "auto",
        batch_size: int | str = "auto",
        shuffle: bool = True,
        max_iter: int | str = "auto",
        tol: float = 1e-4,
        n_iter_no_change: int | str = "auto",
        early_stopping: bool | str = "auto",
        validation_fraction: float | str = "auto",
        start: Any = None,
        scale: bool = True,
        precision: str = "auto",
        categorical: Collection[Any] | None = None,
        keep_case: bool = False,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self._keep_parameters(locals())

    def predict(self, X: Any) -> Array:
        return self._model.values(self._outputs(X))

    def _output_layer(self, heading: Heading) -> tuple[int, bool]:
        self._check_choice("output_activation", ("identity", "logistic", "sigmoid"))
        return FUNCTIONS[self.output_activation], True
