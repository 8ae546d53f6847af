"""Lanes give what NumPy gives, in both tiers."""

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from chalklearn.compute import Kernel, lanes, one_blas_thread
from chalklearn.compute.lanes import load, store, width
from chalklearn.compute.powers import exp2
from chalklearn.compute.products import multiply


@Kernel
def mixture(x, y, out):
    count = width(x, len(x))
    top, bottom, found = lanes.spread(x, -np.inf), lanes.spread(x, np.inf), 0
    for at in range(0, len(x), count):
        a, b = load(x, at, count), load(y, at, count)
        a *= 2
        store(out[0], at, abs(1 - a) / b + -a * 0.5)
        store(out[1], at, lanes.where((a < b) & (a >= -3) | (b == 1), a, 7.0))
        store(out[2], at, lanes.fma(a, b, lanes.places(x, at, count)))
        top, bottom = lanes.larger(top, a), lanes.smaller(bottom, b)
        chosen = lanes.bits(a > b)
        while chosen:
            found += at + lanes.lowest_bit(chosen)
            chosen &= chosen - 1
    return lanes.largest(top), lanes.smallest(bottom), found


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_each_operation(dtype, tier):
    rng, length = np.random.default_rng(0), lanes.padded(90, dtype)
    x, y = rng.integers(-9, 9, length).astype(dtype), rng.integers(1, 9, length).astype(dtype)
    out, a = np.empty((3, length), dtype), 2 * x
    assert mixture.tier(0)(x, y, out) == (a.max(), y.min(), np.flatnonzero(a > y).sum())
    assert (out[0] == abs(1 - a) / y - x).all()
    assert (out[1] == np.where((a < y) & (a >= -3) | (y == 1), a, 7)).all()
    assert (out[2] == a * y + np.arange(length)).all()


@Kernel
def whole_products(pairs, out, number):
    total = lanes.add_pairs(load(pairs, 0, 16), lanes.spread(pairs, pairs[3]), load(out, 0, 16))
    store(out, 0, total)
    store(pairs, 0, lanes.smaller_pairs(load(pairs, 0, 16), lanes.spread(pairs, pairs[3])))
    clipped = lanes.where(number < 0, 0.5, lanes.smaller(lanes.larger(number, 1.0), 2))
    return lanes.bits(total >= out[5]), lanes.anywhere(total < out[5]), float(clipped)


@pytest.mark.parametrize(("number", "clipped"), [(-3.0, 0.5), (0.0, 1), (1.5, 1.5), (9.0, 2)])
def test_whole_lanes_and_single_numbers(number, clipped, tier):
    halves = np.random.default_rng(0).integers(-30_000, 30_000, (16, 2)).astype(np.int16)
    out, expected = np.arange(16, dtype=np.int32), halves.astype(int) @ halves[3] + np.arange(16)
    least = np.minimum(halves, halves[3])
    found = whole_products.tier(0)(halves.view(np.int32).ravel(), out, number)
    assert (out == expected).all() and (halves == least).all()
    assert found == ((expected >= expected[5]) @ 2 ** np.arange(16), True, clipped)


@Kernel
def exponentiate(x):
    count = width(x, len(x))
    for at in range(0, len(x), count):
        store(x, at, exp2(load(x, at, count), x.itemsize == 4, False))


@pytest.mark.parametrize(("dtype", "floor", "error"), [("f4", 60, 4e-7), ("f8", 500, 1e-15)])
def test_exp2_is_as_exact_as_it_says_and_the_same_in_both_tiers(dtype, floor, error, compiled):
    x = -np.r_[0, np.geomspace(1e-20, floor, 99_997), 2000, np.inf].astype(dtype)
    plain, fast = x.copy(), x.copy()
    exponentiate.python(plain)
    exponentiate.tier(0)(fast)
    assert (plain == fast).all() and plain[0] == 1
    np.testing.assert_allclose(plain, np.exp2(np.maximum(x, -floor), dtype=float), rtol=error)


@Kernel
def product(a, b, out, keep):
    multiply(a, b, out, keep)


@pytest.mark.parametrize(("columns", "order"), [(1, "C"), (4, "C"), (4, "F")])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_products(dtype, columns, order, tier):
    a = np.arange(15, dtype=dtype).reshape(3, 5)
    b = np.arange(5 * columns, dtype=dtype).reshape(5, columns).copy(order)
    out = np.full((3, columns), np.nan, dtype)
    for keep in (0.0, 1.0):
        product.tier(0)(a, b, out, keep)
        assert (out == (1 + keep) * a @ b).all()


def test_overlapping_jobs_give_blas_its_threads_back():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with one_blas_thread():  # loads every BLAS
        pass
    with threadpool_limits(2, "blas"):
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__(), second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == {2}
