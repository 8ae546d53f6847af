"""The speed of a case base on 100,000 cases, and how far structure mapping is exhaustive."""

import random
import time

import numpy as np
import polars as pl

import chalklearn as ck
from chalklearn.progress import without_notices

CASES = 100_000


def time_cases():
    rng = np.random.default_rng(0)
    size = CASES + 200
    numbers = np.where(rng.random((5, size)) < 0.05, np.nan, rng.normal(size=(5, size)))
    table = pl.DataFrame(
        {f"n{j}": numbers[j] for j in range(5)}
        | {f"c{j}": rng.choice(list("abcd?"), size) for j in range(5)}
    )
    X, rows = table[:CASES], table[CASES:].to_dicts()
    amount = 3 * np.nan_to_num(numbers[0, :CASES]) + (X["c0"] == "a").to_numpy()
    for task, y in (("classify", amount > 0), ("regress", amount)):
        model, start = ck.CaseBase(task), time.perf_counter()
        model.fit(X, y)
        marks = [time.perf_counter()]
        marks += [time.perf_counter() for _ in map(model.solve, rows)]
        usual, slow = np.percentile(np.diff(marks), [50, 95]) * 1e3
        print(f"{task}: fit {marks[0] - start:.2f} s; solve {usual:.1f} ms, 95% in {slow:.1f} ms")


def random_facts(rng, objects, count, names):
    def relation():
        return f"r{rng.randrange(names)}(@{rng.randrange(objects)}, @{rng.randrange(objects)})"

    return [
        f"cause({relation()}, {relation()})" if rng.random() < 0.2 else relation()
        for _ in range(count)
    ]


def time_mappings():
    """A related target is four fifths of the source under other names."""
    for size in ((10, 30, 5), (15, 40, 8), (20, 60, 10), (50, 200, 10), (300, 1000, 30)):
        rng = random.Random(0)
        source = random_facts(rng, *size)
        related = rng.sample(source, len(source) * 4 // 5)
        for kind, target in (("related", related), ("unrelated", random_facts(rng, *size))):
            start = time.perf_counter()
            with without_notices():
                result = ck.map_analogy(
                    ". ".join(source).replace("@", "s"), ". ".join(target).replace("@", "t")
                )
            seconds = time.perf_counter() - start
            ending = "exhaustive" if result.is_exhaustive else "stopped at the limit"
            print(f"{size[0]} objects, {size[1]} facts, {kind}: {seconds:.2f} s, {ending}")


if __name__ == "__main__":
    time_cases()
    time_mappings()
