"""Writing a submission, keeping its results current, and checking them."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import yaml

from lexprobe.errors import LexprobeError, UnavailableError
from lexprobe.files import write_atomically
from lexprobe.progress import notice
from lexprobe.protocols import Outcome
from lexprobe.records import Result
from lexprobe.reporting.leaderboard import write_leaderboard
from lexprobe.reporting.store import read_results, read_submission, write_outcome
from lexprobe.running.contender import Contender
from lexprobe.running.entry import Entry, safe_name
from lexprobe.running.options import Options
from lexprobe.running.runner import run_trial
from lexprobe.running.staleness import stale_reason
from lexprobe.running.trials import Sitting, Trial, plan, sittings
from lexprobe.scoring.catalog import all_tasks


def submit(
    entry: Entry,
    name: str,
    tasks: Sequence[str],
    methods: Sequence[str],
    options: Options,
    *,
    overwrite: bool,
) -> list[Outcome]:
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
    contender = Contender.of(replace(entry, name=name), options)
    trials = plan(contender, chosen, methods, {})
    _write_submission(contender.entry, folder, overwrite=overwrite)
    contender = replace(contender, entry=Entry.find(folder, options.submissions))
    asked = {(trial.sitting.task.spec.name, trial.method.name) for trial in trials}
    stale = [r for r in read_results(folder) if (r.task, r.method) not in asked and stale_reason(folder, r)]
    outcomes = []
    try:
        for trial in [
            *(replace(trial, contender=contender) for trial in trials),
            *trials_of(contender, stale),
        ]:
            outcomes.append(run_trial(trial))
            write_outcome(folder, outcomes[-1])
    finally:
        refresh_leaderboard(options.submissions)
    return outcomes


def refresh_leaderboard(root: Path) -> None:
    write_leaderboard(root, all_tasks(), stale_reason)


def trials_of(contender: Contender, results: Sequence[Result]) -> Iterator[Trial]:
    """The trials that made `results`. One whose task or data is gone is a visible skip."""
    loaded: dict[str, Sitting] = {}
    for result in results:
        try:
            if result.task not in all_tasks():
                raise UnavailableError("the task is not installed.")
            if result.task not in loaded:
                loaded[result.task] = Sitting.of(all_tasks()[result.task])
            yield from plan(contender, [loaded[result.task]], [result.method], {})
        except UnavailableError as error:
            notice(f"Skipping {result.task} by {result.method}: {error}")


def _write_submission(entry: Entry, folder: Path, *, overwrite: bool) -> None:
    path = folder / "submission.yaml"
    fields = entry.submission.model_dump(exclude_none=True)

    def moved(name: str) -> str:
        source = entry.folder / Path(name).expanduser()
        exists = source.exists() or ".py:" in name
        return Path(os.path.relpath(source.resolve(), folder.resolve())).as_posix() if exists else name

    if path.exists() and entry.folder.resolve() == folder.resolve():
        stored = read_submission(folder)
        if stored == entry.submission:
            return
        if stored == entry.submission.model_copy(update={"revision": None}):
            # The user's comments stay.
            text = re.sub(r"(?m)^revision:.*\n?", "", path.read_text(encoding="utf-8")).rstrip("\n")
            if not text.lstrip().startswith("{"):
                write_atomically(path, f"{text}\n{yaml.safe_dump({'revision': fields['revision']})}")
                return
    elif path.exists() and not overwrite and Entry.find(folder, folder.parent).hash != entry.hash:
        raise LexprobeError(f"{folder} holds another submission. Pick another --name, or add --overwrite.")
    elif path.exists():
        kept = read_submission(folder).model_dump(
            exclude_none=True, include={"description", "baseline", "vectors"}
        )
        fields = {**fields, **{key: value for key, value in kept.items() if key not in fields}}
    fields |= {
        key: moved(fields[key])
        for key in ("model", "vectors")
        if key in entry.submission.model_dump(exclude_none=True)
    }
    if pairs := entry.pairs_file:
        # The pairs are committed with the submission, so that anyone can rebuild or audit it.
        name = Path(os.path.relpath(pairs.resolve(), folder.resolve())).as_posix()
        if not pairs.resolve().is_relative_to(folder.parent.resolve()):
            name = pairs.name
            write_atomically(folder / name, pairs.read_bytes())
        if entry.submission.inject:
            fields["inject"]["relations"] = name
        else:
            fields["trained_on"] = name
    write_atomically(path, yaml.safe_dump(fields, sort_keys=False, allow_unicode=True))
