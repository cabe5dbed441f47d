"""Web pages. Each is one file that loads nothing else, so it works offline and can be sent by mail."""

import base64
import hashlib
import json
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from lexprobe.errors import LexprobeError
from lexprobe.files import write_atomically
from lexprobe.progress import without_controls
from lexprobe.rendering.numbers import metric_label
from lexprobe.rendering.tables import Estimate, Table
from lexprobe.rendering.targets import check_writable
from lexprobe.words import capitalise

_TEMPLATES = Path(__file__).with_name("templates")
_SIGNATURE = b'<meta name="generator" content="lexprobe">'
_JSON_CONTROLS = re.compile(r"(\\\\)|\\u00[01][0-9a-f]|\\[bfr]")


def render(template: str, **content: object) -> str:
    return without_controls(_environment().get_template(template).render(content))


def write_pages(pages: Mapping[Path, str]) -> None:
    """All of them, or none if any would replace a file that lexprobe didn't write."""
    for path in pages:
        check_replaceable(path)
    for path, page in pages.items():
        write_atomically(path, page)


def check_replaceable(path: Path) -> None:
    """Refuse a page's path if it can't be written, or holds a file that lexprobe didn't write."""
    if path.exists() and not is_lexprobe_page(path):
        raise LexprobeError(f"{path} was not written by lexprobe. Move it, or name another folder.")
    check_writable(path)


def is_lexprobe_page(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _SIGNATURE in file.read(200)


def _json(content: object, **options: object) -> str:
    """JSON would keep a control code, as an escape. An escaped backslash is passed over."""
    text = json.dumps(content, separators=(",", ":"), ensure_ascii=False)
    return _JSON_CONTROLS.sub(lambda match: match[1] or " ", text)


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
        auto_reload=False,
    )
    style, script = ((_TEMPLATES / name).read_text(encoding="utf-8") for name in ("page.css", "page.js"))
    environment.globals |= {
        "signature": Markup(_SIGNATURE.decode()),
        "style": Markup(style),
        "script": Markup(script),
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "axis": _axis,
    }
    environment.filters |= {"metric": metric_label, "sentence": capitalise}
    environment.tests["estimate"] = lambda cell: isinstance(cell, Estimate)
    environment.policies["json.dumps_function"] = _json
    return environment
