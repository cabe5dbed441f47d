"""A list of words or phrases, one to a line."""

from collections.abc import Iterator
from pathlib import Path

from lexprobe.errors import LexprobeError
from lexprobe.inputs.sheets import is_workbook, read_sheets
from lexprobe.inputs.text import Finding, excerpt, fault, read_lines, report, tidy

_HEADERS = {"answer", "candidate", "label", "term", "word"}


def read_words(path: Path) -> list[str]:
    """Each word once, in the file's order."""
    path = Path(path)
    lines: dict[str, int] = {}
    repeated: list[Finding] = []
    for line, cells in _rows(path):
        word, *others = [tidy(cell) for cell in cells if tidy(cell)] or [""]
        if not word or word.startswith("# "):
            continue
        if others:
            raise fault(path, line, f"{excerpt(others[0])} is in a second column. Give one word to a line.")
        if (first := lines.setdefault(word, line)) != line:
            repeated.append((line, f"{excerpt(word)} repeats line {first}, and counts once."))
    report(path, repeated)
    if not lines:
        raise LexprobeError(f"{path} has no words. Give one to a line.")
    return list(lines)


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    if not is_workbook(path) and path.suffix.lower() not in (".csv", ".xls", ".ods"):
        yield from enumerate((text.split("\t") for text in read_lines(path)), 1)
        return
    for sheet in read_sheets(path, ",")[:1]:
        for index, (line, cells) in enumerate(sheet.rows):
            heading = tidy("".join(cells))
            if index == 0 and heading.casefold().removesuffix("s") in _HEADERS:
                report(path, [(line, f"{heading!r} is taken as the header.")])
            else:
                yield line, cells
