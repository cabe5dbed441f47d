"""The list that `evaluate` returns."""

from collections.abc import Mapping, Sequence

from lexprobe.protocols import Evaluation
from lexprobe.records import Result
from lexprobe.results.steps import Steps
from lexprobe.scoring.task import TaskSpec


class Results(list[Result]):
    """Results that keep their items, so that they can be compared without being stored."""

    def __init__(
        self,
        evaluations: Sequence[Evaluation],
        specs: Mapping[str, TaskSpec] | None = None,
        steps: Steps | None = None,
    ) -> None:
        super().__init__(evaluation.result for evaluation in evaluations)
        self.evaluations = list(evaluations)
        self.specs = specs or {}
        self.steps = steps or {}
