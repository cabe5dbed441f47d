"""A list of words or phrases: one to a line, or a column of a table."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from lexprobe.errors import LexprobeError
from lexprobe.inputs.cells import Cells, cell_text
from lexprobe.inputs.headers import header_key, take_head
from lexprobe.inputs.sheets import is_workbook, read_sheets
from lexprobe.inputs.text import Finding, excerpt, fault, is_comment, read_lines, report

_HEADERS = ("candidate", "label", "answer", "word", "term")
"""Where a file has several, the first of these is meant."""
_HEADER_WITHIN = 6


def read_words(path: Path) -> list[str]:
    """Each word once, in the file's order."""
    path = Path(path)
    lines: dict[str, int] = {}
    repeated: list[Finding] = []
    for line, cells in _rows(path):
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


def _rows(path: Path) -> Iterator[Cells]:
    suffix = path.suffix.lower()
    if not is_workbook(path) and suffix not in (".csv", ".tsv"):
        return enumerate((text.split("\t") for text in read_lines(path)), 1)
    sheets = read_sheets(path, "\t" if suffix == ".tsv" else ",;\t")
    heads = [take_head(sheet) for sheet in sheets]
    headers = [
        (rank, -len(head[row][1]), number, row, column)
        for number, head in enumerate(heads)
        for rank, row, column in _headers(head)
    ]
    if not headers:
        return chain(heads[0], sheets[0].rows)
    _, _, number, row, column = min(headers)
    line, header = heads[number][row]
    report(path, [(line, f"{excerpt(header[column])} is taken as the header.")])
    body = chain(heads[number][row + 1 :], sheets[number].rows)
    if len(header) == 1 and sheets[number].title is None:
        return body  # a second cell is then part of a word that lacks its quotes
    return ((line, cells[column : column + 1]) for line, cells in body if not is_comment(cells[0]))


def _headers(head: Sequence[Cells]) -> Iterator[tuple[int, int, int]]:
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
