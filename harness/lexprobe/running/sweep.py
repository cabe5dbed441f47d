"""Scoring several models on several tasks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lexprobe.protocols import Outcome
from lexprobe.reporting.store import write_outcome
from lexprobe.running.contender import Contender
from lexprobe.running.entry import Entry, distinct
from lexprobe.running.options import Options
from lexprobe.running.runner import run_trial
from lexprobe.running.trials import Sitting, Trial, plan
from lexprobe.scoring.task import TaskSpec


@dataclass(frozen=True)
class Sweep:
    sittings: Sequence[Sitting]
    methods: Sequence[str] = ()
    prompts: Mapping[str, str] = field(default_factory=dict)

    @property
    def specs(self) -> dict[str, TaskSpec]:
        return {sitting.task.spec.name: sitting.task.spec for sitting in self.sittings}

    def run(self, contenders: Sequence[Contender], out: Path | None = None) -> list[Outcome]:
        """Each result is written under `out` as soon as it is there: in a folder per model, if there are several."""
        plans = [plan(contender, self.sittings, self.methods, self.prompts) for contender in contenders]
        outcomes = []
        for contender, trials in zip(contenders, plans, strict=True):
            folder = out / contender.entry.name if out and len(contenders) > 1 else out
            outcomes += _run(trials, folder)
            if len(contenders) > 1:
                contender.model.backend.close()
        if out:
            from lexprobe.reporting.report import write_report  # Its plots take a second to import.

            write_report(out, outcomes, self.specs)
        return outcomes

    def floors(self, options: Options) -> list[Outcome]:
        return Sweep(self.sittings).run([Contender.floors(options)])


def _run(trials: Sequence[Trial], folder: Path | None) -> Iterator[Outcome]:
    for trial in trials:
        outcome = run_trial(trial, replies=folder is not None)
        if folder:
            write_outcome(folder, outcome, replies=True)
        yield outcome


def contenders_of(entries: Sequence[Entry], options: Options) -> list[Contender]:
    """Checking a new model loads it, so of several each is freed again: one at a time is in memory."""
    contenders = []
    for entry in distinct(entries):
        contenders.append(Contender.of(entry, options))
        if len(entries) > 1:
            contenders[-1].model.backend.close()
    return contenders
