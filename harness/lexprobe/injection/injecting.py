"""Injecting a table of related words into an encoder."""

import json
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from lexprobe.errors import LexprobeError
from lexprobe.files import digest
from lexprobe.inputs.relations import Relation, read_relations, write_relations
from lexprobe.models.loading import locate
from lexprobe.progress import notice
from lexprobe.records import Recipe

if TYPE_CHECKING:
    from lexprobe.injection.encoder import Encoder

MARKER = "lexprobe.json"


def inject(
    base: str,
    relations: Path,
    out: Path,
    recipe: Recipe,
    *,
    revision: str | None = None,
    device: str | None = None,
    columns: Sequence[str] | None = None,
) -> None:
    """Train `base`, a Hub id or a folder, on the pairs in `relations`, and save it as the folder `out`.

    `out` appears only once it is whole. Until then the same call resumes from a checkpoint beside it.
    """
    pairs = read_relations(Path(relations), columns)
    if recipe.objective == "graded" and not all(pair.score and pair.score > 0 for pair in pairs):
        raise LexprobeError(f"the graded objective needs a score above 0 in every row of {relations}.")
    if recipe.objective == "graded":
        # A word's cosine with itself is 1 whatever the weights.
        pairs = [pair for pair in pairs if pair.word1 != pair.word2]
    spec = locate(str(base), Path(), revision)
    if spec.origin not in ("hub", "folder"):
        raise LexprobeError(f"{base} can't be trained. Give a transformer: a Hub id or a checkpoint folder.")
    settings = recipe.model_dump(exclude={"relations"})
    identity = digest(spec.revision, [(pair.word1, pair.word2, pair.score) for pair in pairs], settings)
    out = Path(out).resolve()
    if _is_built(out, identity):
        notice(f"{out} already holds this model.")
        return

    from lexprobe.injection.encoder import load_encoder
    from lexprobe.injection.graded_loss import GradedLoss
    from lexprobe.injection.ranking_loss import RankingLoss
    from lexprobe.injection.training import train
    from lexprobe.models.devices import pick_device

    out.parent.mkdir(parents=True, exist_ok=True)
    checkpoint = out.with_name(f".{out.name}.{identity}.checkpoint")
    # Made before training, so that a place which can't be written to costs no time.
    with TemporaryDirectory(prefix=f".{out.name}.", dir=out.parent):
        pass
    encoder = load_encoder(spec.source, spec.revision if spec.origin == "hub" else None, pick_device(device))
    usable = _spellable(pairs, encoder, relations)
    with encoder.lowest(recipe.train_layers):
        objective = RankingLoss(usable) if recipe.objective == "lexfit" else GradedLoss(usable, encoder)
        train(encoder, objective, recipe, checkpoint)

    with TemporaryDirectory(prefix=f".{out.name}.", dir=out.parent) as scratch:
        draft = Path(scratch, "model")
        encoder.save(draft, recipe.train_layers)
        write_relations(draft / "relations.tsv", pairs)
        marker = {
            "reading": encoder.reading,
            "identity": identity,
            "base": spec.revision,
            "settings": settings,
        }
        (draft / MARKER).write_text(json.dumps(marker, indent=2))
        if not _is_built(out, identity):
            if out.exists():
                out.rmdir()
            draft.rename(out)
    checkpoint.unlink(missing_ok=True)


def _is_built(out: Path, identity: str) -> bool:
    """Whether `out` is this very model. Anything else that is there is refused, never replaced."""
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return False
    if (out / MARKER).is_file() and json.dumps(identity).encode() in (out / MARKER).read_bytes():
        return True
    raise LexprobeError(f"{out} exists and isn't this model. Choose another --out, or remove it.")


def _spellable(pairs: Sequence[Relation], encoder: "Encoder", path: Path) -> list[Relation]:
    words = sorted({word for pair in pairs for word in (pair.word1, pair.word2)})
    unknown = encoder.prepare(words) if words else set()
    usable = [pair for pair in pairs if not unknown & {pair.word1, pair.word2}]
    if unknown:
        notice(
            f"{len(pairs) - len(usable)} pairs are left out: the model can't spell {min(unknown)!r}, for one."
        )
    if len(usable) < 2:
        raise LexprobeError(
            f"{path} has {len(usable)} usable pairs. Training sets pairs against each other: add more."
        )
    return usable
