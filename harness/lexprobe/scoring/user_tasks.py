"""A user's task.yaml, or a bare table of pairs, as a task."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, model_validator

from lexprobe.errors import unknown
from lexprobe.files import digest
from lexprobe.inputs.text import tidy
from lexprobe.inputs.yaml_files import read_yaml
from lexprobe.protocols import MASK
from lexprobe.records import Measure, ModelKind, Name, Record
from lexprobe.scoring.task import Dataset, Task, TaskSpec
from lexprobe.scoring.user_data import read_rankings, read_ratings

OPEN = "open"
DEPTH = 100
RANKING_MEASURES = {
    "p@1": Measure(formula="precision", depth=1),
    "p@5": Measure(formula="precision", depth=5),
    "mrr": Measure(formula="reciprocal-rank", depth=DEPTH),
    "map": Measure(formula="average-precision", depth=DEPTH),
}


def _check_prompt(prompt: str) -> str:
    if prompt.count(MASK) != 1 or not re.search(r"\{([aA] )?x\}", prompt):
        raise ValueError(f"a prompt needs {{x}} or {{a x}} for the term, and one {MASK} for the answer")
    return prompt.strip()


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
    prompts: dict[Name, Annotated[str, AfterValidator(_check_prompt)]] = Field(default_factory=dict)
    language: str = "en"
    summary: str = ""
    version: PositiveInt = 1

    @model_validator(mode="after")
    def _check_keys_suit_kind(self) -> Self:
        if self.kind == "similarity" and (self.candidates or self.separator):
            raise ValueError("a similarity task has no `candidates` or `separator`. Remove the key")
        if self.kind != "hypernyms" and self.prompts:
            raise ValueError("only a hypernyms task has `prompts`. Remove the key")
        return self


def read_task(path: str | Path, columns: Sequence[str] | None = None) -> Task:
    """`columns` names the table's own headers, and overrides those in a task.yaml."""
    path = Path(path)
    is_yaml = path.suffix.lower() in (".yaml", ".yml")
    file = read_yaml(path, TaskFile) if is_yaml else TaskFile(data=path.name)
    table = _beside(path, file.data) if is_yaml else path
    columns = columns or file.columns
    if file.kind == "similarity":
        dataset = read_ratings(table, columns)
    else:
        word_list = _beside(path, file.candidates) if file.candidates not in (None, OPEN) else None
        dataset = read_rankings(table, columns, word_list, file.separator, is_open=file.candidates == OPEN)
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

    content = file.kind, file.language, [asdict(example) for example in dataset.examples], dataset.candidates
    return Task(spec, digest(*content), load, card=spec.summary)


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
    return {
        "masked-lm": tuple(dict.fromkeys([*file.prompts, "such-as"])) if hypernyms else cosine,
        "causal-lm": ("type-of",) if hypernyms else cosine,
        "encoder": cosine,
        "static": cosine,
        "none": ("constant", "overlap"),
    }
