"""lexprobe.leaderboard."""

from pathlib import Path

from lexprobe.files import write_atomically
from lexprobe.leaderboards.board import Leaderboard, read_board
from lexprobe.leaderboards.checking import checked_board
from lexprobe.leaderboards.exports import leaderboard_csv, leaderboard_latex
from lexprobe.leaderboards.markdown import leaderboard_path, write_markdown
from lexprobe.progress import notice
from lexprobe.rendering.targets import Target, check_writable, export_paths


def leaderboard(
    submissions: str | Path = "submissions",
    *,
    check: bool = False,
    write: bool = False,
    html: Target = None,
    csv: Target = None,
    latex: Target = None,
) -> Leaderboard:
    """Read the leaderboard from a folder of submissions. Its `results` lists them.

    `check` recomputes every figure from its items, and raises a LexprobeError that lists the differences.
    `write` writes leaderboard.md beside the folder, `html` names a folder for a static site, and `csv` and
    `latex` name files for the tables.
    """
    root = Path(submissions).expanduser()
    csv_file, latex_file, site = export_paths(csv, latex, html)
    index = None
    if site:
        # A check without a site is spared the import of the templates and of the comparisons.
        from lexprobe.leaderboards.site import INDEX, write_site
        from lexprobe.rendering.pages import check_replaceable

        index = site / INDEX
        check_replaceable(index)
    if write:
        check_writable(leaderboard_path(root))
    board = checked_board(root) if check else read_board(root)
    if site:
        write_site(site, board)
    if csv_file:
        write_atomically(csv_file, leaderboard_csv(board))
    if latex_file:
        write_atomically(latex_file, leaderboard_latex(board))
    if write:
        write_markdown(board)
    for path in filter(None, (csv_file, latex_file, index)):
        notice(f"Wrote {path}")
    return board
