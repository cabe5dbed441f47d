"""One figure for the speed of several results."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import geometric_mean

from lexprobe.records import FLOORS, Result


@dataclass(frozen=True)
class Speed:
    items_per_second: float
    hardware: frozenset[str]

    @classmethod
    def of(cls, results: Iterable[Result]) -> "Speed | None":
        """The geometric mean, in which each task weighs the same. None unless all of them were timed."""
        rates, hardware = [], set()
        for result in results:
            if (
                result.submission == FLOORS
                or not result.throughput
                or result.throughput.items_per_second <= 0
            ):
                return None
            rates.append(result.throughput.items_per_second)
            hardware.add(result.provenance.hardware)
        return cls(geometric_mean(rates), frozenset(hardware)) if rates else None
