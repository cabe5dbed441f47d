"""From what a user typed to a pinned spec, without torch; and from a spec to a model."""

import re
from contextlib import suppress
from pathlib import Path

from lexprobe.errors import LexprobeError, UnavailableError
from lexprobe.identity import Stamp, files_hash, stamps
from lexprobe.models.loaded import LoadedModel
from lexprobe.models.plugin import PlugIn, import_model
from lexprobe.models.spec import ModelInfo, ModelSpec
from lexprobe.models.static import StaticVectors, is_vectors_file
from lexprobe.user_code import is_reference

_COMMIT = re.compile(r"[0-9a-f]{40}")
_HUB_ID = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")


def locate(name: str, folder: Path, revision: str | None = None) -> ModelSpec:
    """Find and pin a model. A path is relative to `folder`; a given `revision` has to match."""
    if name == "none":
        return ModelSpec("none", name, name)
    path = (folder / Path(name).expanduser()).absolute()
    if path.exists():
        _check_is_model(name, path)
        spec = ModelSpec("folder" if path.is_dir() else "vectors", str(path), files_hash(path))
        if revision not in (None, spec.revision):
            raise LexprobeError(
                f"{name} has changed: its hash is {spec.revision}, and the submission's revision is "
                f"{revision}. Restore the files, or remove the revision and submit it again."
            )
        return spec
    if is_reference(name):
        return ModelSpec("code", str(path) if ".py:" in name else name)
    if is_vectors_file(path) or not _HUB_ID.fullmatch(name):
        raise UnavailableError(f"there is no file or folder {name}.")
    if revision and _COMMIT.fullmatch(revision):
        return ModelSpec("hub", name, revision)
    return ModelSpec("hub", name, _commit(name, revision))


def load(spec: ModelSpec) -> LoadedModel:
    if spec.origin == "none":
        return LoadedModel(ModelInfo(kind="none", abilities=frozenset(), lacks="is no model"))
    if spec.origin == "vectors":
        return StaticVectors(Path(spec.source))
    if spec.origin == "code":
        return PlugIn(import_model(spec.source))
    from lexprobe.models.transformer.checkpoints import load_checkpoint

    return load_checkpoint(spec)


class PinnedFiles:
    """Watches a local model's files. They may be read long after they were hashed."""

    def __init__(self, spec: ModelSpec) -> None:
        self._path = Path(spec.source) if spec.origin in ("folder", "vectors") else None
        self._revision = spec.revision
        self._stamps: list[Stamp] = stamps(self._path) if self._path else []

    def have_changed(self) -> bool:
        """Files that are gone have not: a loaded model keeps them open."""
        if not (self._path and self._path.exists()) or (current := stamps(self._path)) == self._stamps:
            return False
        if files_hash(self._path) != self._revision:
            return True
        self._stamps = current
        return False


def _check_is_model(name: str, path: Path) -> None:
    if not path.is_dir() or (path / "config.json").is_file() or (path / "modules.json").is_file():
        return
    if (path / "adapter_config.json").is_file():
        raise LexprobeError(
            f"{name} is a LoRA adapter, which holds only a change to its base model. Merge the two with "
            "peft's merge_and_unload(), save that model and its tokenizer, and give their folder."
        )
    raise LexprobeError(f"{name} has no config.json. Give the folder that save_pretrained wrote.")


def _commit(name: str, revision: str | None) -> str:
    from huggingface_hub import HfApi, errors

    try:
        return str(HfApi().resolve_revision(name, revision=revision).resolved)
    except errors.RevisionNotFoundError as error:
        raise LexprobeError(f"{name} has no revision {revision} on the Hub.") from error
    except Exception as error:  # The Hub's client has no one class for a failed request.
        with suppress(Exception):  # A Hub that refuses us can't take back what was downloaded.
            return str(HfApi().resolve_revision(name, revision=revision, local_files_only=True).resolved)
        if isinstance(error, errors.RepositoryNotFoundError):
            raise LexprobeError(
                f"unknown model {name}: it is no file, folder or submission here, "
                "and no Hub model that you can read."
            ) from error
        raise UnavailableError(
            f"{name} is no file, folder or submission here, and the Hub didn't supply it "
            f"({type(error).__name__}). Check the name and the network."
        ) from error
