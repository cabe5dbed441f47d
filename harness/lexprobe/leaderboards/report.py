"""The report that `run --out` writes."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from lexprobe.leaderboards.details import Details, layer_plots
from lexprobe.leaderboards.standings import Row, contests, run_overall
from lexprobe.leaderboards.tables import division_table, league_table, machines, machines_table
from lexprobe.protocols import Evaluation
from lexprobe.rendering.pages import render, write_pages
from lexprobe.results.listings import answers_listing
from lexprobe.scoring.task import TaskSpec


def write_report(path: Path, evaluations: Sequence[Evaluation], specs: Mapping[str, TaskSpec]) -> Path:
    rows = [Row.of(evaluation.result, evaluation.items) for evaluation in evaluations]
    ranked, keys = contests(rows, specs), machines(rows)
    standing = run_overall(ranked)
    models = list(dict.fromkeys(row.result.submission for row in rows))
    sections = []
    for contest in ranked:
        own = [evaluation for evaluation in evaluations if evaluation.result.task == contest.task]
        tables = [division_table(contest, division, keys=keys) for division in contest.divisions]
        sections.append((contest, tables, Details.of([o.result for o in own], [o.items for o in own])))
    listings = [
        answers_listing(
            f"{o.result.submission}: " * (len(models) > 1) + f"{o.result.task} by {o.result.method}", o
        )
        for o in evaluations
    ]
    page = render(
        path.name,
        "report.html",
        title=", ".join(models) if len(models) <= 3 else f"{len(models)} models",
        leagues=[league_table(league, standing.tasks) for league in standing.leagues],
        sections=sections,
        layers=layer_plots([row.result for row in rows]),
        listings=listings,
        machines=machines_table(keys),
    )
    return write_pages(path.parent, page)
