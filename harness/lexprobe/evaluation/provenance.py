"""The machine and libraries behind a result, with no path or user name."""

import platform
import subprocess
from collections import Counter
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from lexprobe.models.cached import CachedModel
from lexprobe.models.product_rate import cores
from lexprobe.models.spec import ModelSpec

_LIBRARIES = {
    "hub": ("torch", "transformers", "sentence-transformers"),
    "folder": ("torch", "transformers", "sentence-transformers"),
    "vectors": ("gensim",),
}


class Machine(NamedTuple):
    hardware: str
    libraries: dict[str, str]
    forward: str | None
    gigaflops: float


def machine_of(model: CachedModel) -> Machine:
    """Asked of the processes that serve the model now: its cached `info` may be another machine's."""
    machines = model.backend.survey(partial(_this_machine, model.spec))
    if len(machines) == 1:
        return machines[0]
    counts = Counter(machine.hardware for machine in machines)
    return machines[0]._replace(
        hardware="; ".join(f"{count} x {name}" for name, count in counts.items()),
        gigaflops=sum(machine.gigaflops for machine in machines),
    )


def _this_machine(spec: ModelSpec, loaded: Any) -> Machine:
    accelerator = loaded.info.accelerator
    gigaflops = loaded.gigaflops()
    return Machine(hardware(accelerator), _libraries(spec), loaded.info.forward, gigaflops)


def _libraries(spec: ModelSpec) -> dict[str, str]:
    return {name: version(name) for name in ("lexprobe", "numpy", *_LIBRARIES.get(spec.origin, ()))}


def hardware(accelerator: str | None) -> str:
    return accelerator or f"{_processor()}, {cores()} core{'s' * (cores() > 1)}"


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
