"""Every learner, by its name on the command line. Model files can name no other class."""

import inspect
from collections.abc import Mapping
from importlib import import_module
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

from chalklearn.language import ChalkError, listing, suggestion

if TYPE_CHECKING:
    from chalklearn.estimator import Estimator


class Learner(NamedTuple):
    """The folder whose estimators.py has the classes, and the class for each task.

    `defaults` are parameters that the workflow gives unless the user sets them. `minds_order` says
    that the learner breaks ties by the order of the rows.
    """

    family: str
    classifier: str | None
    regressor: str | None = None
    defaults: Mapping[str, Any] = MappingProxyType({})
    minds_order: bool = False

    @property
    def classes(self) -> list[str]:
        return [name for name in (self.classifier, self.regressor) if name]

    def takes(self, option: str, method: str) -> bool:
        methods = (getattr(estimator_class(name), method) for name in self.classes)
        return any(option in inspect.signature(each).parameters for each in methods)


LEARNERS = {
    "id3": Learner("trees", "ID3Classifier"),
    "c45": Learner("trees", "C45Classifier"),
    "cart": Learner("trees", "CARTClassifier", "CARTRegressor"),
    "knn": Learner(
        "neighbors", "KNNClassifier", "KNNRegressor", {"n_neighbors": "auto"}, minds_order=True
    ),
    "svm": Learner("svm", "SVMClassifier", "SVMRegressor"),
    "linear": Learner("regression.linear", None, "LinearRegression"),
    "curve": Learner("regression.curve", None, "CurveFit"),
    "logistic": Learner("regression.logistic", "LogisticRegression"),
    "bayes": Learner("bayes", "NaiveBayes", "BayesianRegressor"),
    "bp": Learner("neural.bp", "BPClassifier", "BPRegressor"),
    "rules": Learner("symbolic.rules", "RuleClassifier"),
}

# Classes that a model file may hold, but that are no choice of `--model`.
OTHER_CLASSES = {
    "Hopfield": "neural.memory",
    "VersionSpace": "symbolic.concepts",
    "CaseBase": "symbolic.cases",
    "KMeans": "discovery.kmeans",
    "Cobweb": "discovery.cobweb",
}

DEFAULT_MODEL = "cart"
DEFAULT_PARAMETERS: dict[str, Any] = {"pruning": "ccp"}  # when the user names no model
# Report options, as users type them.
SPELLINGS = {"nodes": "--node (nodes=)", "step": "--at-step (step=)"}


def find_learner(model: str) -> Learner:
    if model not in LEARNERS:
        hint = suggestion(model, list(LEARNERS))
        raise ChalkError("bad_choice", name="model", value=model, hint=hint)
    return LEARNERS[model]


def estimator_class(name: str) -> "type[Estimator]":
    """Raises KeyError for a name that is not registered."""
    families = {cls: learner.family for learner in LEARNERS.values() for cls in learner.classes}
    families |= OTHER_CLASSES
    return getattr(import_module(f"chalklearn.{families[name]}.estimators"), name)


def report_options(model: str | None, method: str, **options: Any) -> dict[str, Any]:
    """Those that are not None, once it is clear that the model's `method` takes them."""
    model = model or DEFAULT_MODEL
    given = {option: value for option, value in options.items() if value is not None}
    for option in given:
        if not find_learner(model).takes(option, method):
            name = SPELLINGS.get(option, option)
            if able := [key for key, other in LEARNERS.items() if other.takes(option, method)]:
                raise ChalkError("workflow.option_of", model=model, name=name, able=listing(able))
            raise ChalkError("workflow.no_option", name=name)
    return given
