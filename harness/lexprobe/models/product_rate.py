"""A fixed workload, whose rate makes throughput comparable between machines."""

import os
from collections.abc import Callable
from timeit import repeat

import numpy as np

SIZE = 1024


def cores() -> int:
    """Those that this process may compute on."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    threads = os.environ.get("OMP_NUM_THREADS", "")
    return min(usable, int(threads)) if threads.isdigit() else usable


def gigaflops(product: Callable[[], object], size: int = SIZE) -> float:
    """The best rate of a function that multiplies two square float32 matrices and waits for the result."""
    return 2 * size**3 / min(repeat(product, number=1, repeat=5)) / 1e9


def processor_gigaflops() -> float:
    matrix = np.ones((SIZE, SIZE), dtype=np.float32)
    return gigaflops(lambda: matrix @ matrix)
