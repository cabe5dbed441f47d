"""Checking stored results against a fresh run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lexprobe.api.submit import trials_of
from lexprobe.errors import LexprobeError, unknown
from lexprobe.evaluation.opening import Contender
from lexprobe.evaluation.running import run_trial
from lexprobe.options import Options
from lexprobe.records import Result
from lexprobe.results.store import read_results
from lexprobe.submissions.staleness import stale_reason
from lexprobe.submissions.submission import Submission, submission_folders

TOLERANCE = 0.001
"""Scores agree to 0.1 point whatever the batch size or machine."""
RECIPE_TOLERANCE = 0.01
"""Training is not the same bit for bit on another machine. This covers the spread over seeds."""


@dataclass(frozen=True)
class Verdict:
    stored: Result
    problems: Sequence[str]

    def __str__(self) -> str:
        return f"{self.stored.task} by {self.stored.method}: {'; '.join(self.problems) or 'agrees'}"


def verify_submission(
    name: str, tasks: Sequence[str], methods: Sequence[str], options: Options
) -> Iterator[Verdict]:
    folders = {folder.name: folder for folder in submission_folders(options.submissions)}
    if name not in folders:
        raise unknown("submission", name, folders)
    results = read_results(folders[name])
    for what, asked in (("task", tasks), ("method", methods)):
        valid = {getattr(result, what) for result in results}
        if strangers := [each for each in asked if each not in valid]:
            raise unknown(f"{what} of {name}", strangers[0], valid)
    stored = {
        (result.task, result.method): result
        for result in results
        if result.task in (tasks or [result.task]) and result.method in (methods or [result.method])
    }
    if not stored:
        raise LexprobeError(f"{name} has no such results to verify. `lexprobe submit {name}` scores it.")
    entry = Submission.find(folders[name], options.submissions)
    for trial in trials_of(Contender.of(entry, options), list(stored.values())):
        fresh = run_trial(trial).result
        before = stored.pop((fresh.task, fresh.method))
        stale = stale_reason(entry.folder, before)
        yield Verdict(
            before, [*([f"stale, since {stale}"] if stale else []), *differences(before, fresh, entry)]
        )
    for skipped in stored.values():
        yield Verdict(skipped, ["not checked, since it can't be run here"])


def differences(stored: Result, fresh: Result, entry: Submission) -> list[str]:
    tolerance = RECIPE_TOLERANCE if entry.config.inject else TOLERANCE
    before, after = ({**result.metrics, "coverage": result.coverage} for result in (stored, fresh))

    def agree(old: float | None, new: float | None) -> bool:
        return old == new if old is None or new is None else abs(old - new) <= tolerance

    def shown(value: float | None) -> str:
        return "undefined" if value is None else f"{100 * value:.2f}"

    relabelled = [
        f"{field} is stored as {getattr(stored, field)} and is now {getattr(fresh, field)}"
        for field in ("track", "vocabulary", "items", "tuned_on_items")
        if getattr(stored, field) != getattr(fresh, field)
    ]
    return relabelled + [
        f"{name} is stored as {shown(before.get(name))} and is now {shown(after.get(name))}"
        for name in before | after
        if not agree(before.get(name), after.get(name))
    ]
