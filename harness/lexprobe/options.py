"""How to run, as against what to run."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TypedDict, get_args

from lexprobe.errors import LexprobeError, unknown
from lexprobe.records import Precision


class OptionKeywords(TypedDict, total=False):
    """The fields of `Options`, as keywords of the public functions."""

    device: str | None
    precision: Precision
    batch_size: int | None
    cache: bool
    trust_code: bool
    submissions: str | Path
    workers: int | None
    scheduler: str | None


@dataclass(frozen=True)
class Options:
    device: str | None = None
    """None picks CUDA, then MPS, then the CPU."""
    precision: Precision = "float32"
    batch_size: int | None = None
    """None sizes batches by their tokens and the device's memory."""
    cache: bool = True
    trust_code: bool = False
    submissions: Path = Path("submissions")
    workers: int | None = None
    """Start this many worker processes on this machine."""
    scheduler: str | None = None
    """The address of a Dask scheduler whose workers serve the models."""

    @classmethod
    def of(cls, **keywords: Any) -> "Options":
        names = [field.name for field in fields(cls)]
        if misspelt := keywords.keys() - names:
            raise unknown("option", min(misspelt), names)
        keywords["submissions"] = Path(keywords.get("submissions", cls.submissions))
        return cls(**keywords)

    def __post_init__(self) -> None:
        if self.precision not in get_args(Precision):
            raise unknown("precision", self.precision, get_args(Precision))
        if self.batch_size is not None and self.batch_size < 1:
            raise LexprobeError(f"the batch size must be at least 1, not {self.batch_size}.")
        if self.workers is not None and self.scheduler is not None:
            raise LexprobeError("--workers starts a cluster and --scheduler joins one. Give one of the two.")
        if self.workers is not None and self.workers < 1:
            raise LexprobeError(f"there must be at least 1 worker, not {self.workers}.")
        if self.scheduler is not None and not self.scheduler.strip():
            raise LexprobeError("the scheduler's address is empty. Give one such as tcp://HOST:8786.")

    @property
    def clustered(self) -> bool:
        return bool(self.workers or self.scheduler)
