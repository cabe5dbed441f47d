"""Rebuilding an injected submission's weights into the cache."""

from pathlib import Path

from filelock import FileLock

from lexprobe.errors import LexprobeError
from lexprobe.files import cache_folder, digest, file_digest
from lexprobe.models.loading import locate
from lexprobe.models.spec import ModelSpec
from lexprobe.options import Options
from lexprobe.progress import notice
from lexprobe.submissions.submission import Submission, safe_name


def rebuilt(entry: Submission, base: ModelSpec, options: Options) -> ModelSpec:
    """The base's commit, the relations' content and the settings are a recipe's identity."""
    recipe, relations = entry.config.inject, entry.pairs_file
    assert recipe and relations
    if base.origin not in ("hub", "folder"):
        raise LexprobeError(f"{entry.name} has an inject recipe, so its model must be a transformer.")
    if not relations.is_file():
        raise LexprobeError(f"{entry.name} names the relations file {relations}, which is missing.")
    identity = digest(base.revision, file_digest(relations), recipe.model_dump(exclude={"relations"}))
    home = cache_folder() / "recipes" / f"{safe_name(Path(entry.label).name)}@{identity}"
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / "lock"):
        if not (home / "model" / "lexprobe.json").is_file():
            from lexprobe.injection.injecting import inject

            notice(f"Rebuilding {entry.name} from its recipe.")
            revision = base.revision if base.origin == "hub" else None
            inject(base.source, relations, home / "model", recipe, revision=revision, device=options.device)
    return locate("model", home)
