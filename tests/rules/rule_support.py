"""Tables for the tests of rule lists, and a plain reading of their rules."""

import operator

import numpy as np
import polars as pl
from hypothesis import strategies as st

import chalklearn as ck

SIGNS = {"=": operator.eq, "≤": operator.le, ">": operator.gt}
CELLS = [
    st.sampled_from([None, "a", "b", "c"]),
    st.sampled_from([None, -1.5, 0.0, 0.1, 0.2, 7.0]),
    st.integers(0, 300).map(float),
]


def book(name):
    table = ck.datasets.load(name, lang="en")
    return table[:, :-1], table[:, -1]


def passes(conditions, row):
    return all(row[c] is not None and SIGNS[sign](row[c], value) for c, sign, value in conditions)


@st.composite
def tables(draw, most=70):
    """The class leans on the first column, so that there is something to find."""
    count = draw(st.integers(6, most))

    def column(cells):
        return draw(st.lists(cells, min_size=count, max_size=count))

    kinds = draw(st.lists(st.integers(0, 2), min_size=1, max_size=4))
    series = [
        pl.Series(f"c{j}", column(CELLS[kind]), pl.Float64 if kind else pl.String)
        for j, kind in enumerate(kinds)
    ]
    leaning = series[0].rank("dense").fill_null(0).to_numpy() > series[0].n_unique() / 2
    noise = np.array(column(st.sampled_from([0, 0, 0, 1, 2])))
    y = np.array(["p", "q", "r"])[(leaning + noise) % 3]
    y[:2] = "p", "q"
    return pl.DataFrame(series), pl.Series("y", y)


def machines(count, noise=0.05, seed=0):
    """A machine fails if it is a hot press, or if it is old and shakes. Some labels are flipped."""
    random = np.random.RandomState(seed)
    kind = random.choice(["drill", "lathe", "press"], count)
    heat, age = random.uniform(20, 100, count).round(1), random.randint(0, 20, count)
    shake = np.where(random.rand(count) < 0.1, np.nan, random.rand(count).round(3))
    fails = ((kind == "press") & (heat > 70)) | ((age > 12) & (shake > 0.6))
    X = pl.DataFrame({"kind": kind, "heat": heat, "age": age, "shake": shake}, nan_to_null=True)
    X = X.with_columns(hum=random.rand(count).round(3))
    return X, pl.Series("state", np.where(fails ^ (random.rand(count) < noise), "fails", "runs"))
