"""A user's table for a task: whether it holds ratings or pairs of a term and its answer, and its rows."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from lexprobe.errors import LexprobeError
from lexprobe.inputs.cells import Row, Sheet
from lexprobe.inputs.headers import Layout, Table, no_header, table_by_position, table_with_header
from lexprobe.inputs.numbers import is_number
from lexprobe.inputs.row_choice import choose_rows, keep_true_rows
from lexprobe.inputs.sheets import read_sheets
from lexprobe.inputs.tables import column_names, data_rows, find_layout, find_table, read_cells
from lexprobe.progress import notice

Content = Literal["pairs", "ratings"]
PAIRS = ("term", "answer")
RATINGS = ("word1", "word2", "score")

_TRUTH_NUMBERS = {"1", "0", "-1", "1.0", "0.0", "-1.0"}
_RATING_HEADER = re.compile(
    r"(avg|average|mean|gold|human)?(score|rating|sim|similarity|relatedness|mean|\(mean\))(score|rating)?s?"
)


def read_task_table(
    path: Path, content: Content | None, columns: Sequence[str] | None, where: Mapping[str, str]
) -> tuple[Content, list[Row]]:
    """Rows of term, answer and group, or of word1, word2, score and group.

    Where the user has not said what the `content` is, the whole table settles it.
    """
    sheets = read_sheets(path)
    if columns:
        names = column_names(path, columns, PAIRS, ("group",) if content == "pairs" else ("score", "group"))
        table = find_table(path, sheets, names)
    else:
        table, names = _default_table(path, sheets, content)
    layout = find_layout(table, names, [*PAIRS, *RATINGS[2:], "group"][: len(names)])
    table = data_rows(table, layout)
    ratings = None if content == "pairs" else _ratings_column(table, layout, content)
    if ratings is None and (content == "ratings" or (not columns and names != list(PAIRS))):
        raise no_header(path, sheets, RATINGS if content == "ratings" else PAIRS)
    table = choose_rows(table, where)
    if ratings is None:
        layout = find_layout(table, column_names(path, names, PAIRS, ["group"]), [*PAIRS, "group"])
        return "pairs", read_cells(*keep_true_rows(table, layout, where), PAIRS)
    if len(names) == 2 and table.key(ratings) != "score":
        notice(f"{path}: reading the column {table.name(ratings)} as ratings of similarity.")
    layout = find_layout(table, [*names[:2], str(ratings + 1), *names[3:]], [*RATINGS, "group"])
    return "ratings", read_cells(table, layout, RATINGS)


def _default_table(path: Path, sheets: Sequence[Sheet], content: Content | None) -> tuple[Table, list[str]]:
    """Without `columns`, the words are under the usual headers, or are the first two of a row of ratings."""
    if content != "ratings" and (table := table_with_header(path, sheets, PAIRS)):
        return table, list(PAIRS)
    if content != "pairs":
        if table := table_with_header(path, sheets, RATINGS[:2]):
            return table, list(RATINGS[:2])
        if any(is_number(cell) for sheet in sheets for row in sheet.rows for cell in row.cells[2:]):
            table = table_by_position(path, sheets, [0, 1])
            if table.width > 2 and not _is_numeric(table, 0) and not _is_numeric(table, 1):
                return table, ["1", "2"]
    raise no_header(path, sheets, RATINGS if content == "ratings" else PAIRS)


def _ratings_column(table: Table, layout: Layout, content: Content | None) -> int | None:
    """The column that holds ratings, or None in a table of pairs."""
    first, second = layout["term"][0], layout["answer"][0]
    given = layout.get("score")
    if given and (content == "ratings" or "group" in layout or table.key(given[0]) == "score"):
        return given[0]
    if not given and content is None and (table.key(first), table.key(second)[:6]) == PAIRS:
        return None
    keys = {
        column: table.key(column) for column in given or range(table.width) if column not in (first, second)
    }
    is_symmetric = content == "ratings" or (table.key(first)[-1:], table.key(second)[-1:]) == ("1", "2")
    if is_symmetric and "score" in keys.values():
        return table.find("score")
    numeric = [column for column, key in keys.items() if key != "group" and _is_numeric(table, column)]
    if named := [column for column in numeric if _RATING_HEADER.fullmatch(keys[column])]:
        numeric = named
    elif table.header and not (given or is_symmetric):
        return None  # such as a frequency beside a word and its category
    elif content is None:
        numeric = [column for column in numeric if not set(_filled(table, column)) <= _TRUTH_NUMBERS]
    if not given and not named:
        numeric = [column for column in numeric if column > second]
    if len(numeric) > 1:
        words, choices = f"{table.name(first)},{table.name(second)}", [table.name(at) for at in numeric]
        raise LexprobeError(
            f"{table.path}: any of the columns {', '.join(choices[:10])} may hold the ratings. Name one, as"
            f" in --columns {words},{choices[0]}. If none does, write a task.yaml with `kind: hypernyms`."
        )
    if numeric and not (named or is_symmetric) and all(map(str.isdigit, _filled(table, numeric[0]))):
        raise LexprobeError(
            f"{table.path}: column {table.name(numeric[0])} holds numbers, which may be ratings or groups."
            " Head it `score` or `group`, or write a task.yaml with `kind: similarity` or `kind: hypernyms`."
        )
    return numeric[0] if numeric else None


def _is_numeric(table: Table, column: int) -> bool:
    """Mostly, so that a stray "n/a" is refused and doesn't change what the table is."""
    cells = _filled(table, column)
    return 2 * sum(map(is_number, cells)) > len(cells)


def _filled(table: Table, column: int) -> list[str]:
    return [cell for row in table.rows if (cell := row.cell(column))]
