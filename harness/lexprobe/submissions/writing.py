"""Writing a submission.yaml whose paths hold from its own folder."""

import os
import re
from pathlib import Path

import yaml

from lexprobe.errors import LexprobeError
from lexprobe.files import write_atomically
from lexprobe.inputs.text import read_text
from lexprobe.records import DISPLAY_KEYS
from lexprobe.submissions.submission import FILE_NAME, Submission


def write_submission(submission: Submission, folder: Path, *, overwrite: bool = False) -> Submission:
    """Gives the submission as it then reads from `folder`."""
    path = folder / FILE_NAME
    if not path.exists():
        _write(submission, folder, kept={})
    elif submission.folder.resolve() == folder.resolve():
        _update(submission, folder)
    else:
        stored = Submission.read(folder)
        is_same = _is_same(submission, stored)
        if not (is_same or overwrite):
            raise LexprobeError(
                f"{folder} holds another submission. Pick another --name, or add --overwrite."
            )
        # What was said of a model that is being replaced would be false of the new one.
        kept = {*DISPLAY_KEYS, "vectors"} if is_same else {"vectors"}
        _write(submission, folder, stored.config.model_dump(exclude_none=True, include=kept))
    return Submission.read(folder)


def _update(submission: Submission, folder: Path) -> None:
    """Where only the revision is new, the user's comments and layout stay."""
    path, config = folder / FILE_NAME, submission.config
    stored, text = Submission.read(folder).config, read_text(path)
    if stored == config:
        return
    is_block_style = not re.search(r"(?m)^(\{|\.\.\.)|\A\s+\S", text)
    if is_block_style and stored == config.model_copy(update={"revision": None}):
        text = re.sub(r"(?m)^revision:.*\n?", "", text).rstrip("\n")
        write_atomically(path, f"{text}\n{yaml.safe_dump({'revision': config.revision})}")
    else:
        _write(submission, folder, kept={})


def _is_same(submission: Submission, stored: Submission) -> bool:
    def comparable(each: Submission) -> str:
        code = str(each.path(each.config.model).resolve()) if ".py:" in each.config.model else None
        return each.changed(model=code, baseline=stored.config.baseline).hash

    return comparable(submission) == comparable(stored)


def _write(submission: Submission, folder: Path, kept: dict[str, str]) -> None:
    """`kept` are the keys of an earlier file that hold unless the submission has its own."""

    def relative(path: Path) -> str:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()

    fields = submission.config.model_dump(exclude_none=True)
    for key in fields.keys() & {"model", "vectors"}:
        source = submission.path(fields[key])
        if source.exists() or ".py:" in source.name:
            fields[key] = relative(source)
    if pairs := submission.pairs_file:
        # The pairs are committed with the submissions, so that anyone can rebuild or audit the model.
        if not pairs.resolve().is_relative_to(folder.parent.resolve()):
            write_atomically(folder / pairs.name, pairs.read_bytes())
            pairs = folder / pairs.name
        if submission.config.inject:
            fields["inject"]["relations"] = relative(pairs)
        else:
            fields["trained_on"] = relative(pairs)
    fields |= {key: value for key, value in kept.items() if key not in fields}
    write_atomically(folder / FILE_NAME, yaml.safe_dump(fields, sort_keys=False, allow_unicode=True))
