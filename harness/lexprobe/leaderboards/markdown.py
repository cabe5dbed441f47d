"""leaderboard.md: an overview that fits a screen, then a section per task."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from lexprobe.files import file_digest, write_atomically
from lexprobe.leaderboards import tables
from lexprobe.leaderboards.board import Leaderboard, read_board
from lexprobe.leaderboards.standings import TaskBoard
from lexprobe.progress import notice
from lexprobe.rendering.tables import Table, as_markdown, markdown_text
from lexprobe.words import capitalise, lower

OVERALL_ROWS = 5
TASK_ROWS = 15

_SIGNATURE = "`lexprobe leaderboard` writes this file"
_OPENING = f"""\
# Leaderboard

{_SIGNATURE} from `submissions/`. Scores are percentages.
Only rows in one table compete: see [how to read it](#how-to-read-it) and
[the metrics](docs/comparing.md#metrics)."""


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
    keys = tables.hardware_keys(board.rows)
    blocks = [_OPENING, *_overview(board)]
    for task in board.tasks:
        blocks += _task_section(board, task, keys)
    blocks += ["## Submissions", as_markdown(tables.submissions_table(board)), "## How to read it"]
    blocks.append("\n".join(f"- **{term}**: {meaning}" for term, meaning in tables.KEY.items()))
    if keys:
        blocks.append(as_markdown(tables.hardware_table(keys)))
    return "\n\n".join(blocks) + "\n"


def _overview(board: Leaderboard) -> Iterator[str]:
    standing = board.overall
    links = (f"[{markdown_text(task.task)}](#{_anchor(task.task)})" for task in board.tasks)
    yield f"**Tasks:** {' · '.join(links) or 'none yet'}"
    yield "## Overall"
    for group in standing.groups:
        yield from _folded(tables.overall_table(group, standing.tasks), OVERALL_ROWS)
    if not standing.groups:
        yield "No submission has every core task yet."
    if standing.incomplete:
        table = as_markdown(tables.incomplete_table(standing))
        yield _details(f"Incomplete, so without an overall rank: {len(standing.incomplete)}", table)
    if (leaders := tables.leaders_table(board)).rows:
        yield from ["## Best by task", tables.LEADERS_CAPTION, as_markdown(leaders)]
    if board.gains:
        yield from ["## Against baselines", tables.GAINS_CAPTION, as_markdown(tables.gains_table(board))]


def _task_section(board: Leaderboard, task: TaskBoard, keys: Mapping[str, str]) -> Iterator[str]:
    spec = task.spec
    yield f"## {markdown_text(task.task)}"
    yield markdown_text(task.caption)
    for group in task.groups:
        yield from _folded(tables.task_table(task, group, board.gains, keys), TASK_ROWS)
    if (stale := tables.stale_table(task.rows)).rows:
        yield _details("Why rows are stale", as_markdown(stale))
    if spec and spec.published:
        yield from _folded(tables.published_table(spec), TASK_ROWS)
        if notes := tables.published_notes(spec):
            yield "\n".join(f"- {markdown_text(note)}" for note in notes)


def _folded(table: Table, shown: int) -> Iterator[str]:
    yield f"**{markdown_text(capitalise(table.title))}**"
    yield as_markdown(replace(table, rows=table.rows[:shown]))
    if rest := table.rows[shown:]:
        yield _details(f"{len(rest)} more", as_markdown(replace(table, rows=rest)))


def _details(summary: str, body: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>"


def _anchor(heading: str) -> str:
    """As GitHub makes it."""
    return "".join(character for character in lower(heading) if character.isalnum() or character in "-_")
