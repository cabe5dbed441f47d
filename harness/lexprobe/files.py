"""Atomic writes, content hashes and the cache folder."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

_DRAFT = "." + "[0-9a-f]" * 8 + ".*.draft"


def cache_folder() -> Path:
    return Path(os.environ.get("LEXPROBE_CACHE") or user_cache_path("lexprobe")).expanduser()


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """A free name beside `path`, for a file or a folder that is removed afterwards."""
    path.parent.mkdir(parents=True, exist_ok=True)
    clear_drafts(path.parent)
    draft = path.with_name(f".{uuid.uuid4().hex[:8]}.{path.name[:50]}.draft")
    with _holding(draft):
        yield draft


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft file's path. The draft takes the place of `path` only if the block ends well."""
    with drafting(path) as draft:
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        draft.replace(path)


def write_atomically(path: Path, content: str | bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


def clear_drafts(folder: Path, *, recursive: bool = False) -> None:
    """Remove what killed runs left. A living run holds the locks of its drafts, so those stay."""
    find = folder.rglob if recursive else folder.glob
    drafts = {*find(_DRAFT), *(lock.with_suffix("") for lock in find(f"{_DRAFT}.lock"))}
    for draft in drafts:
        with suppress(OSError), _holding(draft, timeout=0):
            pass


@contextmanager
def _holding(draft: Path, timeout: float = -1) -> Iterator[None]:
    """Lock the draft, and remove it at the end. The system frees the lock of a process that is killed."""
    lock = draft.with_name(f"{draft.name}.lock")
    with FileLock(lock, timeout=timeout):
        try:
            yield
        finally:
            if draft.is_dir():
                shutil.rmtree(draft)
            draft.unlink(missing_ok=True)
            with suppress(OSError):  # On Windows it is the release that removes it.
                lock.unlink()


def digest(*values: object) -> str:
    """A short hash of values that JSON can hold."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
