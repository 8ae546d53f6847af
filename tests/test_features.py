"""Scaling, against exact arithmetic."""

import statistics

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chalklearn.features import scaling
from chalklearn.features.scaling import Scaling

cells = st.lists(st.none() | st.integers(-50, 50), min_size=1, max_size=40)


@given(cells, st.sampled_from([(0, 1), (1.7e9, 1), (0, 1e200), (0, 1e-200)]), st.integers(1, 20))
def test_mean_and_spread_at_any_offset_or_scale(cells, change, copies):
    offset, unit = change
    column = np.repeat(np.array(cells, float), copies) * unit + offset
    known = column[~np.isnan(column)].tolist() or [0.0]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scaling, "BLOCK_CELLS", 1)
        found = Scaling.learn(column[:, None], True)
    assert abs(found.mean[0] - statistics.mean(known)) <= 1e-13 * unit + 3e-16 * offset
    assert found.spread[0] == pytest.approx(statistics.pstdev(known) or 1, rel=1e-6, abs=0)
    assert found.gaps[0] == np.isnan(column).sum()


def test_a_weight_counts_as_copies_of_the_row():
    rng = np.random.default_rng(0)
    matrix, weight = rng.normal(size=(50, 3)), rng.integers(1, 5, 50)
    matrix[::7, 1] = np.nan
    found, copies = Scaling.learn(matrix, True, weight), np.repeat(matrix, weight, axis=0)
    np.testing.assert_allclose(found.mean, np.nanmean(copies, axis=0))
    np.testing.assert_allclose(found.spread, np.nanstd(copies, axis=0))


def test_a_column_that_never_varies_keeps_its_value_exactly():
    found = Scaling.learn(np.full((100_000, 3), 0.1), True)
    assert (found.mean == 0.1).all() and (found.spread == 1).all()
