"""`leaderboard --check`: whether what is committed follows from its items. It needs no model or task data."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from lexprobe.errors import LexprobeError
from lexprobe.leaderboards.board import OTHER_ITEMS, BoardBuilder, Leaderboard, result_folders, why_unlisted
from lexprobe.leaderboards.markdown import leaderboard_markdown, leaderboard_path
from lexprobe.methods.catalog import find_method
from lexprobe.records import TRACKS, Result, Track
from lexprobe.rendering.tables import printable
from lexprobe.results.store import read_evaluation, result_path, result_paths
from lexprobe.scoring.catalog import all_tasks
from lexprobe.stats.bootstrap import bootstrap_intervals
from lexprobe.stats.scores import ItemArrays, ItemScores
from lexprobe.stats.summary import Summary, score_items
from lexprobe.submissions.staleness import stale_reason
from lexprobe.submissions.submission import Submission

TOLERANCE = 2e-6
"""Intervals are stored to six places, and another machine may round the last one the other way."""


class CheckError(LexprobeError):
    """What the check found, a problem per line. Each names its file."""

    def __init__(self, problems: Sequence[str]) -> None:
        super().__init__("\n".join(map(printable, problems)))


def checked_board(root: Path) -> Leaderboard:
    """The leaderboard, or a CheckError. A stale row is no problem: the leaderboard says that it is stale."""
    folders = result_folders(root)
    problems = [
        f"{stray.parent} has results but no submission.yaml"
        for stray in sorted(root.glob("*/results"))
        if stray.parent not in folders
    ]
    builder = BoardBuilder(root)
    for folder in folders:
        problems += _check_folder(folder, builder)
    if problems:
        raise CheckError(problems)
    board = builder.build()
    for row in board.rows:
        if row.stale == OTHER_ITEMS:
            problems.append(f"{result_path(root / row.result.submission, row.result)}: {OTHER_ITEMS}")
    page = leaderboard_path(root)
    written = page.read_bytes().replace(b"\r\n", b"\n") if page.is_file() else b""  # Git may use CRLF.
    if written != leaderboard_markdown(board).encode():
        problems.append(f"{page} is out of date. Run `lexprobe leaderboard`.")
    if problems:
        raise CheckError(problems)
    return board


def _check_folder(folder: Path, builder: BoardBuilder) -> Iterator[str]:
    try:
        submission = Submission.read(folder)
    except LexprobeError as error:
        yield str(error)
        return
    baseline = submission.config.baseline
    if baseline and (baseline == folder.name or not (folder.parent / baseline / "submission.yaml").is_file()):
        yield f"{folder / 'submission.yaml'}: its baseline, {baseline}, is not another submission"
    for path in result_paths(folder):
        try:
            yield from (f"{path}: {problem}" for problem in _check_result(submission, path, builder))
        except LexprobeError as error:
            yield str(error)
        except OverflowError:
            yield f"{path}: it holds a number too large for a rank or a count"


def _check_result(submission: Submission, path: Path, builder: BoardBuilder) -> Iterator[str]:
    """Its problems. The result also goes to `builder`, so that its items are read once."""
    evaluation = read_evaluation(path)
    result, folder = evaluation.result, submission.folder
    if reason := why_unlisted(folder, result):
        yield reason
    elif path != (home := result_path(folder, result)):
        yield f"it is a result of {result.task} by {result.method}, so it belongs in {home}"
    if evaluation.predictions:
        yield "it holds a task's words, as `run --out` stores them. Use `lexprobe submit`."
    with np.errstate(divide="ignore", invalid="ignore"):  # A rank of 0 gets a message of its own.
        metrics = score_items(evaluation.items, result.measures)
    yield from _impossible_items(metrics[result.headline].arrays)
    yield from _edited_figures(result, metrics)
    stale = stale_reason(submission, result)
    if not stale:
        yield from _wrong_declarations(result, submission.track())
    builder.add(result, metrics, stale)


def _impossible_items(arrays: ItemArrays) -> Iterator[str]:
    items = arrays.items
    if len(arrays.ids.names) < len(items.ids):
        yield "an item is listed twice"
    answered = np.fromiter(items.answered, np.bool_)
    for name, judgement in items.judgements.items():
        hits = arrays.hits(name)
        wrong = (hits.rank < 1) | ~answered[hits.item]
        wrong[1:] |= (hits.item[1:] == hits.item[:-1]) & (hits.rank[1:] == hits.rank[:-1])
        if wrong.any():
            position = hits.item[wrong][0]
            yield f"item {items.ids[position]} can't have the {name} hits {list(judgement.hits[position])}"


def _edited_figures(result: Result, metrics: Mapping[str, ItemScores]) -> Iterator[str]:
    computed = {"items": len(metrics[result.headline].scores), **vars(Summary.of(metrics, result.headline))}
    if result.format == 1:
        computed["intervals"] = bootstrap_intervals(metrics)
    for field, stored in result.model_dump(include=set(computed)).items():
        yield from _differences(field, stored, computed[field])


def _differences(name: str, stored: object, computed: object) -> Iterator[str]:
    if stored == computed:
        return
    if isinstance(stored, dict) and isinstance(computed, dict):
        for key in stored | computed:
            yield from _differences(f"{name}.{key}", stored.get(key, "absent"), computed.get(key, "absent"))
    elif not _close(stored, computed):
        yield f"{name} is {stored}, but its items give {computed}"


def _close(stored: object, computed: object) -> bool:
    if isinstance(stored, tuple) and isinstance(computed, tuple):
        return all(map(_close, stored, computed))
    if isinstance(stored, float) and isinstance(computed, float):
        return math.isclose(stored, computed, rel_tol=0, abs_tol=TOLERANCE)
    return False


def _wrong_declarations(result: Result, submission_track: Track) -> Iterator[str]:
    """Where a current result contradicts its task, its method or its submission."""
    spec = all_tasks()[result.task].spec
    method = find_method(result.method, spec.prompts)
    if (result.headline, result.measures) != (spec.headline, spec.measures):
        yield f"its metrics are not defined as in version {spec.version} of {spec.name}"
    if method.tuned and spec.overlaps_development and not result.tuned_on_items:
        yield f"{result.method} was tuned on items of {spec.name}, but the result doesn't say so"
    for owner, track in (("method", method.track), ("submission", submission_track)):
        if TRACKS.index(result.track) < TRACKS.index(track):
            yield f"its track is {result.track}, but its {owner}'s is {track}"
