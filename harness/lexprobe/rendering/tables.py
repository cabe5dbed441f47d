"""One table, written for a terminal, Markdown, LaTeX or a spreadsheet. Every cell stays text in each."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import wrap

from tabulate import tabulate

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_MARKDOWN = re.compile(r"[\\`*_|~$&]|<(?=\S*[A-Za-z/!?])|\](?=[(\[:])|:(?=//)|(?<=www)\.|^#(?=.)|^>")
_FIGURE = re.compile(r"[-+<]?\d[\d,]*(\.\d+)?")
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {"±": r"$\pm$", "Δ": r"$\Delta$", "–": "--", "†": r"$^\dagger$"}
)


@dataclass(frozen=True)
class Estimate:
    """A figure that a web page draws beside its text."""

    text: str
    value: float | None
    interval: tuple[float, float] | None = None

    def __str__(self) -> str:
        return self.text


Cell = str | int | float | Estimate


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    text_columns: int = 1
    """How many columns at the left hold text. The others hold figures, and are aligned right."""
    title: str = ""


def printable(text: object) -> str:
    """On one line, and without the codes that a terminal would act on."""
    return _CONTROLS.sub(" ", str(text))


def markdown_text(text: object) -> str:
    return _MARKDOWN.sub(lambda match: "\\" + match[0], printable(text))


def latex_text(text: object) -> str:
    return printable(text).translate(_LATEX)


def as_text(table: Table) -> str:
    """A heading that is wider than its figures is broken into lines."""
    aligns = ["left" if column < table.text_columns else "right" for column in range(len(table.header))]
    rows = [[printable(value) for value in row] for row in table.rows]
    widths = [max((len(row[column]) for row in rows), default=0) for column in range(len(aligns))]
    stacks = [_stacked(printable(name), width) for name, width in zip(table.header, widths, strict=True)]
    height = max(map(len, stacks))
    # As rows, since tabulate would pad each heading by two more columns.
    header = list(zip(*([""] * (height - len(stack)) + stack for stack in stacks), strict=True))
    text = tabulate(
        [*header, *rows], (), "plain", disable_numparse=True, preserve_whitespace=True, colalign=aligns
    )
    lines = text.split("\n")
    lines.insert(height, "-" * max(map(len, lines)))
    return "\n".join([printable(table.title), *lines] if table.title else lines)


def _stacked(heading: str, width: int) -> list[str]:
    """In as few lines as fit, and those as even as can be."""
    ways = (wrap(heading, own, break_long_words=False) for own in range(1, min(max(width, 12), 40) + 1))
    return min(ways, key=len)


def as_markdown(table: Table) -> str:
    """Unpadded, so that a new row changes one line of the file."""
    rule = [":--" if column < table.text_columns else "--:" for column in range(len(table.header))]
    lines = [map(markdown_text, table.header), rule, *(map(markdown_text, row) for row in table.rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def as_latex(table: Table) -> str:
    """A tabular for the booktabs package."""
    figures = len(table.header) - table.text_columns
    header, *rows = [" & ".join(map(latex_text, row)) + r" \\" for row in (table.header, *table.rows)]
    begin = rf"\begin{{tabular}}{{{'l' * table.text_columns}{'r' * figures}}}"
    lines = [begin, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"]
    return "\n".join([f"% {printable(table.title)}", *lines] if table.title else lines)


def as_csv(table: Table) -> str:
    """With a byte-order mark, without which Excel misreads accents."""

    def cell(value: Cell) -> Cell:
        if isinstance(value, int | float):
            return value
        text = printable(value)
        formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _FIGURE.fullmatch(text)
        return "'" + text if formula else text

    file = io.StringIO()
    csv.writer(file).writerows([cell(value) for value in row] for row in (table.header, *table.rows))
    return "\ufeff" + file.getvalue()
