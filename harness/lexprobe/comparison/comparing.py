"""Comparing runs with a base: which rows pair up, which are refused, and what differs beside the model."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from lexprobe.comparison.contrasts import Contrast, Match, contrasts
from lexprobe.comparison.runs import Side, Source, by_seed, evaluation_of, find_sides
from lexprobe.comparison.text import comparison_text
from lexprobe.errors import LexprobeError
from lexprobe.protocols import Evaluation
from lexprobe.records import EmbeddingConfig, Record, Result
from lexprobe.stats.significance import aligned, holm


class Comparison(Record):
    """Print it for the tables."""

    base: str
    contrasts: list[Contrast]
    notes: list[str]
    """What differs between the runs beside their models, and what was left out."""

    def __str__(self) -> str:
        return comparison_text(self.base, self.contrasts, self.notes)


def compare(
    base: Source,
    *others: Source,
    tasks: Sequence[str] = (),
    methods: Sequence[str] = (),
    submissions: str | Path = "submissions",
) -> Comparison:
    """Set each of `others` against `base` on the tasks and methods that they share, or on those named.

    Each is a submission's name, a run's `out` folder, or what `evaluate` returned.
    To set two methods against each other, give both sides as NAME:METHOD.
    """
    if not others:
        raise LexprobeError("compare needs a base and at least one run to set against it.")
    first, *rest = chosen_sides([base, *others], tasks, methods, Path(submissions))
    return compare_sides(first, rest)


def chosen_sides(
    sources: Sequence[Source], tasks: Sequence[str], methods: Sequence[str], root: Path
) -> list[Side]:
    return [_narrowed(side, tasks, methods) for side in find_sides(sources, root)]


def _narrowed(side: Side, tasks: Sequence[str], methods: Sequence[str]) -> Side:
    for field, wanted in (("task", tasks), ("method", methods)):
        names = [wanted] if isinstance(wanted, str) else wanted
        kept = [pair for pair in side.stored if not names or getattr(pair[0], field) in names]
        if not kept:
            held = ", ".join(sorted({getattr(result, field) for result, _ in side.stored}))
            raise LexprobeError(
                f"{side.name} has no result for the {field} {' or '.join(names)}. It has: {held}."
            )
        side = replace(side, stored=kept)
    return side


def compare_sides(base: Side, others: Sequence[Side], *, words: bool = True) -> Comparison:
    """Without `words`, queries are named by their ids, so that none of a third party's text is shown."""
    notes = [note for side in (base, *others) for note in _mixed(side)]
    for name, group in by_seed(others).items():
        notes += [note for side in group for note in _checked(base, side, name)]
    found = [contrast for group in matches(base, others) for contrast in contrasts(group, words=words)]
    return Comparison(base=base.name, contrasts=_corrected(found), notes=list(dict.fromkeys(notes)))


def matches(base: Side, others: Sequence[Side]) -> Iterator[list[Match]]:
    """Task by task, so that one task's items are in memory at a time."""
    groups = by_seed(others)
    by_items = defaultdict(list)
    for result, stored in base.stored:
        by_items[result.task, result.split, result.limit].append((result, stored))
    for rows in by_items.values():
        if found := list(_matches(base, rows, groups)):
            yield found


def _counterpart(base: Side, result: Result, side: Side) -> tuple[Result, Evaluation | Path] | None:
    def key(own: Result) -> tuple[object, ...]:
        return own.task, own.split, own.limit, None if base.method and side.method else own.method

    return next((pair for pair in side.stored if key(pair[0]) == key(result)), None)


def _matches(
    base: Side, rows: Sequence[tuple[Result, Evaluation | Path]], groups: Mapping[str, Sequence[Side]]
) -> Iterator[Match]:
    ids: list[str] = []

    def load(stored: Evaluation | Path, name: str) -> Evaluation:
        evaluation = evaluation_of(stored)
        ids.extend([] if ids else evaluation.items.ids)
        if (items := aligned(evaluation.items, ids)) is None:
            raise LexprobeError(
                f"{base.name} and {name} were scored on different items of {evaluation.result.task}. "
                "Score both again."
            )
        return replace(evaluation, items=items)

    for result, stored in rows:
        before = None
        for name, group in groups.items():
            if pairs := {side.name: pair for side in group if (pair := _counterpart(base, result, side))}:
                before = before or load(stored, base.name)
                yield Match(name, before, {run: load(pair[1], run) for run, pair in pairs.items()})


def _mixed(side: Side) -> Iterator[str]:
    """A folder that two runs wrote to, or a submission with stale rows."""
    if len({result.provenance.submission_hash for result, _ in side.stored}) > 1:
        models = dict.fromkeys(result.provenance.model for result, _ in side.stored)
        yield f"The results of {side.name} are not all of one model and settings ({', '.join(models)})."


def _checked(base: Side, side: Side, name: str) -> Iterator[str]:
    """Refuse what can't be compared, and note what can be but with care."""
    pairs = [(result, pair[0]) for result, _ in base.stored if (pair := _counterpart(base, result, side))]
    if not pairs:
        raise LexprobeError(
            f"{base.name} and {side.name} share no task and method. {base.name} has {_listing(base)}; "
            f"{side.name} has {_listing(side)}. Score both alike, or name two methods as NAME:METHOD."
        )
    differences = defaultdict(list)
    for before, after in pairs:
        if _version(before) != _version(after) or before.measures != after.measures:
            raise LexprobeError(
                f"{base.name} and {side.name} were scored on different versions of {before.task} "
                f"({_version(before)}, against {_version(after)}). Score both again, or pick other tasks "
                "with --task."
            )
        ours, theirs = _conditions(before), _conditions(after)
        for what in ours.keys() & theirs.keys():
            if ours[what] != theirs[what]:
                differences[what].append(f"{theirs[what]} against {ours[what]}")
    if differences:
        listed = (f"{what} ({'; '.join(dict.fromkeys(how))})" for what, how in sorted(differences.items()))
        yield f"{name} differs from {base.name} in {', '.join(listed)}."
    for own, whose in ((base, base.name), (side, name)):
        if (unpaired := len(own.stored) - len(pairs)) > 0:
            yield f"Left out, with no counterpart: {unpaired} of the {len(own.stored)} results of {whose}."


def _version(result: Result) -> str:
    return f"version {result.provenance.task_version} with data {result.provenance.data_hash[:16]}"


def _conditions(result: Result) -> dict[str, str]:
    source = result.provenance
    conditions: dict[str, str] = {"track": result.track, "vocabulary": result.vocabulary}
    conditions |= {
        "precision": source.precision,
        f"the version of {result.method}": str(source.method_version),
    }
    conditions |= {f"{result.method}'s {name}": repr(value) for name, value in source.settings.items()}
    if source.reading:
        conditions |= _reading(source.reading)
    return conditions


def _reading(reading: EmbeddingConfig) -> dict[str, str]:
    layer = "none" if reading.layer is None else str(reading.layer)
    return {"layer": layer, "pooling": reading.pooling or "none", "prefix": repr(reading.prefix)}


def _listing(side: Side) -> str:
    return ", ".join(
        f"{r.task} by {r.method}"
        + f" on {r.split}" * (r.split != "test")
        + f" cut to {r.limit}" * bool(r.limit)
        for r, _ in side.stored
    )


def _corrected(found: Sequence[Contrast]) -> list[Contrast]:
    """Holm's correction over every test in the comparison."""
    corrected = iter(holm([change.p for contrast in found for change in contrast.metrics.values()]))
    return [
        contrast.model_copy(
            update={
                "metrics": {
                    name: change.model_copy(update={"p_holm": next(corrected)})
                    for name, change in contrast.metrics.items()
                }
            }
        )
        for contrast in found
    ]
