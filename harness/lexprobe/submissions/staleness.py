"""Whether a stored result still stands for its submission, task and method. It needs no model or data."""

from pathlib import Path

from lexprobe.errors import LexprobeError
from lexprobe.methods.catalog import find_method
from lexprobe.records import Result
from lexprobe.scoring.catalog import all_tasks
from lexprobe.submissions.submission import Submission, read_config


def stale_reason(folder: Path, result: Result) -> str | None:
    stored = result.provenance
    task = all_tasks().get(result.task)
    if task is None:
        return "its task is not installed"
    if stored.task_version != task.spec.version:
        return f"the task is now at version {task.spec.version}"
    if stored.data_hash != task.data_hash:
        return "the task's data changed"
    try:
        method = find_method(result.method, task.spec.prompts)
    except LexprobeError:
        return "its method is not installed"
    if stored.method_version != method.version:
        return f"the method is now at version {method.version}"
    # The second hyponym's vectors are pinned by the row alone: the file need not be on this machine.
    if stored.settings | {"vectors": None} != method.settings | {"vectors": None}:
        return "the method's settings changed"
    if stored.submission_hash != Submission(folder.name, read_config(folder), folder).hash:
        return "the submission changed"
    return None
