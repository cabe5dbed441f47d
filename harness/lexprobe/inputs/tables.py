"""The named columns of a table, wherever its header stands and whatever divides its cells."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lexprobe.errors import LexprobeError
from lexprobe.inputs.headers import find_layout, header_key
from lexprobe.inputs.sheets import NotText
from lexprobe.inputs.text import Finding, fault, is_comment, report, tidy


class Row(NamedTuple):
    line: int
    cells: tuple[str, ...]
    """In the order asked for. An optional column that the table lacks is empty."""


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    columns: Sequence[str] | None = None,
    *,
    multiline: str | None = None,
) -> list[Row]:
    """The rows that have all `required` cells, each once.

    `columns` gives the file's own headers for `required` and then `optional`, or their positions from 1
    in a file with no header. Only the column `multiline` may hold line breaks, which it keeps.
    """
    roles = [*required, *optional]
    given = [name.strip() for name in columns or required]
    if not len(required) <= len(given) <= len(roles) or len(
        {header_key(name) for name in given} - {""}
    ) < len(given):
        wanted = ", ".join([*required, *(f"optionally {role}" for role in optional)])
        raise LexprobeError(f"{path}: the columns {','.join(given)} must be different names for {wanted}.")
    layout = find_layout(path, given, roles[len(given) :])
    first_lines: dict[tuple[str, ...], int] = {}
    empty: list[Finding] = []
    repeated: list[Finding] = []
    for line, raw in layout.body:
        if is_comment(raw[0]):
            continue
        if any(map(str.strip, raw[layout.width :])):
            raise fault(
                path,
                line,
                f"this row has more cells than the table's {layout.width} columns. Put double quotes round"
                " a cell that holds the delimiter, such as a list of answers or a decimal comma.",
            )
        cells = tuple(
            "" if at is None else _cell(path, line, raw[at] if at < len(raw) else "", role == multiline)
            for role, at in zip(roles, layout.positions, strict=True)
        )
        if any("\n" in cell and "\t" in cell for cell in raw):
            raise fault(path, line, 'a " opens a cell that runs on over the next rows. Remove or close it.')
        if "" in cells[: len(required)]:
            if not cells[0] and cells[1]:  # merged cells look like this, and so does a slip
                raise fault(path, line, f"the {roles[0]} cell is empty. Fill it in on every row.")
            empty.append((line, f"the {roles[cells.index('')]} cell is empty, so the row is left out."))
        elif raw == layout.header:
            repeated.append((line, "the header is repeated, and left out."))
        elif (first := first_lines.setdefault(cells, line)) != line:
            repeated.append((line, f"this row repeats line {first}, and counts once."))
    report(path, empty)
    report(path, repeated)
    if not first_lines:
        raise LexprobeError(f"{path} has no complete row of {', '.join(required)}.")
    return [Row(line, cells) for cells, line in first_lines.items()]


def _cell(path: Path, line: int, text: str, multiline: bool) -> str:
    if isinstance(text, NotText):
        raise fault(
            path, line, f"a cell holds the date or error {text}. Format it as text and type it again."
        )
    if multiline and "\n" in text:
        return "\n".join(filter(None, map(tidy, text.split("\n"))))
    return tidy(text)
