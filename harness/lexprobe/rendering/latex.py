"""Tables for a paper. They need only the booktabs package."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from itertools import groupby

from lexprobe.errors import unknown
from lexprobe.rendering.numbers import metric_label
from lexprobe.rendering.tables import Table, heading_lines, printable

ROWS_A_PAGE = 36
FLOATS_IN_A_ROW = 12
"""LaTeX fails when many floats wait for a page, so a page break follows this many."""

_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {"±": r"$\pm$", "Δ": r"$\Delta$", "–": "--", "†": r"$^\dagger$", "≥": r"$\geq$", "≈": r"$\approx$"}
    | {"‡": r"$^\ddagger$", "→": r"$\to$"}
)
_IN_EVERY_ENGINE = set("àáâãäåæçèéêëìíîïñòóôõöøùúûüýÿßćčěğłńňőœřśşšůűźżžıÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜČŁŒŘŠŞŽİ")


def latex_text(text: object) -> str:
    """pdfLaTeX stops at a character that its fonts lack, so it is given the character's number."""
    escaped = unicodedata.normalize("NFC", printable(text)).translate(_ESCAPES)
    parts = []
    for safe, characters in groupby(escaped, lambda each: each.isascii() or each in _IN_EVERY_ENGINE):
        run = "".join(characters)
        numbers = " ".join(f"U+{ord(character):04X}" for character in run)
        parts.append(run if safe else rf"\ifdefined\Umathchar {run}\else {numbers}\fi{{}}")
    return "".join(parts)


def as_latex(table: Table) -> str:
    """A tabular."""
    sides = "l" * table.text_columns + "r" * (len(table.header) - table.text_columns)
    header = [_heading(heading_lines(table, column), side) for column, side in enumerate(sides)]
    rows = [list(map(_cell, row, sides)) for row in table.rows]
    head, *body = [" & ".join(cells) + r" \\" for cells in (header, *rows)]
    begin = rf"\begin{{tabular}}{{{sides}}}"
    return "\n".join([begin, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"])


def latex_file(tables: Sequence[Table]) -> str:
    """A float for each table, with its title as the caption. A float can't break, so a long one is split."""
    floats = []
    for table in tables:
        for start in range(0, len(table.rows), ROWS_A_PAGE):
            part = Table(table.header, table.rows[start : start + ROWS_A_PAGE], table.text_columns)
            caption = "Continued." if start else latex_text(" ".join([table.title, *table.notes]))
            opening = (
                r"\begin{table}[!htbp]"
                + "\n"
                + r"\centering\footnotesize\tabcolsep=4pt \belowcaptionskip=4pt"
            )
            floats.append("\n".join([opening, rf"\caption{{{caption}}}", as_latex(part), r"\end{table}"]))
    batches = (floats[start : start + FLOATS_IN_A_ROW] for start in range(0, len(floats), FLOATS_IN_A_ROW))
    body = "\n\n\\clearpage\n\n".join(map("\n\n".join, batches))
    return f"% Needs \\usepackage{{booktabs}}.\n\n{body}\n"


def chosen_metrics(wanted: Sequence[str], known: Collection[str]) -> list[str]:
    """Their names, from those names or from the labels that tables show."""
    names = {spelling.lower(): name for name in known for spelling in (metric_label(name), name)}
    typed = [wanted] if isinstance(wanted, str) else wanted
    for name in typed:
        if name.lower() not in names:
            raise unknown("metric", name, known)
    return list(dict.fromkeys(names[name.lower()] for name in typed))


def _cell(cell: object, side: str) -> str:
    """In a column of figures, a hyphen is a minus sign."""
    return latex_text(cell) if side == "l" else re.sub(r"(?<!-)-(?=\d)", "$-$", latex_text(cell))


def _heading(lines: Sequence[str], side: str) -> str:
    text = r"\\".join(map(latex_text, lines))
    return rf"\shortstack[{side}]{{{text}}}" if len(lines) > 1 else text
