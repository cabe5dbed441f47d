"""Checking where a command will write, before it does any work."""

import os
from pathlib import Path

from lexprobe.errors import LexprobeError

Target = str | os.PathLike[str] | None


def export_paths(csv: Target, latex: Target, html: Target) -> tuple[Path | None, Path | None, Path | None]:
    """Two files and a folder, each of which may be absent."""
    csv_file, latex_file, folder = (Path(path).expanduser() if path else None for path in (csv, latex, html))
    given = [path.resolve() for path in (csv_file, latex_file, folder) if path]
    for file in filter(None, (csv_file, latex_file)):
        check_writable(file)
        if sum(path.is_relative_to(file.resolve()) for path in given) > 1:
            raise LexprobeError(f"{file} is named for two outputs. Give each a path of its own.")
    return csv_file, latex_file, folder


def check_writable(file: Path) -> None:
    if file.exists() and not file.is_file():
        raise LexprobeError(f"can't write {file}: it is a folder or a device. Name a file.")
    folder = next(parent for parent in file.absolute().parents if parent.exists())
    if not folder.is_dir():
        raise LexprobeError(f"can't write {file}: {folder} is a file. Name another path.")
    if not os.access(folder, os.W_OK):
        raise LexprobeError(f"can't write {file}: {folder} is read-only. Name another path.")
