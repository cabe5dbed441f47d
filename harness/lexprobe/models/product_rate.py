"""This machine's processor, and a fixed product whose rate makes machines comparable."""

import os
import platform
import subprocess
from collections.abc import Callable
from pathlib import Path
from timeit import repeat

import numpy as np

SIZE = 1024


def processor_name() -> str:
    if platform.system() == "Darwin":
        return subprocess.check_output(
            ["/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"], text=True
        ).strip()
    info = Path("/proc/cpuinfo")
    for line in info.read_text().splitlines() if info.exists() else []:
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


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
