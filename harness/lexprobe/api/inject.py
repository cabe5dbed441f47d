"""`lexprobe.inject`: from a model and a table of pairs to new weights."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from lexprobe.api.settings import settings
from lexprobe.evaluation.opening import locate_model
from lexprobe.injection import injecting
from lexprobe.options import Options
from lexprobe.records import Recipe
from lexprobe.submissions.submission import Submission


def inject(
    model: str | Path,
    relations: str | Path,
    out: str | Path,
    *,
    revision: str | None = None,
    device: str | None = None,
    columns: Sequence[str] | None = None,
    trust_code: bool = False,
    **recipe: object,
) -> Path:
    """Train a Hub model, a checkpoint folder or a submission on a table of pairs, into the folder `out`.

    `recipe` has fields of `Recipe`, such as epochs and seed. A stopped run resumes when called again.
    """
    training = settings(Recipe, {**recipe, "relations": str(relations)})
    options = Options(device=device, trust_code=trust_code)
    submission = Submission.find(model, options.submissions).changed(revision=revision)
    with ExitStack() as stack:
        _, base = locate_model(submission, options, stack)
        injecting.inject(
            base.source,
            Path(relations),
            Path(out),
            training,
            revision=base.revision,
            device=device,
            columns=columns,
            trust_code=trust_code,
        )
    return Path(out)
