"""An unfitted estimator, from a learner's name and the parameters that a user typed."""

import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import clone

from chalklearn.estimator import Estimator
from chalklearn.language import ChalkError, listing, suggestion
from chalklearn.table.intake import Array
from chalklearn.table.spelling import label_value
from chalklearn.workflow.parameters import plain_parameters
from chalklearn.workflow.preparing import Problem
from chalklearn.workflow.registry import LEARNERS, estimator_class


def class_for(model: str, problem: Problem) -> type[Estimator]:
    if name := LEARNERS[model].class_for(problem.task):
        return estimator_class(name)
    able = listing([key for key, other in LEARNERS.items() if other.class_for(problem.task)], "or")
    if problem.task == "classify":
        raise ChalkError("workflow.cannot_classify", model=model, name=problem.y.name, able=able)
    raise ChalkError("workflow.cannot_regress", model=model, name=problem.y.name, able=able)


def parameters_of(cls: type[Estimator], given: Mapping[str, Any]) -> dict[str, Any]:
    """Those that the class has, under its own spelling of their names."""
    spelling = {key.lower(): key for key in inspect.signature(cls).parameters}
    return {spelling[k.lower()]: value for k, value in given.items() if k.lower() in spelling}


def build(model: str, problem: Problem, parameters: Mapping[str, Any]) -> Estimator:
    cls = class_for(model, problem)
    for key in parameters:
        if not parameters_of(cls, {key: None}):
            hint = suggestion(key, list(inspect.signature(cls).parameters))
            raise ChalkError("workflow.no_parameter", model=cls.__name__, name=key, hint=hint)
    return cls(**parameters_of(cls, parameters))


def copy_for(estimator: Estimator, problem: Problem, rows: Array) -> Estimator:
    """An unfitted copy, whose parameters do not name the classes that these rows lack."""
    truth, labels = problem.coded
    lacking = () if labels is None else np.delete(labels, truth[rows])
    absent = {label_value(label) for label in lacking}
    fold = clone(estimator)
    if absent and getattr(fold, "prefer", None) is not None:
        names = np.ravel(plain_parameters(fold)["prefer"])
        fold.prefer = [name for name in names if label_value(name) not in absent]
    for name in ("class_weight", "priors"):
        if isinstance(weights := getattr(fold, name, None), Mapping):
            setattr(fold, name, {c: w for c, w in weights.items() if label_value(c) not in absent})
    return fold
