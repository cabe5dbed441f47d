"""The functions that `import lexprobe` offers."""

import weakref
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from lexprobe.errors import LexprobeError
from lexprobe.evaluation.judging import score_predictions
from lexprobe.evaluation.opening import Contender, backends
from lexprobe.evaluation.planning import sittings
from lexprobe.evaluation.sweep import Sweep
from lexprobe.models.cached import CachedModel
from lexprobe.options import Options
from lexprobe.records import Pooling, Result
from lexprobe.results.collection import Results
from lexprobe.scoring.task import Task
from lexprobe.submissions.submission import Submission

TaskLike = str | Path | Task


def load_model(
    name: str | Path,
    *,
    revision: str | None = None,
    layer: int | None = None,
    pooling: Pooling | None = None,
    prefix: str | None = None,
    **options: Any,
) -> CachedModel:
    """A Hub id, a checkpoint folder, a vectors file or a submission, as a model whose outputs are cached.

    `options` are the fields of `Options`: device, precision, batch_size, cache, trust_code, workers,
    scheduler. A cluster is kept for as long as the model is.
    """
    reading = {"revision": revision, "layer": layer, "pooling": pooling, "prefix": prefix}
    how = Options(**options)
    entry = Submission.find(name, how.submissions).changed(**reading)
    with ExitStack() as stack:
        model = Contender.of(entry, how, stack.enter_context(backends(how))).model
        weakref.finalize(model, stack.pop_all().close)
    return model


def evaluate(
    model: Any,
    tasks: TaskLike | Sequence[TaskLike] | None = None,
    methods: str | Sequence[str] | None = None,
    *,
    prompts: Mapping[str, str] | None = None,
    split: str = "test",
    limit: int | None = None,
    columns: Sequence[str] | None = None,
    out: str | Path | None = None,
    layer: int | None = None,
    pooling: Pooling | None = None,
    prefix: str | None = None,
    vectors: str | Path | None = None,
    **options: Any,
) -> list[Result]:
    """Score a model: by default, on the core suite with each task's default methods.

    `model` is anything that `load_model` takes or gives, a SentenceTransformer, a transformers
    (model, tokenizer) pair, or your own object with `embed` or `fill_mask`; or a list of names and paths,
    to score each. `options` are those of `load_model`.
    """
    if not isinstance(prompts, Mapping | None):
        raise LexprobeError('each prompt needs a name, as in prompts={"mine": "{A x} is a kind of [MASK]."}.')
    sweep = Sweep(sittings(_listed(tasks), split, limit, columns), _listed(methods), prompts or {})
    reading = {"layer": layer, "pooling": pooling, "prefix": prefix, "vectors": vectors}
    how, folder = Options(**options), Path(out) if out else None
    names = _listed(model)
    if names and all(isinstance(name, str | Path) for name in names):
        entries = [Submission.find(name, how.submissions).changed(**reading) for name in dict.fromkeys(names)]
        return Results(sweep.run_entries(entries, how, folder))
    if isinstance(model, CachedModel) and how.clustered:
        raise LexprobeError(f"{model.name} is loaded already. Give workers or scheduler to load_model.")
    with backends(how) as backend:
        return Results(sweep.run([Contender.of_object(model, how, backend, **reading)], folder))


def score(
    task: TaskLike, predictions: str | Path, *, split: str = "test", columns: Sequence[str] | None = None
) -> Result:
    """Score ranked lists made elsewhere: a line per query, with tabs between its answers."""
    [sitting] = sittings([task], split, None, columns)
    return score_predictions(sitting, Path(predictions)).result


def _listed(values: object) -> list[Any]:
    if values is None:
        return []
    return list(values) if isinstance(values, list | tuple) else [values]
