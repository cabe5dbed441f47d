"""The checkpoints that a trainer leaves in its output folder, such as checkpoint-500."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from lexprobe.models.loading import is_model_folder
from lexprobe.progress import notice
from lexprobe.results.steps import Step
from lexprobe.submissions.submission import FILE_NAME, Submission


def with_checkpoints(names: Sequence[str | Path]) -> list[str | Path]:
    """Each output folder gives way to its checkpoints. A run's checkpoints stand together, by step."""
    expanded = [each for name in names for each in _expanded(name)]
    places: dict[object, int] = {}

    def order(name: str | Path) -> tuple[int, int]:
        path = Path(name).expanduser()
        step = _step(path)
        return places.setdefault(name if step is None else path.resolve().parent, len(places)), step or 0

    return sorted(expanded, key=order)


def steps_of(submissions: Sequence[Submission]) -> dict[str, Step]:
    """By name, those that are checkpoints. Empty unless a run has several, and so a curve."""
    paths = {each.name: each.path(each.config.model).resolve() for each in submissions}
    numbers = {name: step for name, path in paths.items() if (step := _step(path)) is not None}
    runs = {paths[name].parent for name in numbers}
    if len(runs) == len(numbers):
        return {}
    root = os.path.commonpath([run.parent for run in runs])
    return {name: Step(paths[name].parent.relative_to(root).as_posix(), n) for name, n in numbers.items()}


def _expanded(name: str | Path) -> Sequence[str | Path]:
    folder = Path(name).expanduser()
    checkpoints = [path for path in folder.glob("checkpoint-*") if _step(path) is not None]
    if not checkpoints or (folder / FILE_NAME).exists():
        return [name]
    if is_model_folder(folder):
        notice(f"Scoring the model in {name} itself. For its checkpoints, give {Path(name, 'checkpoint-*')}.")
        return [name]
    return checkpoints


def _step(path: Path) -> int | None:
    match = re.fullmatch(r"checkpoint-([0-9]+)", path.name)
    return int(match[1]) if match and path.is_dir() else None
