"""A task pack's task.yaml: a family of tasks that share a reader and a card."""

import pkgutil
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from pydantic import ConfigDict, Field, JsonValue, ValidationError

from lexprobe.errors import LexprobeError, UnavailableError, unknown
from lexprobe.files import digest, file_digest
from lexprobe.inputs.yaml_files import read_yaml
from lexprobe.records import Record
from lexprobe.scoring.downloads import Source, fetch, read_sources
from lexprobe.scoring.task import Dataset, Task, TaskSpec

Reference = Annotated[str, Field(pattern=r"^[\w.]+:[\w./-]+$")]


class Entry(Record):
    """Keys of a task: these, and those of a TaskSpec."""

    model_config = ConfigDict(extra="allow")

    protocol: Reference | None = None
    """`package:path` of a YAML file with defaults for the other keys."""
    reader: Reference | None = None
    """`module:function`, which takes a TaskData and gives a Dataset."""
    bundled: tuple[str, ...] = ()
    downloads: tuple[str, ...] = ()
    """Patterns for files of the folder's sources.tsv."""

    @property
    def given(self) -> dict[str, JsonValue]:
        return self.model_dump(exclude_unset=True)


class Family(Entry):
    """Its own keys are defaults for its tasks."""

    tasks: tuple[Entry, ...] = ()


KEYS = frozenset({*Entry.model_fields, *TaskSpec.model_fields})


@dataclass(frozen=True)
class TaskData:
    """What a reader is asked for, and the files that the task's data hash covers."""

    name: str
    split: str
    files: Mapping[str, Path]

    def path(self, pattern: str) -> Path:
        """The one file whose name matches."""
        matches = [file for name, file in self.files.items() if fnmatchcase(name, pattern)]
        if len(matches) != 1:
            raise LexprobeError(
                f"the reader of {self.name} asks for {pattern!r}, which matches {len(matches)} of its files, "
                "not one. Check `bundled` and `downloads` in its task.yaml."
            )
        return matches[0]

    def lines(self, pattern: str) -> list[str]:
        """The lines of that file, which is UTF-8."""
        # splitlines would also break at U+0085 and U+2028, which a vocabulary may hold.
        return self.path(pattern).read_text(encoding="utf-8-sig").removesuffix("\n").split("\n")

    def rows(self, pattern: str) -> list[list[str]]:
        """Its lines, split at tabs."""
        return [line.split("\t") for line in self.lines(pattern)]


def read_family(path: Path) -> list[Task]:
    """The tasks of a pack's task.yaml. One that names no reader is read as a user's own task."""
    family = read_yaml(path, Family)
    card = path.with_name("README.md")
    text = card.read_text(encoding="utf-8") if card.is_file() else ""
    if not (family.reader or family.protocol or family.tasks):
        from lexprobe.scoring.user_tasks import read_task

        task = read_task(path)
        return [replace(task, card=text or task.card)]
    shared = {key: value for key, value in family.given.items() if key != "tasks"}
    return [_task(path, Entry.model_validate(shared | own.given), text) for own in family.tasks or [Entry()]]


def _task(path: Path, entry: Entry, card: str) -> Task:
    if entry.protocol:
        entry = Entry.model_validate(_protocol(entry.protocol).given | entry.given)
    if misspelt := sorted(entry.given.keys() - KEYS):
        raise LexprobeError(f"{path}: {unknown('key', misspelt[0], KEYS)}")
    try:
        spec = TaskSpec.model_validate(entry.model_extra)
    except ValidationError as error:
        fault = error.errors()[0]
        raise LexprobeError(f"{path}: {'.'.join(map(str, fault['loc']))}: {fault['msg']}.") from error
    if undefined := sorted({spec.headline, *spec.columns} - spec.measures.keys()):
        raise LexprobeError(f"{path}: {unknown('metric', undefined[0], spec.measures)}")
    reader = entry.reader
    if reader is None:
        raise LexprobeError(f"{path}: {spec.name} has no reader. Add `reader: module:function`.")
    bundled, sources = _bundled(path, entry), _sources(path, entry)

    def load(split: str) -> Dataset:
        if split not in spec.splits:
            raise unknown(f"split of {spec.name}", split, spec.splits)
        try:
            read = pkgutil.resolve_name(reader)
        except (ImportError, AttributeError) as error:
            raise LexprobeError(f"{path}: can't import the reader {reader}: {error}") from error
        files = bundled | fetch_all(spec.name, sources)
        return _checked(spec, read(TaskData(spec.name, split, files)), f"{path}: the reader {reader}")

    hashes = [*map(file_digest, bundled.values()), *(source.sha256 for source in sources)]
    return Task(spec, digest(sorted(hashes)), load, card, sources)


def fetch_all(task: str, sources: Sequence[Source]) -> dict[str, Path]:
    """Every file at once, so that none can turn out to be missing after a model has done its work."""
    try:
        return {source.file: fetch(source) for source in sources}
    except UnavailableError as error:
        others = f" `lexprobe tasks {task}` lists its {len(sources)} files." if len(sources) > 1 else ""
        raise UnavailableError(f"{error}{others}") from error


def _checked(spec: TaskSpec, dataset: Dataset, reader: str) -> Dataset:
    """Candidates are put in order here, since that order breaks ties."""
    if not (isinstance(dataset, Dataset) and dataset.examples):
        raise LexprobeError(f"{reader} must return a Dataset with at least one example.")
    if spec.kind in ("hypernyms", "neighbours") and spec.candidates != "none" and not dataset.candidates:
        raise LexprobeError(f"{reader} gives no candidates. Add them, or set `candidates: none`.")
    [(commonest, count)] = Counter(example.id for example in dataset.examples).most_common(1)
    if count > 1:
        raise LexprobeError(f"{reader} gives {count} examples the id {commonest!r}. Give each its own.")
    return replace(dataset, candidates=list(dict.fromkeys(sorted(dataset.candidates))))


def _bundled(path: Path, entry: Entry) -> dict[str, Path]:
    for name in entry.bundled:
        if not (path.parent / name).is_file():
            raise LexprobeError(f"{path}: the bundled file {name} is missing. Is it in the package's data?")
    return {name: path.parent / name for name in entry.bundled}


def _sources(path: Path, entry: Entry) -> tuple[Source, ...]:
    table = path.with_name("sources.tsv")
    listed = read_sources(table) if entry.downloads and table.is_file() else []
    chosen: list[Source] = []
    for pattern in entry.downloads:
        if not (matches := [source for source in listed if fnmatchcase(source.file, pattern)]):
            raise LexprobeError(f"{path}: no sources.tsv beside it has a file that matches {pattern!r}.")
        chosen += matches
    return tuple(dict.fromkeys(chosen))


@cache
def _protocol(reference: str) -> Entry:
    package, name = reference.split(":")
    return read_yaml(package_folder(package) / name, Entry)


def package_folder(package: str) -> Path:
    try:
        found = find_spec(package)
    except ImportError:
        found = None
    if not (found and found.submodule_search_locations):
        raise LexprobeError(f"the task pack {package} is no installed package. Reinstall or remove it.")
    return Path(next(iter(found.submodule_search_locations)))
