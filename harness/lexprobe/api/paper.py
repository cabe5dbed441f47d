"""`paper`: the experiments of Hanna and Mareček 2021."""

from contextlib import ExitStack
from pathlib import Path
from typing import Unpack

from lexprobe.errors import LexprobeError
from lexprobe.evaluation.opening import backends, open_model
from lexprobe.evaluation.planning import MethodChoice, plan
from lexprobe.evaluation.running import run_job
from lexprobe.evaluation.splits import load_splits
from lexprobe.options import OptionKeywords, Options
from lexprobe.progress import notice
from lexprobe.protocols import Evaluation
from lexprobe.results.collection import Results
from lexprobe.submissions.submission import Submission

_EXPERIMENTS = {
    "battig": [
        *("basic", "type-of", "kind-of", "category-of", "sort-of", "such-as", "favorite", "ensemble"),
        *("written-context", "semcor-context", "so-is", "either-or", "so-is-found", "either-or-found"),
    ],
    "semeval-1a": ["type-of", "favorite", "such-as"],
}


def paper(
    model: str | Path,
    *,
    vectors: str | Path | None = None,
    limit: int | None = None,
    **options: Unpack[OptionKeywords],
) -> Results:
    """An experiment that needs SemCor, `vectors` or a masked LM is left out, with a notice, without them."""
    how = Options.of(**options)
    splits = load_splits(list(_EXPERIMENTS), limit=limit)
    submission = Submission.find(model, how.submissions).changed(vectors=vectors)
    evaluations: list[Evaluation] = []
    with ExitStack() as stack:
        opened = open_model(submission, how, stack, stack.enter_context(backends(how)))
        plan(opened, splits, MethodChoice(["type-of"]))  # It refuses a model that can run none of them.
        for split in splits:
            for method in _EXPERIMENTS[split.spec.name]:
                try:
                    evaluations += map(run_job, plan(opened, [split], MethodChoice([method])))
                except LexprobeError as error:
                    notice(f"Skipping {method} on {split.spec.name}: {error}")
    return Results(evaluations, {split.spec.name: split.spec for split in splits})
