"""A user's task.yaml, or a bare table of pairs, as a task."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, PositiveInt, field_validator, model_validator

from lexprobe.errors import LexprobeError, unknown
from lexprobe.files import digest
from lexprobe.inputs.headers import NoHeaderError, header_key
from lexprobe.inputs.text import tidy
from lexprobe.inputs.yaml_files import read_yaml
from lexprobe.protocols import ends_in_slot
from lexprobe.records import Measure, ModelKind, Name, Record
from lexprobe.scoring.task import Dataset, Language, Prompt, TableOptions, Task, TaskSpec, language_code
from lexprobe.scoring.user_data import NO_GROUP, read_rankings, read_ratings

OPEN = "open"
DEPTH = 100
RANKING_MEASURES = {
    "p@1": Measure(formula="precision", depth=1),
    "p@5": Measure(formula="precision", depth=5),
    "mrr": Measure(formula="reciprocal-rank", depth=DEPTH),
    "map": Measure(formula="average-precision", depth=DEPTH),
}

_NUMERIC = re.compile(r"[-+]?[\d.,]+")


def _listed(columns: object) -> object:
    return columns.split(",") if isinstance(columns, str) else columns


class TaskFile(Record):
    """A task.yaml. Its paths are relative to that file."""

    name: Name | None = None
    kind: Literal["hypernyms", "neighbours", "similarity"] = "hypernyms"
    data: str
    columns: Annotated[tuple[str, ...], BeforeValidator(_listed)] | None = None
    candidates: str | None = None
    separator: Annotated[str, Field(min_length=1)] | None = None
    """What divides several answers in a cell, if not the usual marks."""
    prompts: dict[Name, Prompt] = Field(default_factory=dict)
    language: Language = "en"
    summary: str = ""
    version: PositiveInt = 1

    @field_validator("kind", mode="before")
    @classmethod
    def _allow_american_spelling(cls, kind: object) -> object:
        return "neighbours" if str(kind).lower() == "neighbors" else kind

    @model_validator(mode="after")
    def _check_keys_suit_kind(self) -> Self:
        if self.kind == "similarity" and (self.candidates or self.separator):
            raise ValueError("a similarity task has no `candidates` or `separator`. Remove the key")
        if self.kind != "hypernyms" and self.prompts:
            raise ValueError("only a hypernyms task has `prompts`. Remove the key")
        return self


def read_task(path: str | Path, options: TableOptions | None = None) -> Task:
    options = options or TableOptions()
    columns = options.columns
    path = Path(path)
    is_yaml = path.suffix.lower() in (".yaml", ".yml")
    file = read_yaml(path, TaskFile) if is_yaml else TaskFile(data=path.name)
    if options.language:
        file = file.model_copy(update={"language": language_code(options.language)})
    table = _beside(path, file.data) if is_yaml else path
    columns = columns.split(",") if isinstance(columns, str) else columns
    file, dataset = _read_data(path, table, file, columns or file.columns)
    measures = {"spearman": Measure(formula="spearman")} if file.kind == "similarity" else RANKING_MEASURES
    spec = TaskSpec(
        name=file.name or _name_from(path),
        kind=file.kind,
        summary=tidy(file.summary),
        version=file.version,
        language=file.language,
        depth=DEPTH,
        candidates="required" if dataset.candidates else "none",
        headline=next(iter(measures)),
        measures=measures,
        methods=_default_methods(file),
        prompts=file.prompts,
    )

    def load(split: str) -> Dataset:
        if split not in spec.splits:
            raise unknown(f"split of {spec.name}", split, spec.splits)
        return dataset

    examples = [(e.id, e.gold, e.rating, e.unit) for e in dataset.examples]
    content = file.kind, file.language, examples, dataset.candidates
    return Task(spec, digest(*content), load, card=spec.summary)


def _read_data(
    path: Path, table: Path, file: TaskFile, columns: Sequence[str] | None
) -> tuple[TaskFile, Dataset]:
    """With no `kind` given, a table headed word1, word2, score holds ratings, and any other pairs."""
    if file.kind == "similarity":
        return file, read_ratings(table, columns)
    undecided = not file.model_fields_set & {"kind", "candidates", "separator", "prompts"}
    as_ratings = file.model_copy(update={"kind": "similarity"})
    third = header_key(columns[2]) if columns and len(columns) > 2 else None
    if undecided and third == "score":
        return as_ratings, read_ratings(table, columns)
    word_list = _beside(path, file.candidates) if file.candidates not in (None, OPEN) else None
    try:
        dataset = read_rankings(table, columns, word_list, file.separator, is_open=file.candidates == OPEN)
    except NoHeaderError:
        if undecided and not columns:
            with suppress(NoHeaderError):
                return as_ratings, read_ratings(table, None)
        raise
    groups = {example.tags.get("group", NO_GROUP) for example in dataset.examples} - {NO_GROUP}
    if undecided and third not in (None, "group") and groups and all(map(_NUMERIC.fullmatch, groups)):
        raise LexprobeError(
            f"{table}: the third of the columns holds numbers, which may be ratings or groups. Head it"
            " `score` or `group`, or write a task.yaml with `kind: similarity` or `kind: hypernyms`."
        )
    return file, dataset


def _beside(task_file: Path, name: str) -> Path:
    """A path from a task file, which may have been written on Windows."""
    return task_file.parent / Path(name.replace("\\", "/")).expanduser()


def _name_from(path: Path) -> str:
    stem = path.resolve().parent.name if path.name.lower() in ("task.yaml", "task.yml") else path.stem
    # 60 characters leave room for a method's name in a file name, even at three bytes each.
    return re.sub(r"[^\w.+-]+", "-", tidy(stem))[:60].strip(".+-") or "task"


def _default_methods(file: TaskFile) -> dict[ModelKind, tuple[str, ...]]:
    cosine = ("cosine",)
    hypernyms = file.kind == "hypernyms"
    leftwards = [name for name, prompt in file.prompts.items() if ends_in_slot(prompt)]
    english = file.language == "en"  # The built-in prompts would measure little in another language.

    def prompted(own: Sequence[str], built_in: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*own, *[built_in] * english] if hypernyms else ())) or cosine

    return {
        "masked-lm": prompted(list(file.prompts), "such-as"),
        "causal-lm": prompted(leftwards, "type-of"),
        "encoder": cosine,
        "static": cosine,
        "none": ("constant", "overlap"),
    }
