"""What a difference between two cases is worth, learned from the recalled cases themselves.

An answer is carried from a case to the new row as  answer + Σ rate × (new value − case's value).
The rates are the slopes of a ridge regression on the recalled cases, so they follow a curve from
place to place. Its penalty is the one that best predicts each case from the others, and may be
so large that nothing is adjusted.
"""

from typing import NamedTuple

import numpy as np

from chalklearn.table.intake import Array

# As multiples of the mean squared singular value, the strongest first so that it wins a tie.
PENALTIES = np.array([np.inf, 3.0, 1.0, 0.3, 0.1, 0.03, 1e-2, 1e-3, 1e-9])
FEWEST_CASES = 3  # two always lie on a line, which then cannot be tested


class Adaptation(NamedTuple):
    """`differences` (cases × columns) are the new row's values less each case's; for a category,
    1 where the case has another. `rates_without[i]` are the rates as learned without case i.
    """

    differences: Array
    rates: Array
    rates_without: Array

    @property
    def adjustments(self) -> Array:
        return np.asarray(self.differences * self.rates)


def learn_adaptation(
    cases: Array, answers: Array, row: Array, spans: Array, is_category: Array, adapts: bool
) -> Adaptation:
    """A gap in a case counts as the mean difference of the cases that have a value."""
    differences = np.where(is_category, np.abs(np.sign(row - cases)), row - cases)
    gaps = np.isnan(differences)
    means = np.nansum(differences, axis=0) / np.maximum((~gaps).sum(axis=0), 1)
    differences = np.where(gaps, means, differences)
    units = np.where(spans > 0, spans, 1.0)
    design = (means - differences) / units
    design[:, np.ptp(design, axis=0) < 1e-12] = 0.0
    if not (adapts and len(cases) >= FEWEST_CASES and design.any() and np.ptp(answers)):
        return Adaptation(differences, np.zeros(len(row)), np.zeros(cases.shape))
    slopes, slopes_without = ridge(design, answers - answers.mean())
    is_felt = np.abs(slopes) * np.ptp(design, axis=0) > 1e-7 * np.ptp(answers)
    return Adaptation(differences, slopes * is_felt / units, slopes_without / units)


def ridge(design: Array, answers: Array) -> tuple[Array, Array]:
    """For centred data: the slopes, and for each row the slopes fitted without it.

    With design = U S Vᵀ and penalty λ, a row's leverage is h = 1/n + Σ u² s² / (s² + λ). Left out,
    its error is e / (1 − h), and the slopes lose V (s / (s² + λ)) u times that error. So nothing
    has to be fitted twice.
    """
    u, s, vt = np.linalg.svd(design, full_matrices=False)
    gains = s / (s**2 + PENALTIES[:, None] * (s**2).mean())  # penalties × directions
    along = u.T @ answers
    residuals = answers - (gains * s * along) @ u.T
    freedom = 1 - 1 / len(answers) - (gains * s) @ (u**2).T
    errors = residuals / np.maximum(freedom, 1e-15)
    best = np.abs(errors).sum(axis=1).argmin()
    slopes = (gains[best] * along) @ vt
    return slopes, slopes - (u * gains[best] * errors[best][:, None]) @ vt
