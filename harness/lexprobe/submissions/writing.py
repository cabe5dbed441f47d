"""Writing a submission.yaml whose paths hold from its own folder."""

import os
import re
from pathlib import Path
from typing import Any

import yaml

from lexprobe.errors import LexprobeError
from lexprobe.files import write_atomically
from lexprobe.submissions.submission import Submission, read_config

_OPTIONAL_AGAIN = {"description", "baseline", "vectors"}
"""What need not be repeated when the same model is submitted again."""


def write_submission(entry: Submission, folder: Path, *, overwrite: bool) -> None:
    path = folder / "submission.yaml"
    kept: dict[str, Any] = {}
    if path.exists():
        stored = read_config(folder)
        if entry.folder.resolve() == folder.resolve():
            if stored == entry.config:
                return
            text = path.read_text(encoding="utf-8")
            if stored == entry.config.model_copy(update={"revision": None}) and "{" not in text:
                # Only the revision is new, so the user's comments can stay.
                text = re.sub(r"(?m)^revision:.*\n?", "", text).rstrip("\n")
                write_atomically(path, f"{text}\n{yaml.safe_dump({'revision': entry.config.revision})}")
                return
        elif not (same := _is_same(entry, Submission(entry.name, stored, folder))) and not overwrite:
            raise LexprobeError(
                f"{folder} holds another submission. Pick another --name, or add --overwrite."
            )
        else:
            # What was said of a model that is being replaced would be false of the new one.
            kept = stored.model_dump(exclude_none=True, include=_OPTIONAL_AGAIN if same else {"vectors"})
    fields = _fields_from(folder, entry)
    fields |= {key: value for key, value in kept.items() if key not in fields}
    write_atomically(path, yaml.safe_dump(fields, sort_keys=False, allow_unicode=True))


def _is_same(entry: Submission, stored: Submission) -> bool:
    def comparable(each: Submission) -> str:
        model = each.config.model
        return each.changed(
            model=str((each.folder / model).resolve()) if ".py:" in model else None,
            baseline=stored.config.baseline,
        ).hash

    return comparable(entry) == comparable(stored)


def _fields_from(folder: Path, entry: Submission) -> dict[str, Any]:
    def relative(path: Path) -> str:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()

    fields = entry.config.model_dump(exclude_none=True)
    for key in fields.keys() & {"model", "vectors"}:
        source = entry.folder / Path(fields[key]).expanduser()
        if source.exists() or ".py:" in source.name:
            fields[key] = relative(source)
    if pairs := entry.pairs_file:
        # The pairs are committed with the submissions, so that anyone can rebuild or audit the model.
        if not pairs.resolve().is_relative_to(folder.parent.resolve()):
            write_atomically(folder / pairs.name, pairs.read_bytes())
            pairs = folder / pairs.name
        if entry.config.inject:
            fields["inject"]["relations"] = relative(pairs)
        else:
            fields["trained_on"] = relative(pairs)
    return fields
