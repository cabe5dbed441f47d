"""Which methods run on which tasks. Everything that can be refused is refused here, before any work."""

import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lexprobe.errors import LexprobeError, UnavailableError, unknown
from lexprobe.evaluation.opening import Contender
from lexprobe.methods.catalog import FOUND, METHOD_NAMES, find_method
from lexprobe.methods.method import Method
from lexprobe.models.cached import CachedModel
from lexprobe.progress import notice
from lexprobe.protocols import Questions
from lexprobe.records import SubmissionConfig
from lexprobe.scoring.catalog import all_tasks, find_task
from lexprobe.scoring.task import Dataset, TableOptions, Task
from lexprobe.submissions.submission import Submission

_READING_HINTS = threading.Lock()
"""On a cluster each model has a thread, and nltk's corpora can't be opened by two at once."""


@dataclass(frozen=True)
class TaskSplit:
    """One split of a task, loaded."""

    task: Task
    dataset: Dataset
    split: str = "test"
    limit: int | None = None
    optional: bool = False
    """It came with the core suite, so a model that has no method for it skips it."""

    @classmethod
    def of(cls, task: Task, split: str = "test", limit: int | None = None) -> "TaskSplit":
        if split not in task.spec.splits:
            raise unknown(f"split of {task.spec.name}", split, task.spec.splits)
        if limit is not None and limit < 1:
            raise LexprobeError(f"the limit must be at least 1, not {limit}.")
        dataset = task.load(split)
        return cls(task, dataset.limited(limit) if limit else dataset, split, limit)


@dataclass(frozen=True)
class Job:
    contender: Contender
    sitting: TaskSplit
    method: Method

    @property
    def questions(self) -> Questions:
        spec, dataset = self.sitting.task.spec, self.sitting.dataset
        wish = self.method.wants_candidates(self.contender.model.kind)
        handed = spec.candidates != "none" and (spec.candidates in ("required", wish) or wish == "always")
        queries = [example.query for example in dataset.examples]
        return Questions(
            spec.kind, queries, dataset.candidates if handed else None, spec.depth, spec.language
        )

    @property
    def obstacle(self) -> str | None:
        """Why the model can't run the method, to follow the model's name."""
        model, needs, questions = self.contender.model, self.method.needs, self.questions
        usable = needs & model.abilities
        if needs and not usable:
            return model.info.lacks
        if usable and questions.candidates is None and questions.kind in ("hypernyms", "neighbours"):
            # With no candidates to score or embed, the words have to come from the model.
            sources = {"vocabulary" if ability == "embed" else "fill_mask" for ability in usable}
            if sources.isdisjoint(model.abilities):
                return f"has no {min(sources)}() to supply words where no candidates are given"
        return None

    @property
    def hints(self) -> Sequence[str]:
        dataset = self.sitting.dataset
        if self.method.hint == "constant":
            counts = Counter(sorted(word for example in dataset.examples for word in example.gold))
            words = self.sitting.task.spec.constant or [word for word, _ in counts.most_common(101)]
            return ["\t".join(words)] * len(dataset.examples)
        with _READING_HINTS:
            return dataset.hints[self.method.hint](dataset.examples) if self.method.hint else ()


def sittings(
    tasks: Sequence[str | Path | Task], split: str, limit: int | None, columns: Sequence[str] | None = None
) -> list[TaskSplit]:
    """The tasks asked for, or those of the core suite whose data can be had."""
    if tasks:
        asked = [task for index, task in enumerate(tasks) if task not in tasks[:index]]
        found = [task if isinstance(task, Task) else find_task(task, TableOptions(columns)) for task in asked]
        for name, count in Counter(task.spec.name for task in found).items():
            if count > 1:
                raise LexprobeError(
                    f"{count} tasks are called {name}. Rename a file, or set `name` in a task.yaml."
                )
        return [TaskSplit.of(task, split, limit) for task in found]
    core = []
    for task in all_tasks().values():
        try:
            core += [replace(TaskSplit.of(task, split, limit), optional=True)] if task.spec.core else []
        except UnavailableError as error:
            notice(f"Skipping {task.spec.name}: {error}")
    return core


def plan(
    contender: Contender, chosen: Sequence[TaskSplit], methods: Sequence[str], prompts: Mapping[str, str]
) -> list[Job]:
    """Each method that was asked for on every task that it suits; with none asked for, the defaults."""
    names = list(dict.fromkeys([*methods, *prompts]))
    known = {*METHOD_NAMES, *prompts, *(name for sitting in chosen for name in sitting.task.spec.prompts)}
    if strangers := [name for name in names if name not in known]:
        raise unknown("method", strangers[0], known)
    trials = [trial for sitting in chosen for trial in _trials(contender, sitting, names, prompts)]
    tasks = ", ".join(sitting.task.spec.name for sitting in chosen)
    if idle := [name for name in names if all(trial.method.name != name for trial in trials)]:
        raise LexprobeError(f"{idle[0]} doesn't apply to {tasks}. `lexprobe tasks NAME` shows a task's card.")
    if not trials and contender.model.kind != "none":
        raise LexprobeError(f"{contender.model.name} has no method for any of {tasks}. Give --task.")
    return trials


def _trials(
    contender: Contender, sitting: TaskSplit, names: Sequence[str], prompts: Mapping[str, str]
) -> Iterator[Job]:
    spec, model = sitting.task.spec, contender.model
    own_prompts = {**spec.prompts, **prompts}

    def trial(name: str) -> Job:
        vectors = _second_hyponym_vectors(contender) if name in FOUND and name not in own_prompts else None
        return Job(contender, sitting, find_method(name, own_prompts, vectors))

    # A user's object may lack what its kind usually has, and still embed.
    usual = [trial(name) for name in spec.methods.get(model.kind, ())]
    spare = [trial(name) for name in spec.methods.get("encoder", ()) if model.spec.origin == "code"]
    defaults = [each for each in usual if not each.obstacle] or [each for each in spare if not each.obstacle]
    if not names and not defaults and model.kind != "none":
        cause = usual[0].obstacle if usual else model.info.lacks
        problem = f"{model.name} {cause}, so it has no method for {spec.name}."
        if not sitting.optional:
            raise LexprobeError(problem)
        notice(f"Skipping {spec.name}: {problem}")
    if not names:
        yield from defaults
    for each in (trial(name) for name in names if name in METHOD_NAMES or name in own_prompts):
        if spec.kind not in each.method.kinds or each.method.hint not in (
            None,
            "constant",
            *sitting.dataset.hints,
        ):
            continue
        if each.obstacle:
            instead = f"\nIt can run: {', '.join(t.method.name for t in defaults)}." if defaults else ""
            raise LexprobeError(f"{model.name} {each.obstacle}, so it can't run {each.method.name}.{instead}")
        yield each


def _second_hyponym_vectors(contender: Contender) -> tuple[CachedModel, str]:
    entry = contender.entry
    if entry.config.vectors is None:
        raise LexprobeError(
            "the *-found methods look for a second hyponym in static vectors. Give a file with --vectors."
        )
    model = Contender.of(
        Submission("vectors", SubmissionConfig(model=entry.config.vectors), entry.folder), contender.options
    ).model
    return model, str(model.spec.revision)
