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
from lexprobe.records import Result
from lexprobe.results.collection import Results
from lexprobe.results.store import read_evaluation, read_result, result_paths
from lexprobe.submissions.submission import read_config, submission_folders

_SEED = re.compile(r"[-_.]?seed[-_]?\d+(?=$|:)")


Source = str | os.PathLike[str] | Sequence[Result] | Sequence[Evaluation]


@dataclass(frozen=True, eq=False)
class Side:
    name: str
    stored: Sequence[tuple[Result, Evaluation | Path]]
    """Items stay on disk until the other side turns out to have the same row."""
    folder: Path | None = None
    method: str | None = None
    """The one method that NAME:METHOD asked for."""


def evaluation_of(stored: Evaluation | Path) -> Evaluation:
    return read_evaluation(stored) if isinstance(stored, Path) else stored


def find_sides(sources: Sequence[Source], root: Path) -> list[Side]:
    """Each with a name of its own."""
    sides = [
        _stored_side(os.fspath(source), root)
        if isinstance(source, str | os.PathLike)
        else _given_side(source)
        for source in sources
    ]
    # A run that is named twice would pass for two seeds.
    sides[1:] = {
        (side.folder.resolve() if side.folder else side, side.method): side for side in sides[1:]
    }.values()
    uses = Counter(side.name for side in sides)
    return [
        side if uses[side.name] == 1 else replace(side, name=f"{side.name} #{number}")
        for number, side in enumerate(sides, start=1)
    ]


def by_seed(sides: Sequence[Side]) -> dict[str, list[Side]]:
    """Group recipes that differ only in `seed`; and, lacking a recipe, names such as run-seed1, run-seed2."""
    groups = defaultdict(list)
    for side in sides:
        groups[_recipe(side) or _SEED.sub("-seed", side.name), side.method].append(side)
    named: dict[str, list[Side]] = {}
    for first, *rest in groups.values():
        stem = re.sub(r"[-_.]?(seed|s)?[-_]?\d+(?=$|:)", "", first.name) if rest else first.name
        free = (
            stem
            and stem not in named
            and all(side.name != stem for side in sides if side not in (first, *rest))
        )
        named[stem if free else first.name] = [first, *rest]
    return named


def _recipe(side: Side) -> str | None:
    if not (side.folder and (side.folder / "submission.yaml").is_file()):
        return None
    submission = read_config(side.folder)
    if not submission.inject:
        return None
    pairs = side.folder / submission.inject.relations
    fields = submission.model_dump(
        exclude={"description": True, "baseline": True, "inject": {"seed", "relations"}}
    )
    return digest(fields, file_digest(pairs) if pairs.is_file() else str(pairs.resolve()))


def _given_side(given: Sequence[Result] | Sequence[Evaluation]) -> Side:
    listed: Sequence[object] = given if isinstance(given, Sequence) else [given]
    if isinstance(given, Results):
        listed = [evaluation for evaluation in given.evaluations if evaluation.result in given]
    evaluations = [evaluation for evaluation in listed if isinstance(evaluation, Evaluation)]
    if not evaluations or len(evaluations) < len(listed):
        raise LexprobeError(
            "compare needs each result's items. Pass a submission's name, the `out` folder of a run, "
            "or the whole list that `evaluate` returned."
        )
    return Side(
        evaluations[0].result.submission, [(evaluation.result, evaluation) for evaluation in evaluations]
    )


def _stored_side(text: str, root: Path) -> Side:
    name, _, method = text.rpartition(":")
    if not name or _folder(text, root):
        name, method = text, ""
    folder = _folder(name, root)
    if folder is None:
        raise _not_found(name, root)
    stored = [(read_result(path), path) for path in result_paths(folder)]
    label = folder.resolve().name
    if not method:
        return Side(label, stored, folder)
    if method not in (methods := {result.method for result, _ in stored}):
        raise unknown(f"method of {label}", method, methods)
    return Side(f"{label}:{method}", [pair for pair in stored if pair[0].method == method], folder, method)


def _folder(name: str, root: Path) -> Path | None:
    path = Path(name).expanduser()
    path = path.parent if path.name == "submission.yaml" else path
    return next((folder for folder in (path, root / path) if result_paths(folder)), None)


def _not_found(name: str, root: Path) -> LexprobeError:
    if (root / name / "submission.yaml").is_file():
        return LexprobeError(f"{name} has no results yet. `lexprobe submit {name}` scores it.")
    if inner := sorted(str(results.parent) for results in Path(name).glob("*/results")):
        return LexprobeError(f"{name} holds the results of several models. Name each: {', '.join(inner)}.")
    if Path(name).exists() or not (known := submission_folders(root)):
        return LexprobeError(
            f"{name} holds no results, and is no submission in {root}. "
            "Score a model with `lexprobe run MODEL --out DIR`, and pass DIR."
        )
    return unknown("submission or --out folder", name, [folder.name for folder in known])
