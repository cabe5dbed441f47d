"""The folder that `--out` names. Nothing that one run wrote there is replaced by a different run.

A lone first model's results lie in the folder itself. Every other model gets a subfolder, and so does a
model whose new results differ from its stored ones.
"""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from filelock import FileLock

from lexprobe.errors import LexprobeError
from lexprobe.files import clear_drafts, drafting
from lexprobe.methods.templates import with_both_articles
from lexprobe.protocols import Evaluation
from lexprobe.records import Result
from lexprobe.rendering.pages import check_replaceable
from lexprobe.results.steps import CSV_HEADER
from lexprobe.results.store import read_evaluation, read_result, result_path, result_paths, write_evaluation

REPORT = "report.html"
STEPS = "checkpoints.csv"


class OutFolder:
    def __init__(self, path: Path, *, several_models: bool, has_steps: bool = False) -> None:
        """What would stop the run from writing is refused here, before the work."""
        if path.is_file():
            raise LexprobeError(f"{path} is a file. Give --out a folder.")
        if (path / "submission.yaml").exists():
            raise LexprobeError(f"{path} is a submission. Use `lexprobe submit`, or name another --out.")
        check_replaceable(path / REPORT)
        if (
            has_steps
            and (path / STEPS).exists()
            and ",".join(CSV_HEADER).encode() not in (path / STEPS).read_bytes()
        ):
            raise LexprobeError(
                f"{path / STEPS} was not written by lexprobe. Move it, or name another --out."
            )
        with drafting(path / REPORT):  # It fails in a folder that can't be written to.
            for written in (
                path / "results",
                path / "rankings",
                *path.glob("*/results"),
                *path.glob("*/rankings"),
            ):
                clear_drafts(written, recursive=True)
        self._path, self._several_models = path, several_models
        self._homes: dict[str, Path] = {}
        self._stored: dict[str, list[Evaluation]] = defaultdict(list)
        self._threads = threading.Lock()

    @property
    def report_path(self) -> Path:
        return (self._path if self._several_models else next(iter(self._homes.values()))) / REPORT

    def store(self, evaluation: Evaluation) -> None:
        """A model's results of this run stay together: if one can't go beside the others, all move on."""
        name = evaluation.result.submission
        with self._threads, FileLock(self._path / ".lock"):
            self._stored[name].append(evaluation)
            unwritten = [evaluation]
            if name not in self._homes or not _has_room(self._homes[name], evaluation):
                unwritten = self._stored[name]
                self._homes[name] = next(f for f in self._folders(name) if _can_take(f, unwritten))
            for each in unwritten:
                write_evaluation(self._homes[name], each, predictions=True)

    def keep_report(self, new: Path) -> Path:
        """Make the draft `new` the latest report."""
        check_replaceable(self.report_path)
        return self._keep(new, self.report_path)

    def keep_steps(self, table: str) -> Path:
        with drafting(self._path / STEPS) as draft:
            draft.write_bytes(table.encode())
            return self._keep(draft, self._path / STEPS)

    def _keep(self, new: Path, path: Path) -> Path:
        """An earlier file that differs stays, under a number."""
        with FileLock(self._path / ".lock"):
            if path.exists() and path.read_bytes() != new.read_bytes():
                numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(1))
                path.rename(next(earlier for earlier in numbered if not earlier.exists()))
            new.replace(path)
        return path

    def _folders(self, name: str) -> Iterator[Path]:
        if not self._several_models and (result_paths(self._path) or not any(self._path.glob("*/results"))):
            yield self._path
        if name.lower() not in ("results", "rankings"):
            yield self._path / name
        yield from (self._path / f"{name}-{number}" for number in count(2))


def numbered_prompts(templates: Sequence[str], out: Path | None) -> dict[str, str]:
    """Call them prompt-1, prompt-2 and so on, skipping the numbers that other prompts have in `out`."""
    stored = {}
    for pattern in ("results/*/prompt-*.json", "*/results/*/prompt-*.json"):
        for path in out.glob(pattern) if out else ():
            with suppress(LexprobeError):
                result = read_result(path)
                stored[result.method] = result.provenance.settings.get("prompts")
    named: dict[str, str] = {}
    for template in templates:
        prompts = with_both_articles(template.strip())
        names = (f"prompt-{number}" for number in count(1))
        named[next(n for n in names if n not in named and stored.get(n, prompts) == prompts)] = template
    return named


def _can_take(folder: Path, evaluations: Sequence[Evaluation]) -> bool:
    """Whether it is free, or holds only results of the same model, none of which would be changed."""
    if folder.is_file() or (folder / "submission.yaml").exists():
        return False
    model = _model_of(evaluations[0].result)
    try:
        check_replaceable(folder / REPORT)
        for path in result_paths(folder):
            stored = read_result(path)
            # Without a revision, two objects of one name may be any two models.
            if _model_of(stored) != model or stored.provenance.revision is None:
                return False
    except LexprobeError:
        return False
    return all(_has_room(folder, evaluation) for evaluation in evaluations)


def _has_room(folder: Path, evaluation: Evaluation) -> bool:
    """Whether its place is free, or holds the same result."""
    path = result_path(folder, evaluation.result)
    if not path.exists():
        return True
    try:
        stored = read_evaluation(path)
    except LexprobeError:
        return False
    return _run_of(stored.result) == _run_of(evaluation.result) and stored.items == evaluation.items


def _model_of(result: Result) -> tuple[object, ...]:
    source = result.provenance
    return result.submission, source.revision, source.submission_hash, source.precision


def _run_of(result: Result) -> tuple[object, ...]:
    source = result.provenance
    task = result.task, source.task_version, source.data_hash, result.measures
    return _model_of(result), task, result.method, source.method_version, source.settings, source.reading
