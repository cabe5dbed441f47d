"""What makes two models, or two sets of questions, the same: a hash of all that bears on an answer.

The cache, staleness, `verify` and the cluster's workers all take their hashes from here.
"""

import hashlib
import inspect
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lexprobe.files import digest, file_digest
from lexprobe.protocols import Questions
from lexprobe.user_code import code_files

ADAPTER_FILE = "adapter_config.json"
MODEL_SUFFIXES = {
    *(".safetensors", ".bin", ".json", ".txt", ".py"),
    *(".model", ".codes", ".spm", ".tiktoken", ".vocab", ".bpe", ".tokenizer"),
}
_TRAINER_FILES = {"training_args.bin", "trainer_state.json", "optimizer.bin"}

Stamp = tuple[Path, int, int, int]


def model_files(folder: Path) -> list[Path]:
    """The weights, tokenizer and settings in a folder, without a trainer's state or earlier checkpoints."""
    parts = [*folder.glob("[0-9]*_*"), *_listed_parts(folder)]
    paths = {*folder.iterdir(), *parts, *(path for part in parts for path in part.glob("**/*"))}
    # A chat template can change a sentence encoder's vectors, and nothing else that we read.
    suffixes = MODEL_SUFFIXES | ({".jinja"} if (folder / "modules.json").exists() else set())
    return sorted(
        path
        for path in paths
        if path.suffix in suffixes and path.name not in _TRAINER_FILES and path.is_file()
    )


def _listed_parts(folder: Path) -> Iterator[Path]:
    """What a folder's own files point to: sentence-transformers' modules and routes, and shards."""
    for listing in folder.glob("*.json"):
        if listing.name in ("modules.json", "router_config.json", "config.json") or ".index." in listing.name:
            with suppress(ValueError):  # The loader is the one to say what is wrong with the file.
                names = set(_strings(json.loads(listing.read_bytes())))
                yield from (path for path in folder.iterdir() if path.name in names)


def _strings(value: object) -> Iterator[str]:
    """The first part of each string that may be a path. A route's folder is named by a key."""
    if isinstance(value, str):
        yield value.removeprefix("./").partition("/")[0]
    elif isinstance(value, list):
        for entry in value:
            yield from _strings(entry)
    elif isinstance(value, dict):
        for key in value.keys() & {"path", "structure", "weight_map"}:
            yield from _strings(list(value[key].values()) if isinstance(value[key], dict) else value[key])


def files_hash(path: Path) -> str:
    """Of a checkpoint folder or a vectors file."""
    if not path.is_dir():
        return file_digest(path)
    return digest({file.relative_to(path).as_posix(): file_digest(file) for file in model_files(path)})


def stamps(path: Path) -> list[Stamp]:
    """What shows a change to those files, far more quickly than their hash."""
    files = model_files(path) if path.is_dir() else [path]
    statuses = [(file, file.stat()) for file in files]
    return [(file, status.st_size, status.st_mtime_ns, status.st_ctime_ns) for file, status in statuses]


def text_hash(path: Path) -> str:
    """The same whichever line ends git checked the file out with."""
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()


def code_hash(reference: str) -> str | None:
    """Of a user's source files. None if they are not on this machine."""
    files = code_files(reference)
    return digest(list(map(text_hash, files))) if files else None


def object_hash(model: object) -> str | None:
    """Of a user's object, whose weights we can't see. None unless it vouches for them by a `cache_key`."""
    key = getattr(model, "cache_key", None)
    if key is None:
        return None
    kind = type(model)
    # Every script's module is called __main__, so the files tell their classes apart.
    files = {function.__code__.co_filename for _, function in inspect.getmembers(kind, inspect.isfunction)}
    return digest(kind.__module__, kind.__qualname__, sorted(files), str(key))


def questions_hash(questions: Questions) -> str:
    """Of all that a method is shown of a task."""
    return hashlib.sha256(repr(questions).encode()).hexdigest()
