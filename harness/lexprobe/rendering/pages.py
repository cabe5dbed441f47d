"""Web pages. Each is one file that loads nothing else, so it works offline and can be sent by mail."""

import base64
import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from lexprobe.errors import LexprobeError
from lexprobe.files import write_atomically
from lexprobe.progress import without_controls
from lexprobe.rendering.tables import Estimate, Table
from lexprobe.rendering.targets import check_writable
from lexprobe.words import capitalise

_TEMPLATES = Path(__file__).with_name("templates")
_SIGNATURE = b'<meta name="generator" content="lexprobe">'
_DETAILS = ("Method", "Kind", "Metric", "Candidates", "Baseline")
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


def _axis(tables: Sequence[Table]) -> tuple[float, float]:
    """The lowest value on the axis that the tables' estimates share, and its scale in percent."""
    estimates = [cell for table in tables for row in table.rows for cell in row if isinstance(cell, Estimate)]
    values = [0.0, *(value for e in estimates for value in (e.value or 0.0, *(e.interval or ())))]
    return min(values), 100 / (max(values) - min(values) or 1)


@dataclass(frozen=True)
class _Column:
    heading: str
    kind: str
    """How its cells are drawn: as text, a figure, or a bar."""
    role: str
    """On a phone, the `name` stays in view with its `detail` under it."""
    addresses: Mapping[str, str]


def _columns(table: Table, links: Mapping[str, Mapping[str, str]]) -> list[_Column]:
    name = 1 if table.header[0] == "#" else 0
    columns = []
    for position, (heading, cell) in enumerate(zip(table.header, table.rows[0], strict=True)):
        kind = (
            "text" if position < table.text_columns else "drawn" if isinstance(cell, Estimate) else "figure"
        )
        is_detail = kind == "text" and heading in _DETAILS
        role = "name" if position == name else "detail" if is_detail else ""
        columns.append(_Column(heading, kind, role, links.get(heading, {})))
    return columns


@cache
def _environment() -> Environment:
    environment = Environment(loader=FileSystemLoader(_TEMPLATES), undefined=StrictUndefined, autoescape=True)
    environment.trim_blocks = environment.lstrip_blocks = True
    style, script = ((_TEMPLATES / name).read_text(encoding="utf-8") for name in ("page.css", "page.js"))
    environment.globals |= {
        "signature": Markup(_SIGNATURE.decode()),
        "style": Markup(style),
        "script": Markup(script),
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "axis": _axis,
        "columns_of": _columns,
        "zip": zip,
    }
    environment.filters["capitalise"] = capitalise
    environment.policies["json.dumps_function"] = _json
    return environment
