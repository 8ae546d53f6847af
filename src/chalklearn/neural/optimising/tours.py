"""The travelling salesman, by a continuous Hopfield network."""

from functools import cached_property
from typing import Any, Literal

from chalklearn.compute import one_blas_thread
from chalklearn.neural.optimising.attempts import RESTARTS, Best, best_of
from chalklearn.neural.optimising.cities import Cities, read_cities
from chalklearn.neural.optimising.explain import tour
from chalklearn.neural.optimising.results import Result
from chalklearn.neural.optimising.settings import check_restarts, generator
from chalklearn.working import Working


class Tour(Result):
    """A round trip through every city. It is short, but is not proved to be the shortest.

    Attributes:
        cities: Their names in the order of the visit, from the table's first.
        order: The same as rows of the table, from 0.
        length: With the way back to the first.
        run_lengths: Each run's length, or None where the network did not end in a tour.
    """

    def __init__(self, cities: Cities, best: Best) -> None:
        self._cities, self._best = cities, best
        self.order: list[int] = best.order.tolist()
        self.cities = [cities.names[i] for i in self.order]
        self.length = float(best.legs.sum())
        self.run_lengths = list(best.lengths)

    def describe(self) -> Working:
        return tour.summary(self._cities, self._best)

    @cached_property
    def working(self) -> Working:
        return tour.working(self._cities, self._best)

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("cities", "order", "length", "run_lengths")}

    def __repr__(self) -> str:
        return f"Tour(cities={self.cities}, length={self.length})"


def hopfield_tour(
    cities: Any,
    *,
    kind: Literal["coordinates", "distances"] | None = None,
    restarts: int | None = None,
    random_state: int | None = 0,
) -> Tour:
    """A short round trip through 3 to 60 cities. If no run ends in a tour, `ChalkError` is raised.

    Args:
        cities: A row for each city, with its name if it has one, and either its coordinates or
            its distance to every city. Latitude and longitude give distances over the globe, in
            km. A dict may also map each name to its coordinates, or to a dict of distances.
        kind: Which of the two it is, if that is not to be inferred.
        restarts: Further runs from other random starts; 15 by default.
        random_state: The seed of the starts.
    """
    check_restarts(restarts)
    random, found = generator(random_state), read_cities(cities, kind)
    with one_blas_thread():
        return Tour(found, best_of(found, 1 + (RESTARTS if restarts is None else restarts), random))
