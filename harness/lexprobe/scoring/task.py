"""A task: its definition, which needs no data, and its examples, which do."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from pydantic import Field

from lexprobe.protocols import Answer, Query, TaskKind
from lexprobe.records import Judgement, Measure, ModelKind, Name, Record, Track
from lexprobe.scoring.downloads import Source


class Published(Record):
    """Figures from a paper, as fractions."""

    system: str
    citation: str
    track: Track
    metrics: dict[str, float]
    method: str | None = None
    """The lexprobe method that reproduces them."""
    note: str = ""


class TaskSpec(Record):
    name: Name
    kind: TaskKind
    summary: str = ""
    version: int = 1
    language: str = "en"
    core: bool = False
    splits: tuple[str, ...] = ("test",)
    depth: int = 100
    """How many answers a query takes."""
    candidates: Literal["required", "vocabulary", "labels", "none"] = "required"
    """`required`: every method ranks them. `vocabulary`: a word list that a method may use.
    `labels`: the gold labels, which only closed-set methods see."""
    headline: str
    measures: dict[str, Measure]
    columns: tuple[str, ...] = ()
    """The metrics that a table shows, if not all."""
    methods: dict[ModelKind, tuple[str, ...]]
    """The default methods by kind of model. The first one counts towards the overall rank."""
    prompts: dict[Name, str] = Field(default_factory=dict)
    """Further methods, each a prompt with {x} or {a x} for the term and [MASK] for the answer."""
    constant: tuple[str, ...] = ()
    """The constant floor's answers; without them, the commonest gold answers."""
    overlaps_development: bool = False
    """Its items include those that our methods were tuned on."""
    published: tuple[Published, ...] = ()


@dataclass(frozen=True)
class Example:
    id: str
    """Stored with results, so never a third party's text."""
    query: Query
    gold: tuple[str, ...] = ()
    rating: float | None = None
    unit: str | None = None
    tags: Mapping[str, str] = field(default_factory=dict)
    line: int = 0
    """Its first line in a user's table. Predictions and exported answers follow that order."""


Judge = Callable[[Sequence[Example], Sequence[Answer]], dict[str, Judgement]]
Hint = Callable[[Sequence[Example]], Sequence[str]]


@dataclass(frozen=True)
class Dataset:
    examples: Sequence[Example]
    candidates: Sequence[str] = ()
    """Sorted by spelling. A pack's reader may give them in any order."""
    judge: Judge | None = None
    """Replaces the default, which compares answers with gold as written."""
    hints: Mapping[str, Hint] = field(default_factory=dict)
    """Per example, text that depends on its label: `context`, `semcor`, `sibling` (with its article),
    or `frequent` (the commonest training answers, joined by tabs)."""
    unit_is_query: bool = False
    """The examples of one unit are parts of one question, which a limit keeps or drops whole."""

    def limited(self, limit: int) -> "Dataset":
        """At most that many queries, evenly spaced, since the first ones may all be of one category."""
        parts: dict[object, list[Example]] = defaultdict(list)
        for place, example in enumerate(self.examples):
            parts[example.unit if self.unit_is_query else place].append(example)
        queries = list(parts.values())
        if limit >= len(queries):
            return self
        return replace(self, examples=[e for i in range(limit) for e in queries[i * len(queries) // limit]])


@dataclass(frozen=True)
class TableOptions:
    """What a user says of their own table, beside its path. Each overrides a task.yaml's key of that name."""

    columns: Sequence[str] | None = None
    where: Mapping[str, str] = field(default_factory=dict)
    """Read only the rows that have these values, by column."""
    language: str | None = None


@dataclass(frozen=True)
class Task:
    spec: TaskSpec
    data_hash: str
    """Known without the data, from pinned hashes or bundled files."""
    load: Callable[[str], Dataset]
    """A split's data. Raises UnavailableError when it can't be had."""
    card: str = ""
    sources: tuple[Source, ...] = ()
    """The files that it downloads."""
