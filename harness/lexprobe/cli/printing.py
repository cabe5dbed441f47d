"""Results on standard output."""

import json
import sys
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, redirect_stdout
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lexprobe.protocols import Evaluation
    from lexprobe.scoring.task import TaskSpec


def chatter_aside() -> AbstractContextManager[object]:
    """What a model's own code prints goes to standard error, so that the output holds results alone."""
    return redirect_stdout(sys.stderr)


def print_evaluations(
    evaluations: Sequence["Evaluation"], specs: Mapping[str, "TaskSpec"], as_json: bool
) -> None:
    from lexprobe.leaderboards.terminal import results_table

    if as_json:
        print(json.dumps([evaluation.result.model_dump(mode="json") for evaluation in evaluations], indent=2))
    else:
        print(results_table(evaluations, specs))
