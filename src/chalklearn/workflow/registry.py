"""Every learner, by its name on the command line. Model files can name no other class."""

from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from chalklearn.estimator import Estimator


class Learner(NamedTuple):
    """The folder whose estimators.py has the classes, and the class for each task."""

    family: str
    classifier: str | None
    regressor: str | None = None


LEARNERS = {
    "id3": Learner("trees", "ID3Classifier"),
    "c45": Learner("trees", "C45Classifier"),
    "cart": Learner("trees", "CARTClassifier", "CARTRegressor"),
}

DEFAULT_MODEL = "cart"
DEFAULT_PARAMETERS: dict[str, Any] = {"pruning": "ccp"}  # when the user names no model


def estimator_class(name: str) -> "type[Estimator]":
    """Raises KeyError for a name that is not registered."""
    families = {cls: learner.family for learner in LEARNERS.values() for cls in learner[1:] if cls}
    return getattr(import_module(f"chalklearn.{families[name]}.estimators"), name)
