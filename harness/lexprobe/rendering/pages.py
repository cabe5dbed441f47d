"""Web pages. Each is one file that loads nothing else, so it works offline and can be sent by mail."""

import base64
import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from lexprobe.errors import LexprobeError
from lexprobe.files import write_atomically
from lexprobe.rendering.numbers import metric_label, sentence
from lexprobe.rendering.tables import Estimate, Table

_TEMPLATES = Path(__file__).with_name("templates")
_SIGNATURE = b'<meta name="generator" content="lexprobe">'


@dataclass(frozen=True)
class Page:
    name: str
    """Of its file."""
    html: str


def render(name: str, template: str, **content: object) -> Page:
    return Page(name, _environment().get_template(template).render(content))


def write_pages(folder: Path, *pages: Page) -> Path:
    """Gives the first page's path. A file that lexprobe didn't write is never replaced."""
    for page in pages:
        check_replaceable(folder / page.name)
    for page in reversed(pages):
        write_atomically(folder / page.name, page.html)
    return folder / pages[0].name


def check_replaceable(path: Path) -> None:
    """Refuse a page's path if a file that lexprobe didn't write is there."""
    if path.exists() and not (path.is_file() and is_ours(path)):
        raise LexprobeError(f"{path} was not written by lexprobe. Move it, or name another folder.")


def is_ours(path: Path) -> bool:
    with path.open("rb") as file:
        return _SIGNATURE in file.read(200)


def _axis(tables: Sequence[Table]) -> Callable[[float], str]:
    """From a value to its place in a cell. The tables' estimates share the axis, which includes 0."""
    estimates = [cell for table in tables for row in table.rows for cell in row if isinstance(cell, Estimate)]
    values = [0.0, *(value for e in estimates for value in (e.value or 0.0, *(e.interval or ())))]
    low, high = min(values), max(values)
    return lambda value: f"{100 * (value - low) / (high - low or 1):.1f}%"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    style, script = ((_TEMPLATES / name).read_text(encoding="utf-8") for name in ("page.css", "page.js"))
    environment.globals |= {
        "signature": Markup(_SIGNATURE.decode()),
        "style": Markup(style),
        "script": Markup(script),
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "axis": _axis,
    }
    environment.filters |= {"metric": metric_label, "sentence": sentence}
    environment.tests["estimate"] = lambda cell: isinstance(cell, Estimate)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment
