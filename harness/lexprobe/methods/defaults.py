"""Which methods run when none is named."""

from lexprobe.records import ModelKind
from lexprobe.scoring.task import TaskSpec


def ranking_method(spec: TaskSpec, kind: ModelKind) -> str | None:
    """The method by which a model of this kind counts towards the overall rank."""
    return next(iter(spec.methods.get(kind, ())), None)
