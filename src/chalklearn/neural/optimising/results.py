"""What the two solvers' results share: how they print, and how they show in a notebook."""

from abc import ABC, abstractmethod
from typing import Any

from chalklearn.working import Working


class Result(ABC):
    @abstractmethod
    def describe(self) -> Working:
        """The answer alone."""

    @property
    @abstractmethod
    def working(self) -> Working:
        """The answer, and how the network came to it."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The answer as data for `json.dumps`."""

    def __str__(self) -> str:
        return self.describe().to_text()

    def _repr_html_(self) -> str:
        return self.describe()._repr_html_()
