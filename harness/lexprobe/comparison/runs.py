"""The runs that `compare` is given, and which of them differ only in their seed."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lexprobe.errors import LexprobeError, unknown
from lexprobe.files import digest, file_digest
from lexprobe.protocols import Evaluation
from lexprobe.records import DISPLAY_KEYS, Result
from lexprobe.results.collection import Results
from lexprobe.results.store import read_evaluation, read_result, result_paths
from lexprobe.submissions.submission import read_config, submission_folders

RunSource = str | os.PathLike[str] | Sequence[Result] | Sequence[Evaluation]

_SEED = re.compile(r"[-_.]?seed[-_]?\d+(?=$|:)")
_FINAL_NUMBER = re.compile(r"[-_.]?(seed|s)?[-_]?\d+(?=$|:)")


@dataclass(frozen=True)
class StoredResult:
    """Its items stay on disk until they are needed."""

    result: Result
    source: Evaluation | Path

    def load(self) -> Evaluation:
        return read_evaluation(self.source) if isinstance(self.source, Path) else self.source


@dataclass(frozen=True, eq=False)
class Run:
    """One model's results."""

    name: str
    stored: Sequence[StoredResult]
    folder: Path | None = None
    method: str | None = None
    """The one method that NAME:METHOD asked for."""
    methods_chosen: bool = False
    """It was narrowed to methods that the user named."""

    @property
    def results(self) -> list[Result]:
        return [stored.result for stored in self.stored]

    @property
    def is_submission(self) -> bool:
        return self.folder is not None and (self.folder / "submission.yaml").is_file()


def find_runs(
    sources: Sequence[RunSource], tasks: Sequence[str], methods: Sequence[str], root: Path
) -> list[Run]:
    """The base and then the others, on the given tasks and methods, each with a name of its own."""
    base, *others = (
        _stored_run(os.fspath(source), root) if isinstance(source, str | os.PathLike) else _given_run(source)
        for source in sources
    )
    # A run that is named twice would pass for two seeds.
    distinct = {(run.folder.resolve() if run.folder else run, run.method): run for run in others}
    runs = [_narrowed(_narrowed(run, "task", tasks), "method", methods) for run in (base, *distinct.values())]
    runs = [replace(run, methods_chosen=bool(methods)) for run in runs]
    for run in runs:
        _refuse_mixed_models(run)
    uses = Counter(run.name for run in runs)
    return [
        run if uses[run.name] == 1 else replace(run, name=f"{run.name} #{number}")
        for number, run in enumerate(runs, start=1)
    ]


def by_seed(runs: Sequence[Run]) -> dict[str, list[Run]]:
    """Group recipes that differ only in `seed`; and, lacking a recipe, names such as run-seed1, run-seed2."""
    groups = defaultdict(list)
    for run in runs:
        groups[_seedless_recipe(run) or _SEED.sub("-seed", run.name), run.method].append(run)
    named: dict[str, list[Run]] = {}
    for group in groups.values():
        stem = _FINAL_NUMBER.sub("", group[0].name)
        taken = {"", *named, *(run.name for run in runs if run not in group)}
        named[stem if len(group) > 1 and stem not in taken else group[0].name] = group
    return named


def _seedless_recipe(run: Run) -> str | None:
    """A hash of an injected submission's settings but for its seed."""
    if not (run.folder and run.is_submission):
        return None
    config = read_config(run.folder)
    if not config.inject:
        return None
    pairs = run.folder / config.inject.relations
    fields = config.model_dump(exclude=DISPLAY_KEYS)
    fields["inject"] = config.inject.model_dump(exclude={"seed", "relations"})
    return digest(fields, file_digest(pairs) if pairs.is_file() else str(pairs.resolve()))


def _narrowed(run: Run, what: str, wanted: Sequence[str]) -> Run:
    """With only the results of the wanted tasks, or methods."""
    names = [wanted] if isinstance(wanted, str) else wanted
    held = [result.task if what == "task" else result.method for result in run.results]
    kept = [stored for stored, name in zip(run.stored, held, strict=True) if not names or name in names]
    if not kept:
        raise LexprobeError(
            f"{run.name} has no result for the {what} {' or '.join(names)}. "
            f"It has: {', '.join(sorted(set(held)))}."
        )
    return replace(run, stored=kept)


def _refuse_mixed_models(run: Run) -> None:
    """lexprobe 0.1 let several runs write into one folder. In a submission, an older row is merely stale."""
    models = defaultdict(list)
    for result in run.results:
        source = result.provenance
        models[result.submission, source.model, source.revision].append(f"{result.task} by {result.method}")
    if len(models) > 1 and not run.is_submission:
        listed = "; ".join(f"{name} has {', '.join(rows)}" for (name, _, _), rows in models.items())
        raise LexprobeError(
            f"{run.name} holds several models: {listed}. Pick one model's results with --task and --method, "
            "or score each into a folder of its own."
        )


def _given_run(given: Sequence[Result] | Sequence[Evaluation]) -> Run:
    listed: Sequence[object] = given if isinstance(given, Sequence) else [given]
    if isinstance(given, Results):
        listed = [evaluation for evaluation in given.evaluations if evaluation.result in given]
    stored = [StoredResult(entry.result, entry) for entry in listed if isinstance(entry, Evaluation)]
    if not stored or len(stored) < len(listed):
        raise LexprobeError(
            "compare needs each result's items. Pass a submission's name, the `out` folder of a run, "
            "or the whole list that `evaluate` returned."
        )
    return Run(stored[0].result.submission, stored)


def _stored_run(text: str, root: Path) -> Run:
    name, _, method = text.rpartition(":")
    if not name or _run_folders(text, root):
        name, method = text, ""
    folders = _run_folders(name, root)
    if not folders:
        raise _not_found(name, root)
    if len(folders) > 1:
        raise LexprobeError(f"{name} holds several models. Name one: {', '.join(map(_described, folders))}.")
    [named] = folders
    folder = named if result_paths(named) else named.parent
    stored = [StoredResult(read_result(path), path) for path in result_paths(folder)]
    label = folder.resolve().name if folder == named else stored[0].result.submission
    if not method:
        return Run(label, stored, folder)
    if method not in (methods := {entry.result.method for entry in stored}):
        raise unknown(f"method of {label}", method, methods)
    return Run(
        f"{label}:{method}", [entry for entry in stored if entry.result.method == method], folder, method
    )


def _run_folders(name: str, root: Path) -> list[Path]:
    """The folders of the runs that a name leads to. FOLDER/results names FOLDER's first run alone."""
    path = Path(name).expanduser()
    if path.name == "submission.yaml":
        path = path.parent
    for folder in (path, root / path):
        inner = [child for child in sorted(folder.glob("*")) if result_paths(child)]
        if result_paths(folder):
            return [folder / "results", *inner] if inner else [folder]
        if inner:
            return inner
        if folder.name == "results" and any(folder.glob("*/*.json")):
            return [folder]
    return []


def _described(folder: Path) -> str:
    paths = result_paths(folder) or result_paths(folder.parent)
    model = read_result(paths[0]).submission
    return str(folder) if model == folder.name else f"{folder} ({model})"


def _not_found(name: str, root: Path) -> LexprobeError:
    if (root / name / "submission.yaml").is_file():
        return LexprobeError(f"{name} has no results yet. `lexprobe submit {name}` scores it.")
    if Path(name).exists() or not (known := submission_folders(root)):
        return LexprobeError(
            f"{name} holds no results, and is no submission in {root}. "
            "Score a model with `lexprobe run MODEL --out DIR`, and pass DIR."
        )
    return unknown("submission or --out folder", name, [folder.name for folder in known])
