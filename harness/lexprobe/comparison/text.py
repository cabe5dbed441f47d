"""A comparison on the terminal: a summary that fits a screen, and the details."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lexprobe.comparison import tables
from lexprobe.comparison.contrasts import Contrast, PartChange
from lexprobe.comparison.verdict import verdict
from lexprobe.rendering.numbers import metric_label, percent, signed
from lexprobe.rendering.prose import counted, findings_text
from lexprobe.rendering.tables import Table, as_text, wrapped

SUMMARY_LINES = 40
NOTE_LINES = 8
LISTED_PARTS = 6
"""Of a tag with more values, those at the two ends are listed."""


def summary_text(base: str, contrasts: Sequence[Contrast], notes: Sequence[str]) -> str:
    main = [contrast for contrast in contrasts if contrast.display.main]
    opening = findings_text(verdict(base, contrasts))
    key = "Scores are percentages. † marks a change that is more than chance (p < 0.05)."
    if any(len(contrast.runs) > 1 for contrast in main):
        key += f" {tables.SEEDS_KEY}"
    closing = "\n".join(
        [wrapped(key), *_first_notes(notes), "--details adds every method, metric and breakdown."]
    )
    room = SUMMARY_LINES - _lines(opening) - _lines(closing) - 2
    summaries = [tables.summary_table(base, group) for group in tables.by_system(main).values()]
    body = "\n\n".join(map(as_text, summaries))
    if _lines(body) > room:
        body = _cut(summaries[0] if len(summaries) == 1 else tables.changes_table(main), room)
    return "\n\n".join([opening, body, closing])


def details_text(base: str, contrasts: Sequence[Contrast], notes: Sequence[str]) -> str:
    """The verdict and every headline score, and then a section per task and method."""
    blocks = [findings_text(verdict(base, contrasts))]
    blocks += [as_text(tables.summary_table(base, group)) for group in tables.by_system(contrasts).values()]
    for section in tables.sections(base, contrasts):
        for contrast in section.contrasts:
            blocks.append(as_text(replace(tables.metrics_table(base, contrast), title=section.title)))
            if contrast.display.main:
                blocks += _breakdowns(base, contrast)
    if not all(contrast.display.main for contrast in contrasts):
        notes = [*notes, "A task is broken down for its ranking method. --method picks another."]
    meanings = (f"{term}: {meaning}" for term, meaning in tables.terms(contrasts).items())
    blocks.append("\n".join(map(wrapped, meanings)))
    blocks.append("\n".join(map(wrapped, [tables.key(contrasts), *(f"Note: {note}" for note in notes)])))
    return "\n\n".join(blocks)


def _lines(text: str) -> int:
    return text.count("\n") + 1


def _first_notes(notes: Sequence[str]) -> list[str]:
    shown: list[str] = []
    for note in notes:
        shown.append(wrapped(f"Note: {note}"))
        if sum(map(_lines, shown)) > NOTE_LINES:
            return [*shown[:-1], f"... and {counted(len(notes) - len(shown) + 1, 'further note')}"]
    return shown


def _cut(table: Table, lines: int) -> str:
    excess = _lines(as_text(table)) - lines
    if excess <= 0:
        return as_text(table)
    rows = table.rows[: max(len(table.rows) - excess - 1, 1)]
    return (
        f"{as_text(replace(table, rows=rows))}\n... and {counted(len(table.rows) - len(rows), 'further row')}"
    )


def _breakdowns(base: str, contrast: Contrast) -> Iterator[str]:
    if parts := {tag: _ends(values) for tag, values in contrast.parts.items()}:
        yield as_text(tables.parts_table(base, contrast, parts))
    if any(change.difference is not None for change in contrast.layers.values()):
        rows = [
            [str(layer), percent(c.base), percent(c.score), signed(c.difference)]
            for layer, c in contrast.layers.items()
        ]
        title = f"{metric_label(contrast.headline)} by layer, on the development split"
        yield as_text(Table(["Layer", base, contrast.label, "Change"], rows, title=title))
    if remarks := list(tables.remarks(contrast)):
        yield "\n".join(map(wrapped, remarks))


def _ends(parts: dict[str, PartChange]) -> list[str]:
    if len(parts) <= LISTED_PARTS:
        return list(parts)
    ranked = sorted(parts, key=lambda value: -(parts[value].difference or 0))
    return ranked[: LISTED_PARTS // 2] + ranked[-LISTED_PARTS // 2 :]
