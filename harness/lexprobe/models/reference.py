"""A fixed workload, whose rate makes throughput comparable between machines."""

from collections.abc import Callable
from timeit import repeat

import numpy as np

SIZE = 1024


def gigaflops(product: Callable[[], object], size: int = SIZE) -> float:
    """The best rate of a function that multiplies two square float32 matrices and waits for the result."""
    return 2 * size**3 / min(repeat(product, number=1, repeat=5)) / 1e9


def processor_gigaflops() -> float:
    matrix = np.ones((SIZE, SIZE), dtype=np.float32)
    return gigaflops(lambda: matrix @ matrix)
