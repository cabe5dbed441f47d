"""Rebuilding an injected submission's weights from its recipe."""

from contextlib import ExitStack
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory

from filelock import FileLock

from lexprobe.errors import LexprobeError
from lexprobe.files import cache_folder, digest, write_atomically
from lexprobe.identity import files_hash
from lexprobe.injection.injecting import TRAINER_VERSION, inject, recipe_identity
from lexprobe.inputs.relations import read_relations
from lexprobe.models.spec import ModelSpec
from lexprobe.options import Options
from lexprobe.progress import notice
from lexprobe.submissions.submission import Submission, safe_name


def rebuild(submission: Submission, base: ModelSpec, options: Options, stack: ExitStack) -> ModelSpec:
    """Weights are kept in the cache with their checksum. Without the cache they last as long as `stack`."""
    recipe, relations = submission.config.inject, submission.pairs_file
    assert recipe and relations
    if not base.is_checkpoint:
        raise LexprobeError(f"{submission.name} has an inject recipe, so its model must be a transformer.")
    if not relations.is_file():
        raise LexprobeError(f"{submission.name} names the relations file {relations}, which is missing.")
    pairs = read_relations(relations, strict=recipe.objective == "retrofit")
    identity = recipe_identity(base.revision, pairs, recipe)
    key = digest(identity, TRAINER_VERSION, options.trust_code)
    home = _cache_home(f"{safe_name(Path(submission.label).name)}@{key}") if options.cache else None
    home = home or Path(stack.enter_context(TemporaryDirectory()))
    model, checksum = home.absolute() / "model", home / "checksum"
    with FileLock(home / "lock"):
        revision = files_hash(model) if model.is_dir() and checksum.is_file() else None
        if revision is None or revision.encode() != checksum.read_bytes():
            notice(f"Rebuilding {submission.name} from its recipe.")
            rmtree(model, ignore_errors=True)
            inject(
                base.source,
                pairs,
                model,
                recipe,
                revision=base.revision,
                device=options.device,
                trust_code=options.trust_code,
            )
            revision = files_hash(model)
            write_atomically(checksum, revision)
    return ModelSpec("folder", str(model), revision)


def _cache_home(name: str) -> Path | None:
    home = cache_folder() / "recipes" / name
    try:
        home.mkdir(parents=True, exist_ok=True)
        (home / "lock").touch()
    except OSError as error:
        notice(f"The cache can't be used ({error}), so the rebuilt weights will not be kept.")
        return None
    return home
