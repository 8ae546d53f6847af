"""How much longer than the shortest the Hopfield network's tours are, on random maps.

The shortest comes from SciPy's integer programming, with a cut added for each subtour.
"""

import time

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse.csgraph import connected_components

from chalklearn import hopfield_tour

CASES = [
    *[("uniform", count, 10) for count in (5, 10, 20, 30)],
    *[("uniform", count, 3) for count in (45, 60)],
    ("clusters", 15, 10),
    ("line", 10, 5),
    ("duplicates", 12, 5),
    ("one-way", 8, 10),
]


def shortest(distances):
    n = len(distances)
    start, end = np.nonzero(~np.eye(n, dtype=bool))
    once = LinearConstraint(np.vstack([np.eye(n)[start].T, np.eye(n)[end].T]), 1, 1)
    cuts = []
    while True:
        costs = distances[start, end]
        found = milp(costs, constraints=[once, *cuts], integrality=1, bounds=Bounds(0, 1))
        roads = np.zeros((n, n))
        roads[start, end] = found.x > 0.5
        count, ring = connected_components(roads)
        if count == 1:
            return (roads * distances).sum()
        cuts += [LinearConstraint((ring[start] == k) & (ring[end] != k), 1) for k in range(count)]


def distances_of(shape, count, random):
    if shape == "one-way":
        return random.integers(1, 100, (count, count)) * (1 - np.eye(count))
    places = random.random((count, 2))
    if shape == "clusters":
        places = places[np.arange(count) % 3] + 0.03 * random.normal(size=(count, 2))
    places[:, 1] *= shape != "line"
    if shape == "duplicates":
        places[-3:] = places[:3]
    return np.linalg.norm(places[:, None] - places, axis=2)


def main():
    print("| Map | Cities | Maps | Mean excess | Worst | Seconds |\n|---|---|---|---|---|---|")
    for shape, count, maps in CASES:
        random, excess, seconds = np.random.default_rng(0), [], []
        for _ in range(maps):
            distances, began = distances_of(shape, count, random), time.perf_counter()
            length = hopfield_tour(distances).length
            seconds.append(time.perf_counter() - began)
            excess.append(max(length / shortest(distances) - 1, 0))
        cells = shape, count, maps, f"{np.mean(excess):.1%}", f"{max(excess):.1%}"
        print("|", " | ".join(map(str, cells)), f"| {np.median(seconds):.1f} |", flush=True)


if __name__ == "__main__":
    main()
