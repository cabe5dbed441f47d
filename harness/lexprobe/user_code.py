"""A user's own Python, named as `file.py:name` or `package.module:name`."""

import ast
import re
import runpy
import sys
from collections.abc import Iterator
from importlib import invalidate_caches
from importlib.machinery import PathFinder
from pathlib import Path
from pkgutil import resolve_name

from lexprobe.errors import LexprobeError
from lexprobe.records import SERVED

_REFERENCE = re.compile(r"(.+\.py|[\w.]+):\w+")


def is_reference(text: str) -> bool:
    return bool(_REFERENCE.fullmatch(text)) and not text.startswith(SERVED)


def require_trust(reference: str, trust_code: bool) -> None:
    if not trust_code:
        raise LexprobeError(f"{reference} is Python code. If you trust it, add --trust-code.")


def import_object(reference: str) -> object:
    module, _, name = reference.rpartition(":")
    try:
        if not module.endswith(".py"):
            return resolve_name(reference)
        _prefer_siblings(Path(module).absolute().parent, code_files(reference))
        return runpy.run_path(module)[name]
    except (ImportError, AttributeError, KeyError, OSError, SyntaxError) as error:
        raise LexprobeError(f"{reference} can't be imported: {type(error).__name__}: {error}") from error


def code_files(reference: str) -> list[Path]:
    """Its source file, then the user's other modules that it imports. None of them is run."""
    module = reference.rpartition(":")[0]
    if module.endswith(".py"):
        root, files = Path(module).parent, [Path(module)]
    else:
        top = PathFinder.find_spec(module.partition(".")[0])
        if not (top and top.origin):
            return []
        root = Path(top.origin).parents[1 if top.submodule_search_locations else 0]
        files = list(_module_files(root, module))
    files = [file for file in files if file.is_file()]
    # An installed package's neighbours are other people's libraries.
    package = module.partition(".")[0] if root.name.endswith("-packages") else ""
    for file in files:
        files += sorted(set(_imported_files(file, root, package)) - set(files))
    return files


def _prefer_siblings(folder: Path, files: list[Path]) -> None:
    """Make a file import the modules beside it as they are now, not an earlier model's of the same names."""
    sys.path[:] = [str(folder), *(entry for entry in sys.path if entry != str(folder))]
    invalidate_caches()
    siblings = [file.absolute() for file in files[1:] if file.absolute().is_relative_to(folder)]
    names = {Path(file.relative_to(folder).parts[0]).stem for file in siblings} - {"lexprobe"}
    for name in [name for name in sys.modules if name.partition(".")[0] in names]:
        del sys.modules[name]


def _imported_files(file: Path, root: Path, package: str) -> Iterator[Path]:
    try:
        nodes = ast.walk(ast.parse(file.read_bytes()))
    except (SyntaxError, ValueError):
        return
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            parent = node.module if isinstance(node, ast.ImportFrom) else None
            level = node.level if isinstance(node, ast.ImportFrom) else 0
            for alias in node.names:
                name = f"{parent}.{alias.name}" if parent else alias.name
                if level:
                    yield from _module_files(file.parent.joinpath(*[".."] * (level - 1)).resolve(), name)
                elif package in ("", name.partition(".")[0]):
                    yield from _module_files(root, name)


def _module_files(root: Path, module: str) -> Iterator[Path]:
    """The files under `root` that importing the module would run."""
    for part in module.split("."):
        root = root / part
        yield from filter(Path.is_file, [root / "__init__.py", root.with_name(f"{part}.py")])
