"""leaderboard.md: a verdict and a ranking that fit a screen, and then the details."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from lexprobe.files import file_digest, write_atomically
from lexprobe.leaderboards import overview, tables
from lexprobe.leaderboards.board import Leaderboard, read_board
from lexprobe.leaderboards.standings import RankGroup, ResultRow, TaskBoard
from lexprobe.leaderboards.verdict import board_verdict
from lexprobe.progress import notice
from lexprobe.rendering.prose import counted
from lexprobe.rendering.tables import Table, as_markdown, markdown_text
from lexprobe.words import capitalise, lower

OVERALL_ROWS = 15

_SIGNATURE = "`lexprobe leaderboard` writes this file"
_CLOSING = f"{_SIGNATURE} from `submissions/`. The docs define [the metrics](docs/comparing.md#metrics)."


def leaderboard_path(root: Path) -> Path:
    return (root if root.name not in ("", "..") else root.resolve()).parent / "leaderboard.md"


def write_leaderboard(root: Path) -> None:
    write_markdown(read_board(root))


def write_markdown(board: Leaderboard) -> None:
    path = leaderboard_path(board.root)
    if path.is_file() and _SIGNATURE.encode() not in (foreign := path.read_bytes()):
        kept = path.with_name(f"leaderboard-{file_digest(path)[:8]}.md")
        write_atomically(kept, foreign)
        notice(f"{path} was not written by lexprobe, so it is kept as {kept}")
    write_atomically(path, leaderboard_markdown(board))


def leaderboard_markdown(board: Leaderboard) -> str:
    blocks = [*_first_screen(board), *_overview(board), "## Tasks"]
    for task in board.tasks:
        blocks += [f"### {markdown_text(task.task)}", markdown_text(task.caption)]
        blocks.append(_details(counted(len(task.rows), "row"), *_task_tables(board, task)))
    blocks += ["## Submissions", *_main_and_minor(partial(overview.submissions_table, board))]
    blocks += ["## How to read it", _bullets(tables.KEY.items()), _CLOSING]
    return "\n\n".join(blocks) + "\n"


def _first_screen(board: Leaderboard) -> Iterator[str]:
    standing = board.overall
    yield "# Leaderboard"
    if findings := board_verdict(standing):
        yield _bullets((finding.topic, finding.text) for finding in findings)
    for group in standing.groups:
        table = overview.overall_table(standing, group)
        yield _titled(replace(table, rows=table.rows[:OVERALL_ROWS]))
        if rest := table.rows[OVERALL_ROWS:]:
            yield _details(f"{len(rest)} more", as_markdown(replace(table, rows=rest, notes=())))
    if not standing.groups:
        yield "No submission has every core task yet."


def _overview(board: Leaderboard) -> Iterator[str]:
    standing = board.overall
    if scores := [overview.core_scores_table(standing, group) for group in standing.groups]:
        yield _details("The same, task by task", *map(_titled, scores))
    if standing.incomplete:
        table = as_markdown(overview.incomplete_table(standing))
        yield _details(f"Incomplete, so without an overall rank: {len(standing.incomplete)}", table)
    links = [f"[{markdown_text(task.task)}](#{_anchor(task.task)})" for task in board.tasks]
    yield " · ".join([*links, "[Submissions](#submissions)", "[How to read it](#how-to-read-it)"])
    if (leaders := overview.leaders_table(board)).rows:
        yield from ["## Best by task", overview.LEADERS_CAPTION, as_markdown(leaders)]
    if board.gains:
        yield from ["## Against baselines", overview.GAINS_CAPTION]
        yield from _main_and_minor(partial(overview.gains_table, board))


def _task_tables(board: Leaderboard, task: TaskBoard) -> Iterator[str]:
    """Its rank groups share one table, each under a row that names it."""
    table = tables.task_table(task, RankGroup[ResultRow]("", task.rows), board.gains)
    lines = as_markdown(replace(table, notes=())).splitlines()
    yield "\n".join(task.with_group_titles(lines, lambda title: f"| | **{capitalise(title)}** |"))
    meanings = (
        f"**{markdown_text(term)}**: {markdown_text(text)}" for term, text in tables.terms([task]).items()
    )
    yield " ".join([*map(markdown_text, table.notes), " · ".join(meanings)])
    if (stale := tables.stale_table(task.rows)).rows:
        yield as_markdown(stale)
    if task.spec and task.spec.published:
        yield _titled(tables.published_table(task.spec))


def _main_and_minor(table_of: Callable[..., Table]) -> Iterator[str]:
    if (main := table_of(minor=False)).rows:
        yield as_markdown(main)
    if (minor := table_of(minor=True)).rows:
        yield _details(f"Ablations, seeds and small baselines: {len(minor.rows)}", as_markdown(minor))


def _titled(table: Table) -> str:
    return f"**{markdown_text(capitalise(table.title))}**\n\n{as_markdown(table)}"


def _bullets(entries: Iterable[tuple[str, str]]) -> str:
    return "\n".join(f"- **{markdown_text(term)}**: {markdown_text(text)}" for term, text in entries)


def _details(summary: str, *blocks: str) -> str:
    return "\n\n".join([f"<details><summary>{summary}</summary>", *blocks, "</details>"])


def _anchor(heading: str) -> str:
    """As GitHub makes it."""
    return "".join(character for character in lower(heading) if character.isalnum() or character in "-_")
