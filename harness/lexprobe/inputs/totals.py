"""The row of totals that a spreadsheet often ends in. Total, Mean and Count may also be words under test."""

import re
from collections.abc import Sequence

from lexprobe.inputs.cells import Row
from lexprobe.inputs.text import Finding, excerpt
from lexprobe.words import is_capitalised

TOTAL = re.compile(
    r"(?i)((sub-?|grand )?tota(ls?|le|al)|sum|summe|gesamt|average|mean|count|итого|合计|合計)\b[:\s]*"
)
LEFT_OUT = "this row is a total, and is left out."
KEPT = "is read as a word. If it is a total, remove it."

_FIGURE = re.compile(r"=|[-(]?\d[\d.,]*+(?!-?[a-zA-Z])")


def is_total(cells: Sequence[str]) -> bool:
    """Whether a label such as Total is followed by a figure or a formula."""
    text = " ".join(cells).strip()
    label = TOTAL.match(text)
    return bool(label and _FIGURE.match(text, label.end()))


def possible_total(rows: Sequence[Row]) -> list[Finding]:
    """A finding if the last of the rows that are read starts with a label such as Total."""
    label = rows[-1].cell(0) if rows else ""
    return (
        [(rows[-1].line, f"{excerpt(label)} {KEPT}")] if TOTAL.match(label) and is_capitalised(label) else []
    )
