"""One case per submission and task: time it, check it against its stored results, and store what is new."""

from contextlib import contextmanager

import pytest
from lexprobe.api.verify import differences
from lexprobe.errors import LexprobeError, UnavailableError
from lexprobe.evaluation.planning import plan, sittings
from lexprobe.evaluation.running import run_trial
from lexprobe.results.store import read_results, write_evaluation
from lexprobe.submissions.staleness import stale_reason


@contextmanager
def explained(*, asked_by_name):
    """What can't be had on this machine is a skip, unless it was asked for. A mistake has no traceback."""
    try:
        yield
    except LexprobeError as error:
        if isinstance(error, UnavailableError) and not asked_by_name:
            pytest.skip(str(error))
        raise pytest.fail.Exception(str(error), pytrace=False) from None


def test_submission(benchmark, case, contenders, pytestconfig, scored):
    with explained(asked_by_name=case.task in pytestconfig.option.task):
        sitting = sittings([case.task], "test", None)
    with explained(asked_by_name=case.folder.name in pytestconfig.option.submission):
        contender = contenders(case.folder)
        trials = plan(contender, sitting, [], {}) if case.defaults else []
        if further := [name for name in case.methods if all(t.method.name != name for t in trials)]:
            trials += plan(contender, sitting, further, {})
        benchmark.group = case.task
        evaluations = benchmark.pedantic(lambda: [run_trial(trial) for trial in trials], rounds=1)
    scored += evaluations

    stored = {result.method: result for result in read_results(case.folder) if result.task == case.task}
    problems = []
    for evaluation in evaluations:
        fresh, before = evaluation.result, stored.get(evaluation.result.method)
        benchmark.extra_info[fresh.method] = {
            "items_per_second": fresh.throughput.items_per_second,
            **fresh.metrics,
        }
        if before is None or stale_reason(case.folder, before):
            write_evaluation(case.folder, evaluation)
        else:
            problems += [f"{fresh.method}: {text}" for text in differences(before, fresh, contender.entry)]
    assert not problems
