"""Injecting a table of related words into an encoder."""

import glob
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, assert_never

from lexprobe.errors import LexprobeError
from lexprobe.files import digest, drafting, file_digest, write_atomically
from lexprobe.inputs.relations import Relation, read_relations, write_relations
from lexprobe.models.loading import load, locate
from lexprobe.models.spec import ModelSpec
from lexprobe.options import Options
from lexprobe.progress import notice
from lexprobe.records import INJECTION_FILE, Recipe

if TYPE_CHECKING:
    from lexprobe.injection.encoder import TrainableEncoder

TRAINER_VERSION = 2
"""Raise it when a recipe would give other weights, so that older weights and checkpoints aren't reused."""


def recipe_identity(base_revision: str | None, pairs: Sequence[Relation], recipe: Recipe) -> str:
    """All that decides the weights, apart from the trainer's version."""
    rows = [(pair.word1, pair.word2, pair.score) for pair in _trained_pairs(pairs, recipe)]
    return digest(base_revision, rows, recipe.model_dump(exclude={"relations"}))


def inject(
    base: str,
    relations: Path,
    out: Path,
    recipe: Recipe,
    *,
    revision: str | None = None,
    device: str | None = None,
    columns: Sequence[str] | None = None,
    trust_code: bool = False,
) -> None:
    """Train `base`, a Hub id or a folder, on the pairs in `relations`, and save it as the folder `out`.

    `out` appears only once it is whole. Until then the same call resumes from a checkpoint beside it.
    """
    pairs = read_relations(Path(relations), columns)
    if recipe.objective == "graded" and not all(pair.score and pair.score > 0 for pair in pairs):
        raise LexprobeError(f"the graded objective needs a score above 0 in every row of {relations}.")
    pairs = _trained_pairs(pairs, recipe)
    spec = locate(str(base), Path(), revision)
    if spec.origin not in ("hub", "folder"):
        raise LexprobeError(f"{base} can't be trained. Give a transformer: a Hub id or a checkpoint folder.")
    spec = replace(spec, options=Options(device=device, trust_code=trust_code))
    identity = recipe_identity(spec.revision, pairs, recipe)
    out = Path(out).resolve()
    if _is_built(out, identity):
        notice(f"{out} already holds this model.")
        return
    checkpoint = out.with_name(f".{out.name}.{identity}.{TRAINER_VERSION}.checkpoint")
    # Entered before training, so that a place which can't be written to costs no time.
    with drafting(out) as draft:
        encoder = _trained(spec, pairs, relations, recipe, checkpoint)
        encoder.save(draft)
        write_relations(draft / "relations.tsv", pairs)
        files = sorted(path for path in draft.rglob("*") if path.is_file())
        record = {
            "reading": encoder.reading,
            "identity": identity,
            "base": spec.revision,
            "settings": recipe.model_dump(exclude={"relations"}),
            "trainer": TRAINER_VERSION,
            "files": {path.relative_to(draft).as_posix(): file_digest(path) for path in files},
        }
        write_atomically(draft / INJECTION_FILE, json.dumps(record, indent=2))
        if not _is_built(out, identity):
            if out.exists():
                out.rmdir()
            draft.rename(out)
    for leftover in out.parent.glob(f".{glob.escape(out.name)}.{identity}*.checkpoint"):
        leftover.unlink(missing_ok=True)


def _trained_pairs(pairs: Sequence[Relation], recipe: Recipe) -> list[Relation]:
    """The graded loss has no use for a word paired with itself: that cosine is 1 whatever the weights."""
    return [pair for pair in pairs if recipe.objective != "graded" or pair.word1 != pair.word2]


def _trained(
    spec: ModelSpec, pairs: Sequence[Relation], relations: Path, recipe: Recipe, checkpoint: Path
) -> "TrainableEncoder":
    from lexprobe.injection.encoder import load_encoder
    from lexprobe.injection.graded_loss import GradedLoss
    from lexprobe.injection.ranking_loss import RankingLoss
    from lexprobe.injection.training import train
    from lexprobe.models.transformer.devices import pick_device

    if recipe.embedding_learning_rate and pick_device(spec.options.device).type == "mps":
        # SparseAdam needs sparse_mask, for which torch 2.9 has no MPS kernel.
        notice("Token embeddings can't be trained on MPS, so this runs on the processor.")
        spec = replace(spec, options=replace(spec.options, device="cpu"))
    encoder = load_encoder(spec, recipe.train_layers)
    usable = _spellable(pairs, encoder, relations)
    match recipe.objective:
        case "lexfit":
            train(encoder, RankingLoss(usable), recipe, checkpoint)
        case "graded":
            train(encoder, GradedLoss(usable, encoder), recipe, checkpoint)
        case unhandled:
            assert_never(unhandled)
    return encoder


def _is_built(out: Path, identity: str) -> bool:
    """Whether `out` is this very model, undamaged. Anything else that is there is refused, never replaced."""
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return False
    try:
        record = dict(json.loads((out / INJECTION_FILE).read_bytes()))
    except (OSError, ValueError, TypeError):
        record = {}
    advice = "Choose another --out, or remove it."
    if record.get("identity") != identity:
        raise LexprobeError(f"{out} exists and isn't this model. {advice}")
    if record.get("trainer") != TRAINER_VERSION:
        # It may have no checksums, so loading it is the only check.
        load(ModelSpec("folder", str(out)))
        notice(f"Another version of lexprobe built {out}. Remove it to have this version build it.")
        return True
    for name, checksum in record["files"].items():
        if not (out / name).is_file() or file_digest(out / name) != checksum:
            raise LexprobeError(f"in {out}, {name} has since been changed or damaged. {advice}")
    return True


def _spellable(pairs: Sequence[Relation], encoder: "TrainableEncoder", path: Path) -> list[Relation]:
    words = sorted({word for pair in pairs for word in (pair.word1, pair.word2)})
    unknown = encoder.prepare(words) if words else set()
    usable = [pair for pair in pairs if not unknown & {pair.word1, pair.word2}]
    if unknown:
        notice(f"Left out {len(pairs) - len(usable)} pairs with unknown words, such as {min(unknown)!r}.")
    if len(usable) < 2:
        raise LexprobeError(f"{path} has {len(usable)} usable pairs, and training needs two. Add more.")
    return usable
