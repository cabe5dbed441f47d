"""Results on standard output."""

import json
import sys
from contextlib import AbstractContextManager, redirect_stdout
from typing import TYPE_CHECKING

from lexprobe.progress import print_output

if TYPE_CHECKING:
    from lexprobe.results.collection import Results


def chatter_aside() -> AbstractContextManager[object]:
    """What a model's own code prints goes to standard error, so that the output holds results alone."""
    return redirect_stdout(sys.stderr)


def print_results(results: "Results", as_json: bool) -> None:
    if as_json:
        print_output(json.dumps([result.model_dump(mode="json") for result in results], indent=2))
        return
    from lexprobe.leaderboards.terminal import results_table
    from lexprobe.rendering.tables import as_text
    from lexprobe.results.steps import step_tables

    print_output(results_table(results.evaluations, results.specs))
    for table in step_tables(results, results.steps):
        print_output(f"\n{as_text(table)}")
