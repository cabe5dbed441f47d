"""`leaderboard --check`: whether what is committed follows from its items. It needs no model or task data."""

import math
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Protocol

from lexprobe.errors import LexprobeError
from lexprobe.leaderboards.board import OTHER_ITEMS, Staleness, barred, read_board, result_folders
from lexprobe.leaderboards.markdown import leaderboard_markdown, leaderboard_path
from lexprobe.protocols import Evaluation
from lexprobe.records import FLOORS, TRACKS, Items, Result, SubmissionConfig, Track
from lexprobe.results.store import read_evaluation, result_path, result_paths
from lexprobe.scoring.task import Task, TaskSpec
from lexprobe.stats.summary import summarise
from lexprobe.submissions.submission import read_config

TOLERANCE = 2e-6
"""Intervals are stored to six places, and another machine may round the last one the other way."""


class Declared(Protocol):
    """What a method says of itself."""

    track: Track
    tuned: bool


FindMethod = Callable[[str, Mapping[str, str]], Declared]


def leaderboard_problems(
    root: Path, tasks: Mapping[str, Task], stale: Staleness, find: FindMethod
) -> list[str]:
    """Each names its file. A stale row is no problem: the leaderboard says that it is stale."""
    folders = result_folders(root)
    problems = [
        f"{stray.parent} has results but no submission.yaml"
        for stray in sorted(root.glob("*/results"))
        if stray.parent not in folders
    ]
    for folder in folders:
        problems += _folder_problems(folder, tasks, stale, find)
    if problems:
        return problems
    board = read_board(root, tasks, stale)
    for row in board.rows:
        if row.stale == OTHER_ITEMS:
            problems.append(f"{result_path(root / row.result.submission, row.result)}: {OTHER_ITEMS}")
    page = leaderboard_path(root)
    # Git may have checked the page out with CRLF.
    if (
        not page.is_file()
        or page.read_bytes().replace(b"\r\n", b"\n") != leaderboard_markdown(board).encode()
    ):
        problems.append(f"{page} is out of date. Run `lexprobe leaderboard`.")
    return problems


def _folder_problems(
    folder: Path, tasks: Mapping[str, Task], stale: Staleness, find: FindMethod
) -> Iterator[str]:
    try:
        submission = None if folder.name == FLOORS else read_config(folder)
    except LexprobeError as error:
        yield str(error)
        return
    baseline = submission and submission.baseline
    if baseline and (baseline == folder.name or not (folder.parent / baseline / "submission.yaml").is_file()):
        yield f"{folder / 'submission.yaml'}: its baseline, {baseline}, is not another submission"
    for path in result_paths(folder):
        try:
            evaluation = read_evaluation(path)
            result = evaluation.result
            found = [*_filing(folder, path, result), *_impossible(evaluation.items), *_edited(evaluation)]
            if result.task in tasks and stale(folder, result) is None:
                spec = tasks[result.task].spec
                found += _against_definitions(result, spec, find(result.method, spec.prompts), submission)
            if evaluation.predictions:
                found.append("it holds a task's words, as `run --out` stores them. Use `lexprobe submit`.")
            yield from (f"{path}: {problem}" for problem in found)
        except LexprobeError as error:
            yield str(error)
        except OverflowError:
            yield f"{path}: it holds a number too large for a rank or a count"


def _filing(folder: Path, path: Path, result: Result) -> Iterator[str]:
    if reason := barred(folder, result):
        yield reason
    elif path != (home := result_path(folder, result)):
        yield f"it is a result of {result.task} by {result.method}, so it belongs in {home}"


def _impossible(items: Items) -> Iterator[str]:
    if len(set(items.ids)) < len(items.ids):
        yield "an item is listed twice"
    for name, judgement in items.judgements.items():
        for item, hits, answered in zip(items.ids, judgement.hits, items.answered, strict=True):
            if hits and (not answered or min(hits) < 1 or len(set(hits)) < len(hits)):
                yield f"item {item} can't have the {name} hits {hits}"
                break


def _edited(evaluation: Evaluation) -> Iterator[str]:
    result = evaluation.result
    summary = summarise(evaluation.items, result.measures, result.headline)
    for field, computed in {"items": len(evaluation.items.ids), **vars(summary)}.items():
        yield from _differences(field, getattr(result, field), computed)


def _differences(name: str, stored: object, computed: object) -> Iterator[str]:
    if isinstance(stored, dict) and isinstance(computed, dict):
        for key in stored | computed:
            yield from _differences(f"{name}.{key}", stored.get(key, "absent"), computed.get(key, "absent"))
    elif not _agree(stored, computed):
        yield f"{name} is {stored}, but its items give {computed}"


def _agree(stored: object, computed: object) -> bool:
    if isinstance(stored, tuple) and isinstance(computed, tuple):
        return all(map(_agree, stored, computed))
    if isinstance(stored, float) and isinstance(computed, float):
        return math.isclose(stored, computed, rel_tol=0, abs_tol=TOLERANCE)
    return stored == computed


def _against_definitions(
    result: Result, spec: TaskSpec, method: Declared, submission: SubmissionConfig | None
) -> Iterator[str]:
    if (result.headline, result.measures) != (spec.headline, spec.measures):
        yield f"its metrics are not defined as in version {spec.version} of {spec.name}"
    if method.tuned and spec.overlaps_development and not result.tuned_on_items:
        yield f"{result.method} was tuned on items of {spec.name}, but the result doesn't say so"
    tracks = {"method": method.track}
    if submission:
        tuned = submission.inject or submission.trained_on or submission.baseline
        tracks["submission"] = submission.track or ("undeclared" if tuned else "unsupervised")
    for whose, track in tracks.items():
        if TRACKS.index(result.track) < TRACKS.index(track):
            yield f"its track is {result.track}, but its {whose}'s is {track}"
