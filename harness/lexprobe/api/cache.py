"""`cache_entries` and `clear_cache`: what lies in the cache folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from shutil import rmtree

from lexprobe.errors import unknown
from lexprobe.files import cache_folder
from lexprobe.scoring.catalog import all_tasks

_IDENTIFIED = "*@" + "[0-9a-f]" * 16


@dataclass(frozen=True)
class CacheEntry:
    """A model's outputs, a rebuilt recipe or a family's downloaded data."""

    name: str
    paths: Sequence[Path]

    @property
    def size(self) -> int:
        files = (file for path in self.paths for file in (path.rglob("*") if path.is_dir() else [path]))
        return sum(file.stat().st_size for file in files)

    def remove(self) -> None:
        for path in self.paths:
            if path.is_dir():
                rmtree(path)
            else:
                path.unlink()


def cache_entries() -> list[CacheEntry]:
    """Only what lexprobe made, since LEXPROBE_CACHE may name a folder that holds other things."""
    root = cache_folder()
    sources = sorted({source.file for task in all_tasks().values() for source in task.sources})
    downloaded = [file for file in sources if (root / "data" / file).is_file()]
    entries = [
        CacheEntry(f"data/{family}", [root / "data" / file for file in files])
        for family, files in groupby(downloaded, key=lambda file: file.partition("/")[0])
    ]
    for part in ("models", "recipes"):
        entries += [
            CacheEntry(f"{part}/{path.name}", [path]) for path in sorted((root / part).glob(_IDENTIFIED))
        ]
    return entries


def clear_cache(name: str = "") -> int:
    """Delete the entries that have `name` in theirs, and give the number of bytes freed."""
    entries = cache_entries()
    chosen = [entry for entry in entries if name in entry.name]
    if name and not chosen:
        raise unknown("cache entry", name, (entry.name for entry in entries))
    freed = sum(entry.size for entry in chosen)
    for entry in chosen:
        entry.remove()
    return freed
