"""Scoring several models on several tasks."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from lexprobe.models.loading import load
from lexprobe.models.spec import ModelSpec
from lexprobe.progress import notice
from lexprobe.protocols import Outcome
from lexprobe.reporting.store import write_outcome
from lexprobe.running.cluster import cluster
from lexprobe.running.contender import Contender, located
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
        """Each result is written under `out` as it comes: in a folder per model, if there are several."""
        plans = [plan(contender, self.sittings, self.methods, self.prompts) for contender in contenders]
        outcomes: list[Outcome] = []
        for contender, trials in zip(contenders, plans, strict=True):
            outcomes += _run(trials, _folder(out, contender.entry, len(contenders)))
            if len(contenders) > 1:
                contender.model.backend.close()
        return self._reported(outcomes, out)

    def run_entries(self, entries: Sequence[Entry], options: Options, out: Path | None) -> list[Outcome]:
        """On a cluster several models run at once. Each is checked in its turn, so that it is loaded once."""
        if not options.clustered:
            return self.run(_contenders(entries, options), out)
        with cluster(options) as (pool, make_backend):

            def score(entry: Entry, spec: ModelSpec) -> list[Outcome]:
                with closing(make_backend(spec, load)) as backend:
                    contender = Contender.served(entry, spec, backend, options)
                    trials = plan(contender, self.sittings, self.methods, self.prompts)
                    return list(_run(trials, _folder(out, entry, len(entries))))

            by_model = pool.map([partial(score, *located(entry, options)) for entry in distinct(entries)])
        return self._reported([outcome for outcomes in by_model for outcome in outcomes], out)

    def floors(self, options: Options) -> list[Outcome]:
        return Sweep(self.sittings).run([Contender.floors(options)])

    def _reported(self, outcomes: list[Outcome], out: Path | None) -> list[Outcome]:
        if out:
            from lexprobe.reporting.report import write_report  # Its plots take a second to import.

            notice(f"Wrote {write_report(out, outcomes, self.specs)}")
        return outcomes


def _folder(out: Path | None, entry: Entry, models: int) -> Path | None:
    return out / entry.name if out and models > 1 else out


def _run(trials: Sequence[Trial], folder: Path | None) -> Iterator[Outcome]:
    for trial in trials:
        outcome = run_trial(trial, replies=folder is not None)
        if folder:
            write_outcome(folder, outcome, replies=True)
        yield outcome


def _contenders(entries: Sequence[Entry], options: Options) -> list[Contender]:
    """Checking a new model loads it, so of several each is freed again: one at a time is in memory."""
    contenders = []
    for entry in distinct(entries):
        contenders.append(Contender.of(entry, options))
        if len(entries) > 1:
            contenders[-1].model.backend.close()
    return contenders
