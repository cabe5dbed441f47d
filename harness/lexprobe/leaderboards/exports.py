"""The leaderboard's tables for a spreadsheet and for a paper."""

from dataclasses import replace

from lexprobe.leaderboards.board import Board
from lexprobe.leaderboards.tables import division_table, league_table, long_table
from lexprobe.rendering.tables import as_csv, as_latex


def leaderboard_csv(board: Board) -> str:
    return as_csv(long_table(board))


def leaderboard_latex(board: Board) -> str:
    """A tabular for each table of the leaderboard, under a comment that names it."""
    tables = [
        replace(league_table(league, board.overall.tasks), title=f"overall: {league.title}")
        for league in board.overall.leagues
    ]
    tables += [
        replace(division_table(contest, division, board.gains), title=f"{contest.task}: {division.title}")
        for contest in board.contests
        for division in contest.divisions
    ]
    return "\n\n".join([r"% Needs \usepackage{booktabs}.", *map(as_latex, tables)]) + "\n"
