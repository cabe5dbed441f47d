"""Scoring a submission, and keeping its results current."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from lexprobe.errors import LexprobeError, UnavailableError
from lexprobe.evaluation.opening import Contender, local_backend
from lexprobe.evaluation.planning import Job, TaskSplit, plan, sittings
from lexprobe.evaluation.running import run_trial
from lexprobe.leaderboards.markdown import write_leaderboard
from lexprobe.models.backend import BackendMaker
from lexprobe.options import Options
from lexprobe.progress import notice
from lexprobe.protocols import Evaluation
from lexprobe.records import Result
from lexprobe.results.store import read_results, write_evaluation
from lexprobe.scoring.catalog import all_tasks
from lexprobe.submissions.staleness import stale_reason
from lexprobe.submissions.submission import Submission, safe_name
from lexprobe.submissions.writing import write_submission


def submit(
    entry: Submission,
    name: str,
    tasks: Sequence[str],
    methods: Sequence[str],
    options: Options,
    *,
    overwrite: bool,
    backend: BackendMaker = local_backend,
) -> list[Evaluation]:
    """Score a model into submissions/NAME, with any of its rows there that are stale."""
    if name != safe_name(name):
        raise LexprobeError(
            f"{name!r} can't name a submission. Use letters, digits and . _ + -, as in {safe_name(name)}."
        )
    if outside := [task for task in tasks if task not in all_tasks() and Path(task).exists()]:
        raise LexprobeError(
            f"the leaderboard takes installed tasks only. Score {outside[0]} with `lexprobe run`."
        )
    folder = options.submissions / name
    chosen = sittings(tasks, "test", None)
    contender = Contender.of(replace(entry, name=name), options, backend)
    trials = plan(contender, chosen, methods, {})
    contender = pin(contender, folder, overwrite=overwrite)
    asked = {(trial.sitting.task.spec.name, trial.method.name) for trial in trials}
    stale = [r for r in read_results(folder) if (r.task, r.method) not in asked and stale_reason(folder, r)]
    evaluations = []
    try:
        for trial in [
            *(replace(trial, contender=contender) for trial in trials),
            *trials_of(contender, stale),
        ]:
            evaluations.append(run_trial(trial))
            write_evaluation(folder, evaluations[-1])
    finally:
        refresh_leaderboard(options.submissions)
    return evaluations


def pin(contender: Contender, folder: Path, *, overwrite: bool = False) -> Contender:
    """Write its submission.yaml, with the model's revision, and give the contender as that file has it."""
    write_submission(contender.entry, folder, overwrite=overwrite)
    return replace(contender, entry=Submission.find(folder, folder.parent))


def refresh_leaderboard(root: Path) -> None:
    write_leaderboard(root)


def trials_of(contender: Contender, results: Sequence[Result]) -> Iterator[Job]:
    """The trials that made `results`. One that can no longer be run is a visible skip."""
    loaded: dict[str, TaskSplit] = {}
    for result in results:
        try:
            if result.task not in all_tasks():
                raise UnavailableError("the task is not installed.")
            if result.task not in loaded:
                loaded[result.task] = TaskSplit.of(all_tasks()[result.task])
            yield from plan(contender, [loaded[result.task]], [result.method], {})
        except LexprobeError as error:
            notice(f"Skipping {result.task} by {result.method}: {error}")
