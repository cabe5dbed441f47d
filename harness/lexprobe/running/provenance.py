"""The machine and libraries behind a result, with no path or user name."""

import os
import platform
import subprocess
from functools import cache
from importlib.metadata import version
from pathlib import Path

from lexprobe.models.spec import ModelSpec

_LIBRARIES = {
    "hub": ("torch", "transformers", "sentence-transformers"),
    "folder": ("torch", "transformers", "sentence-transformers"),
    "vectors": ("gensim",),
}


def libraries(spec: ModelSpec) -> dict[str, str]:
    return {name: version(name) for name in ("lexprobe", "numpy", *_LIBRARIES.get(spec.origin, ()))}


def hardware(accelerator: str | None) -> str:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    threads = os.environ.get("OMP_NUM_THREADS", "")
    cores = min(cores, int(threads)) if threads.isdigit() else cores
    return accelerator or f"{_processor()}, {cores} core{'s' * (cores > 1)}"


@cache
def _processor() -> str:
    if platform.system() == "Darwin":
        return subprocess.check_output(
            ["/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"], text=True
        ).strip()
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor() or platform.machine())
