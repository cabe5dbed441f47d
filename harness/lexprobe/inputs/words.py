"""A list of words or phrases, one to a line."""

from collections.abc import Iterator
from pathlib import Path

from lexprobe.errors import LexprobeError
from lexprobe.inputs.sheets import Cells, is_workbook, read_sheets
from lexprobe.inputs.text import Finding, excerpt, fault, is_comment, read_lines, report, tidy

_HEADERS = {"answer", "candidate", "label", "term", "word"}


def read_words(path: Path) -> list[str]:
    """Each word once, in the file's order."""
    path = Path(path)
    lines: dict[str, int] = {}
    repeated: list[Finding] = []
    for line, cells in _rows(path):
        word, *others = [tidy(cell) for cell in cells if tidy(cell)] or [""]
        if not word or is_comment(word):
            continue
        if others:
            raise fault(path, line, f"{excerpt(others[0])} is in a second column. Give one word to a line.")
        if (first := lines.setdefault(word, line)) != line:
            repeated.append((line, f"{excerpt(word)} repeats line {first}, and counts once."))
    report(path, repeated)
    if not lines:
        raise LexprobeError(f"{path} has no words. Give one to a line.")
    return list(lines)


def _rows(path: Path) -> Iterator[Cells]:
    if not is_workbook(path) and path.suffix.lower() not in (".csv", ".xls", ".ods"):
        yield from enumerate((text.split("\t") for text in read_lines(path)), 1)
        return
    for index, (line, cells) in enumerate(read_sheets(path, ",")[0].rows):
        if index == 0 and (heading := tidy("".join(cells))).casefold().removesuffix("s") in _HEADERS:
            report(path, [(line, f"{heading!r} is taken as the header.")])
        else:
            yield line, cells
