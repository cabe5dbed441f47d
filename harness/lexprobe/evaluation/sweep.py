"""Scoring several models on several tasks."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from lexprobe.cluster.connecting import open_cluster
from lexprobe.evaluation.opening import Contender, located
from lexprobe.evaluation.planning import Job, TaskSplit, plan
from lexprobe.evaluation.running import run_trial
from lexprobe.models.loading import load
from lexprobe.models.spec import ModelSpec
from lexprobe.options import Options
from lexprobe.progress import notice
from lexprobe.protocols import Evaluation
from lexprobe.results.store import write_evaluation
from lexprobe.scoring.task import TaskSpec
from lexprobe.submissions.submission import Submission, distinct


@dataclass(frozen=True)
class Sweep:
    sittings: Sequence[TaskSplit]
    methods: Sequence[str] = ()
    prompts: Mapping[str, str] = field(default_factory=dict)

    @property
    def specs(self) -> dict[str, TaskSpec]:
        return {sitting.task.spec.name: sitting.task.spec for sitting in self.sittings}

    def run(self, contenders: Sequence[Contender], out: Path | None = None) -> list[Evaluation]:
        """Each result is written under `out` as it comes: in a folder per model, if there are several."""
        plans = [plan(contender, self.sittings, self.methods, self.prompts) for contender in contenders]
        evaluations: list[Evaluation] = []
        for contender, trials in zip(contenders, plans, strict=True):
            evaluations += _run(trials, _folder(out, contender.entry, len(contenders)))
            if len(contenders) > 1:
                contender.model.backend.close()
        return self._reported(evaluations, out)

    def run_entries(
        self, entries: Sequence[Submission], options: Options, out: Path | None
    ) -> list[Evaluation]:
        """On a cluster several models run at once. Each is checked in its turn, so that it is loaded once."""
        if not options.clustered:
            return self.run(_contenders(entries, options), out)
        with open_cluster(options) as pool:

            def score(entry: Submission, spec: ModelSpec) -> list[Evaluation]:
                with closing(pool.backend(spec, load)) as backend:
                    contender = Contender.served(entry, spec, backend, options)
                    trials = plan(contender, self.sittings, self.methods, self.prompts)
                    return list(_run(trials, _folder(out, entry, len(entries))))

            by_model = pool.map([partial(score, *located(entry, options)) for entry in distinct(entries)])
        return self._reported([evaluation for evaluations in by_model for evaluation in evaluations], out)

    def floors(self, options: Options) -> list[Evaluation]:
        return Sweep(self.sittings).run([Contender.floors(options)])

    def _reported(self, evaluations: list[Evaluation], out: Path | None) -> list[Evaluation]:
        if out:
            from lexprobe.leaderboards.report import write_report  # Its plots take a second to import.

            notice(f"Wrote {write_report(out / 'report.html', evaluations, self.specs)}")
        return evaluations


def _folder(out: Path | None, entry: Submission, models: int) -> Path | None:
    return out / entry.name if out and models > 1 else out


def _run(trials: Sequence[Job], folder: Path | None) -> Iterator[Evaluation]:
    for trial in trials:
        evaluation = run_trial(trial, predictions=folder is not None)
        if folder:
            write_evaluation(folder, evaluation, predictions=True)
        yield evaluation


def _contenders(entries: Sequence[Submission], options: Options) -> list[Contender]:
    """Checking a new model loads it, so of several each is freed again: one at a time is in memory."""
    contenders = []
    for entry in distinct(entries):
        contenders.append(Contender.of(entry, options))
        if len(entries) > 1:
            contenders[-1].model.backend.close()
    return contenders
