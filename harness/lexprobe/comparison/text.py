"""A comparison on the terminal."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lexprobe.comparison import tables
from lexprobe.comparison.contrasts import Contrast, PartChange
from lexprobe.rendering.numbers import metric_label, percent, signed
from lexprobe.rendering.tables import Table, as_text, wrapped

LISTED_PARTS = 6
"""Of a tag with more values, those at the two ends are listed."""
LISTED_QUERIES = 5


def comparison_text(base: str, contrasts: Sequence[Contrast], notes: Sequence[str]) -> str:
    """A section per task and method. With several, the headlines come last, where they stay on the screen."""
    sections = tables.sections(base, contrasts)
    best_by_task = {s.first.task: s for s in sorted(sections, key=lambda s: s.first.verdict.base or 0.0)}
    blocks = []
    for section in sections:
        for contrast in section.contrasts:
            title = f"{section.title}, {contrast.label} against {base}"
            blocks.append(as_text(replace(tables.metrics_table(contrast), title=title)))
            if section is best_by_task[contrast.task]:
                blocks += _details(contrast)
    if len(sections) > 1:
        for system, label in tables.system_labels(contrasts).items():
            blocks.append(
                as_text(replace(tables.headlines_table(contrasts, system), title=f"{label} against {base}"))
            )
    if len(best_by_task) < len(sections):
        notes = [*notes, "A task is broken down for the base's best method. --method picks another."]
    blocks.append("\n".join(map(wrapped, [tables.key(contrasts), *(f"Note: {note}" for note in notes)])))
    return "\n\n".join(blocks)


def _details(contrast: Contrast) -> Iterator[str]:
    if parts := {tag: _ends(values) for tag, values in contrast.parts.items()}:
        yield as_text(tables.parts_table(contrast, parts))
    if any(change.difference is not None for change in contrast.layers.values()):
        rows = [
            [str(layer), percent(c.base), percent(c.score), signed(c.difference)]
            for layer, c in contrast.layers.items()
        ]
        title = f"{metric_label(contrast.headline)} by layer, on the development split"
        yield as_text(Table(["Layer", "Base", "Other", "Change"], rows, title=title))
    if remarks := list(tables.remarks(contrast, LISTED_QUERIES)):
        yield "\n".join(map(wrapped, remarks))


def _ends(parts: dict[str, PartChange]) -> list[str]:
    if len(parts) <= LISTED_PARTS:
        return list(parts)
    ranked = sorted(parts, key=lambda value: -(parts[value].difference or 0))
    return ranked[: LISTED_PARTS // 2] + ranked[-LISTED_PARTS // 2 :]
