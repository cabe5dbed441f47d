"""A comparison on the terminal."""

from collections.abc import Iterator, Sequence

from lexprobe.comparison import tables
from lexprobe.comparison.contrasts import Contrast, PartChange
from lexprobe.leaderboards.terminal import in_pieces, wrapped
from lexprobe.rendering.numbers import metric_label, percent, signed
from lexprobe.rendering.tables import Table, as_text

LISTED_PARTS = 6
"""Of a tag with more values, those at the two ends are listed."""
LISTED_MOVERS = 5


def comparison_text(base: str, contrasts: Sequence[Contrast], notes: Sequence[str]) -> str:
    """A section per task and method. With several, the headlines come last, where they stay on the screen."""
    blocks = tables.blocks(base, contrasts)
    by_score = sorted(blocks, key=lambda block: block.first.metrics[block.first.headline].base or 0.0)
    detailed = {block.first.task: block for block in by_score}
    texts = []
    for block in blocks:
        texts.append(in_pieces(tables.scores_table(block, tests=True)))
        if block is detailed[block.first.task]:
            texts += [
                text for c in block.contrasts if (text := "\n".join(_details(c, len(block.contrasts) > 1)))
            ]
    if len(blocks) > 1:
        for other in dict.fromkeys(contrast.other for contrast in contrasts):
            own = [contrast for contrast in contrasts if contrast.other == other]
            title = wrapped(f"{max(own, key=lambda c: len(c.runs)).label} against {base}")
            texts.append(f"{title}\n{as_text(tables.headlines_table(own))}")
    if len(detailed) < len(blocks):
        notes = [*notes, "A task is broken down for the base's best method. --method picks another."]
    return "\n\n".join(
        [*texts, "\n".join(map(wrapped, [tables.key(contrasts), *(f"Note: {n}" for n in notes)]))]
    )


def _details(contrast: Contrast, named: bool) -> Iterator[str]:
    if named:
        yield wrapped(contrast.label)
    if parts := {tag: _ends(values) for tag, values in contrast.parts.items()}:
        yield as_text(tables.parts_table(contrast, parts))
    if layers := contrast.layers:
        rows = [
            ["base", *(percent(change.base) for change in layers.values())],
            ["change", *(signed(change.difference) for change in layers.values())],
        ]
        title = f"{metric_label(contrast.headline)} by layer, on the development split"
        yield "\n" + in_pieces(Table(["", *map(str, layers)], rows, title=title))
    if remarks := list(tables.remarks(contrast, LISTED_MOVERS)):
        yield "\n" * bool(parts or layers) + "\n".join(map(wrapped, remarks))


def _ends(parts: dict[str, PartChange]) -> list[str]:
    if len(parts) <= LISTED_PARTS:
        return list(parts)
    ranked = sorted(parts, key=lambda value: -(parts[value].difference or 0))
    return ranked[: LISTED_PARTS // 2] + ranked[-LISTED_PARTS // 2 :]
