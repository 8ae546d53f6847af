"""What it costs to keep an answer, measured as the memory is used."""

from collections import deque
from statistics import median

SAMPLES = 15
DOUBLING = 32_768  # so many bytes take about as long again as an access of the file with none


class Meter:
    """The time of an access. The median passes over the odd wait for another process."""

    def __init__(self) -> None:
        self._rates: deque[float] = deque(maxlen=SAMPLES)

    def measured(self, seconds: float, size: int) -> None:
        self._rates.append(seconds / (1 + size / DOUBLING))

    def expected(self, size: int) -> float | None:
        rates = self._rates.copy()
        return median(rates) * (1 + size / DOUBLING) if rates else None


class Costs:
    def __init__(self) -> None:
        self.reading, self.writing = Meter(), Meter()

    def of_keeping(self, size: int, encoding: float) -> float:
        """To write an answer and to read it once. Decoding is taken to cost what encoding did."""
        reading = self.reading.expected(size) or 0.0
        return 2 * encoding + reading + (self.writing.expected(size) or reading)
