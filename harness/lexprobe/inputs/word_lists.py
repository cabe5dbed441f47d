"""A list of words or phrases: one to a line, or a column of a table."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from lexprobe.errors import LexprobeError
from lexprobe.inputs.cells import TOTAL, Row, cell_text, is_comment, is_total
from lexprobe.inputs.headers import header_key
from lexprobe.inputs.sheets import is_workbook, read_sheets
from lexprobe.inputs.text import Finding, excerpt, fault, read_lines, report
from lexprobe.words import is_capitalised

_HEADERS = ("candidate", "label", "answer", "word", "term")
"""Where a file has several, the first of these is meant."""
_HEADER_WITHIN = 6


def read_words(path: Path) -> list[str]:
    """Each word once, in the file's order."""
    path = Path(path)
    lines: dict[str, int] = {}
    repeated: list[Finding] = []
    rows = [row for row in _rows(path) if any(map(str.strip, row.cells))]
    if rows and is_total(rows[-1].cells):
        report(path, [(rows.pop().line, "this row is a total, and is left out.")])
    elif rows and TOTAL.match(last := rows[-1].cell(0)) and is_capitalised(last):
        report(path, [(rows[-1].line, f"{excerpt(last)} is read as a word. If it is a total, remove it.")])
    for line, cells in rows:
        word, *others = [text for cell in cells if (text := cell_text(path, line, cell))] or [""]
        if not word or is_comment(word):
            continue
        if others:
            raise fault(
                path,
                line,
                f"{excerpt(others[0])} is in a second column. Give one word to a line, or a .csv, .tsv or"
                " .xlsx table with a column headed candidate.",
            )
        if (first := lines.setdefault(word, line)) != line:
            repeated.append((line, f"{excerpt(word)} repeats line {first}, and counts once."))
    report(path, repeated)
    if not lines:
        raise LexprobeError(f"{path} has no words. Give one to a line.")
    return list(lines)


def _rows(path: Path) -> list[Row]:
    suffix = path.suffix.lower()
    if not is_workbook(path) and suffix not in (".csv", ".tsv"):
        return [Row(line, text.split("\t")) for line, text in enumerate(read_lines(path), 1)]
    sheets = read_sheets(path, "\t" if suffix == ".tsv" else ",;\t")
    headers = [
        (rank, -len(sheet.rows[row].cells), number, row, column)
        for number, sheet in enumerate(sheets)
        for rank, row, column in _headers(sheet.rows)
    ]
    if not headers:
        return sheets[0].all_rows()
    _, _, number, row, column = min(headers)
    (line, header), *body = sheets[number].all_rows()[row:]
    report(path, [(line, f"{excerpt(header[column])} is taken as the header.")])
    if len(header) == 1 and sheets[number].title is None:
        return body  # a second cell is then part of a word that lacks its quotes
    if body and is_total(body[-1].cells) and column:
        report(path, [(body.pop().line, "this row is a total, and is left out.")])
    words = [Row(line, cells[column : column + 1]) for line, cells in body]
    notes = [row.line for row in body if column and is_comment(row.cells[0]) and row.cell(column)]
    report(path, [(line, "this row starts with #, but is read since it has a word.") for line in notes])
    return words


def _headers(head: Sequence[Row]) -> Iterator[tuple[int, int, int]]:
    """Each possible header's rank, row and column.

    "label" may also be a word of the list, so a header comes first, or after a gap, or after comments.
    """
    follows = 0
    for row, (line, cells) in enumerate(head[:_HEADER_WITHIN]):
        if is_comment(cells[0]) or cells[0].startswith("sep="):
            continue
        if line != follows:
            keys = [header_key(cell).removesuffix("s") for cell in cells]
            yield from ((_HEADERS.index(key), row, at) for at, key in enumerate(keys) if key in _HEADERS)
        follows = line + 1
