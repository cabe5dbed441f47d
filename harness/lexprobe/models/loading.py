"""From what a user typed to a pinned spec, without torch; and from a spec to a model."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lexprobe.errors import LexprobeError, UnavailableError
from lexprobe.files import digest, file_digest
from lexprobe.identity import model_files
from lexprobe.models.loaded import LoadedModel, Loader
from lexprobe.models.plugin import PlugIn, import_model
from lexprobe.models.spec import ModelInfo, ModelSpec
from lexprobe.models.static import StaticVectors, is_vectors_file

_CODE = re.compile(r"(.+\.py|[\w.]+):\w+")
_COMMIT = re.compile(r"[0-9a-f]{40}")
_HUB_ID = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")


def locate(name: str, folder: Path, revision: str | None = None) -> ModelSpec:
    """Find and pin a model. A path is relative to `folder`; a given `revision` has to match."""
    if name == "none":
        return ModelSpec("none", name, name)
    path = folder / Path(name).expanduser()
    if path.exists():
        if path.is_dir():
            spec = ModelSpec("folder", str(path), _folder_digest(path))
        else:
            spec = ModelSpec("vectors", str(path), file_digest(path))
        if revision not in (None, spec.revision):
            raise LexprobeError(
                f"{name} has changed: its hash is {spec.revision}, and the submission's revision is "
                f"{revision}. Restore the files, or remove the revision and submit it again."
            )
        return spec
    if _CODE.fullmatch(name):
        return ModelSpec("code", str(path) if ".py:" in name else name)
    if is_vectors_file(path) or not _HUB_ID.fullmatch(name):
        raise UnavailableError(f"there is no file or folder {name}.")
    return ModelSpec(
        "hub", name, revision if revision and _COMMIT.fullmatch(revision) else _commit(name, revision)
    )


def load(spec: ModelSpec) -> LoadedModel:
    """An object with `info`, and a method for each of its abilities."""
    if spec.origin == "none":
        return LoadedModel(ModelInfo(kind="none", abilities=frozenset(), lacks="is no model"))
    if spec.origin == "vectors":
        return StaticVectors(Path(spec.source))
    if spec.origin == "code":
        return PlugIn(import_model(spec.source))
    from lexprobe.models.checkpoints import load_checkpoint

    return load_checkpoint(spec)


def deferred(spec: ModelSpec, loader: Loader) -> Callable[[], Any]:
    """A function that loads the model later, unless its files have been replaced by then.

    Outputs of the new weights would otherwise be cached under the hash of the old ones.
    """
    pinned = _stamps(spec)

    def load_pinned() -> Any:
        if _stamps(spec) != pinned and locate(spec.source, Path()).revision != spec.revision:
            raise LexprobeError(f"{spec.source} has changed since it was opened. Load or run it again.")
        return loader(spec)

    return load_pinned


def _stamps(spec: ModelSpec) -> list[tuple[Path, int, int]]:
    """Far quicker to compare than the files' hashes."""
    if spec.origin not in ("folder", "vectors"):
        return []
    files = model_files(Path(spec.source)) if spec.origin == "folder" else [Path(spec.source)]
    return [(file, file.stat().st_size, file.stat().st_mtime_ns) for file in files]


def _folder_digest(folder: Path) -> str:
    if not any((folder / name).is_file() for name in ("config.json", "modules.json")):
        raise LexprobeError(f"{folder} has no config.json. Give the folder that save_pretrained wrote.")
    return digest({path.relative_to(folder).as_posix(): file_digest(path) for path in model_files(folder)})


def _commit(name: str, revision: str | None) -> str:
    from huggingface_hub import HfApi, errors

    try:
        return str(HfApi().resolve_revision(name, revision=revision).resolved)
    except errors.RevisionNotFoundError as error:
        raise LexprobeError(f"{name} has no revision {revision} on the Hub.") from error
    except errors.RepositoryNotFoundError as error:
        raise LexprobeError(
            f"unknown model {name}: it is no file, folder or submission here, "
            "and no Hub model that you can read."
        ) from error
    except Exception as error:  # The Hub's client has no one class for a failed request.
        raise UnavailableError(
            f"{name} is no file, folder or submission here, and the Hub didn't supply it "
            f"({type(error).__name__}). Check the name and the network."
        ) from error
