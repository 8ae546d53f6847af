"""What to say when the solver does not reach a solution."""

from chalklearn.estimator import Heading
from chalklearn.language import ChalkError, Message, Value, listing, say
from chalklearn.svm.fitted import Fitted
from chalklearn.svm.kernels.tiles import RBF
from chalklearn.svm.learning import Recipe


def sides(heading: Heading, recipe: Recipe, machine: int) -> dict[str, Value]:
    """The names of a machine's classes +1 and −1."""
    first, second = recipe.contest.sides[machine]
    labels = heading.labels
    return {"first": labels[first], "second": say("svm.rest") if second is None else labels[second]}


def inseparable(heading: Heading, recipe: Recipe, machine: int) -> ChalkError:
    similarity = recipe.settings.similarity
    if not heading.classes:
        return ChalkError("svm.no_tube", kernel=similarity.name)
    hint = say("svm.same_rows") if similarity.weights[RBF] else say("svm.try_rbf")
    names = sides(heading, recipe, machine)
    return ChalkError("svm.inseparable", kernel=similarity.name, hint=hint, **names)


def not_converged(model: Fitted) -> Message | None:
    if model.outcome.converged.all():
        return None
    causes: list[Value] = []
    if not model.machines.design.scaling.on:
        causes.append(say("svm.try_scaling"))
    if model.recipe.settings.max_steps:
        causes.append(say("svm.try_more_steps"))
    causes.append(say("svm.try_smaller"))
    steps = int(model.outcome.steps[~model.outcome.converged].max())
    return say("svm.not_converged", steps=steps, advice=listing(causes, "space"))
