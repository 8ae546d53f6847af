"""The symbols of Bayesian regression, and how its numbers are shown."""

from chalklearn.bayes.linear.model import Model
from chalklearn.language import Number, denoised, quantity
from chalklearn.working.maths import var

CONFIDENCE = 0.95
EXACT = 1e-9  # noise below this share of y's variation is only rounding
ALPHA, LAMBDA, GAMMA, M, N, PHI, Y = map(var, "αλγmnΦy")


def size(model: Model) -> float:
    """How much y varies."""
    return float(model.problem.summary.spreads[-1])


def is_exact(model: Model) -> bool:
    return model.search.learns_alpha and model.noise < EXACT * size(model)


def shown(value: float, scale: float = 0.0) -> Number:
    """Six digits however large it is, and zero if beside `scale` it is only rounding."""
    value = denoised(value, 1e-12 * scale)
    return quantity(float(f"{value:.6g}") if abs(value) > 1e7 else value)
