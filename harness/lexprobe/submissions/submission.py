"""From whatever names a model to a submission, without loading anything."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from lexprobe.errors import LexprobeError, invalid
from lexprobe.files import digest, file_digest
from lexprobe.inputs.yaml_files import read_yaml
from lexprobe.records import TRACKS, SubmissionConfig, Track


@dataclass(frozen=True)
class Submission:
    name: str
    config: SubmissionConfig
    folder: Path = Path()
    """What the submission's paths are relative to."""

    @classmethod
    def find(cls, name: str | Path, submissions: Path) -> "Submission":
        """A submission.yaml, its folder or its name; else a model's path or Hub id."""
        path = Path(name).expanduser()
        files = [path] if path.suffix in (".yaml", ".yml") else []
        files += [
            path / "submission.yaml",
            *([] if path.exists() else [submissions / path / "submission.yaml"]),
        ]
        for file in files:
            if file == path or file.is_file():
                own_name = file.resolve().parent.name if file.stem == "submission" else file.stem
                return cls(safe_name(own_name), read_yaml(file, SubmissionConfig), file.parent)
        short = path.resolve().stem if path.is_file() else path.resolve().name if path.exists() else path.name
        return cls(safe_name(short.rpartition(":")[2]), SubmissionConfig(model=str(name)))

    @classmethod
    def read(cls, folder: Path) -> "Submission":
        """The submission whose submission.yaml is in `folder`."""
        return cls(folder.name, read_config(folder), folder)

    def changed(self, **fields: Any) -> "Submission":
        """With those of `fields` that are not None. A path among them is relative to the working folder."""
        given = {key: value for key, value in fields.items() if value is not None}
        given |= {key: str(Path(given[key]).resolve()) for key in ("vectors", "trained_on") if key in given}
        try:
            return replace(self, config=SubmissionConfig.model_validate(self.config.model_dump() | given))
        except ValidationError as error:
            raise invalid(error) from None

    @property
    def label(self) -> str:
        """The model's Hub id, or the last part of its path."""
        model = self.config.model
        path = self.folder / Path(model).expanduser()
        return path.resolve().name if path.exists() or ".py:" in model else model

    @property
    def pairs_file(self) -> Path | None:
        """The pairs that the model was trained on, where they are known."""
        submission = self.config
        if named := submission.inject.relations if submission.inject else submission.trained_on:
            return self.folder / named
        injected = self.folder / submission.model
        return injected / "relations.tsv" if (injected / "lexprobe.json").is_file() else None

    @property
    def hash(self) -> str:
        """Of all that bears on a score. Where files lie doesn't, once they are pinned."""
        submission, pairs = self.config, self.pairs_file
        ignored = {
            "description",
            "baseline",
            "vectors",
            "trained_on",
            *(["model"] if submission.revision else []),
        }
        fields = submission.model_dump(exclude=ignored, exclude_none=True)
        declared = submission.inject or submission.trained_on
        if declared and not (pairs and pairs.is_file()):
            raise LexprobeError(f"{self.name} names the pairs file {pairs}, which is missing.")
        return digest(fields, self.track(), file_digest(pairs) if declared and pairs else None)

    def track(self, method_track: Track = "unsupervised") -> Track:
        """The more supervised of the submission's and a method's."""
        tuned = self.pairs_file or self.config.baseline
        own = self.config.track or ("undeclared" if tuned else "unsupervised")
        return max(own, method_track, key=TRACKS.index)


def submission_folders(root: Path = Path("submissions")) -> list[Path]:
    return sorted((path.parent for path in root.glob("*/submission.yaml")), key=lambda folder: folder.name)


def read_config(folder: Path) -> SubmissionConfig:
    path = folder / "submission.yaml"
    return _parsed(path, file_digest(path) if path.is_file() else None)


@lru_cache(maxsize=256)
def _parsed(path: Path, content_hash: str | None) -> SubmissionConfig:
    """Each of a submission's rows asks for it."""
    return read_yaml(path, SubmissionConfig)


def safe_name(text: str) -> str:
    return re.sub(r"[^\w.+-]+", "-", text).strip(".+-")[:90] or "model"


def distinct(entries: Sequence[Submission]) -> list[Submission]:
    """Entries of one name, such as two runs' checkpoint-500, get their parent folders' names or a number."""

    def shared(named: Sequence[Submission]) -> set[str]:
        return {
            name for name, count in Counter(entry.name.casefold() for entry in named).items() if count > 1
        }

    def qualified(entry: Submission) -> Submission:
        parent = (entry.folder / entry.config.model).parent.name
        return replace(entry, name=safe_name(f"{parent}-{entry.name}"))

    clashes = shared(entries)
    entries = [qualified(entry) if entry.name.casefold() in clashes else entry for entry in entries]
    clashes = shared(entries)
    return [
        replace(e, name=f"{e.name}-{n}") if e.name.casefold() in clashes else e
        for n, e in enumerate(entries, 1)
    ]
