"""From what a user typed to a pinned spec, without torch; and from a spec to a model."""

import json
import re
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from lexprobe.errors import LexprobeError, UnavailableError
from lexprobe.files import digest
from lexprobe.identity import ADAPTER_FILE, Stamp, files_hash, stamps
from lexprobe.models.loaded import LoadedModel
from lexprobe.models.plugin import PlugIn, import_model
from lexprobe.models.spec import ModelInfo, ModelSpec
from lexprobe.models.static import StaticVectors, is_vectors_file
from lexprobe.records import SERVED
from lexprobe.user_code import is_reference

_COMMIT = re.compile(r"[0-9a-f]{40}")
_HUB_ID = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")


def locate(name: str, folder: Path, revision: str | None = None, base: ModelSpec | None = None) -> ModelSpec:
    """Find and pin a model. A path is relative to `folder`; a given `revision` has to match.

    `base` stands in for the one that a LoRA adapter names.
    """
    if name == "none":
        return ModelSpec("none", name, name)
    path = (folder / Path(name).expanduser()).absolute()
    if path.exists():
        if path.is_dir() and not is_model_folder(path):
            raise LexprobeError(f"{name} has no config.json. Give the folder that save_pretrained wrote.")
        if (path / ADAPTER_FILE).is_file():
            base = base or _base_of(name, path)
        spec = ModelSpec("folder" if path.is_dir() else "vectors", str(path), _hash(path, base), base=base)
        if revision not in (None, spec.revision):
            raise LexprobeError(
                f"{name} has changed: its hash is {spec.revision}, and the submission's revision is "
                f"{revision}. Restore the files, or remove the revision and submit it again."
            )
        return spec
    if name.startswith(SERVED):
        raise LexprobeError(f"{name} is a served model, and this needs a checkpoint's weights.")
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
        return PlugIn(import_model(spec.source), spec.prefix, spec.options.batch_size)
    if spec.origin == "served":
        from lexprobe.models.served import ServedModel

        return ServedModel(spec)
    from lexprobe.models.transformer.checkpoints import load_checkpoint

    return load_checkpoint(spec)


class PinnedFiles:
    """Watches a local model's files. They may be read long after they were hashed."""

    def __init__(self, spec: ModelSpec) -> None:
        self._path = Path(spec.source) if spec.origin in ("folder", "vectors") else None
        self._spec = spec
        self._base = PinnedFiles(spec.base) if spec.base else None
        self._stamps: list[Stamp] = stamps(self._path) if self._path else []

    def have_changed(self) -> bool:
        """Files that are gone have not: a loaded model keeps them open."""
        if self._base and self._base.have_changed():
            return True
        if not (self._path and self._path.exists()) or (current := stamps(self._path)) == self._stamps:
            return False
        if _hash(self._path, self._spec.base) != self._spec.revision:
            return True
        self._stamps = current
        return False


def is_model_folder(path: Path) -> bool:
    return any((path / name).is_file() for name in ("config.json", "modules.json", ADAPTER_FILE))


def _hash(path: Path, base: ModelSpec | None) -> str:
    return digest(files_hash(path), base.revision) if base else files_hash(path)


def _base_of(name: str, adapter: Path) -> ModelSpec:
    """As in peft, a relative path starts from the working folder."""
    if any(adapter.glob("model*.safetensors")) or any(adapter.glob("pytorch_model*.bin")):
        raise LexprobeError(
            f"{name} holds both an adapter and a whole model, which merge_and_unload() may have made of it. "
            "Give each its own folder."
        )
    try:
        config = json.loads((adapter / ADAPTER_FILE).read_bytes())
        kind, base = config["peft_type"], config["base_model_name_or_path"]
    except (ValueError, KeyError, TypeError):
        raise LexprobeError(f"{name} has a damaged {ADAPTER_FILE}. Save the adapter again.") from None
    if kind != "LORA":
        raise LexprobeError(
            f"{name} is a {kind} adapter, and only LoRA is loaded. Save what merge_and_unload() gives, "
            "or wrap the model in an object with embed() or fill_mask()."
        )
    if not any((adapter / f"adapter_model.{suffix}").is_file() for suffix in ("safetensors", "bin")):
        raise LexprobeError(f"{name} has no adapter_model.safetensors. Save the adapter again.")
    if not find_spec("peft"):
        raise UnavailableError(f'{name} is a LoRA adapter, which needs peft: pip install "lexprobe[lora]"')
    advice = f"Set base_model_name_or_path in its {ADAPTER_FILE} to the base model's folder or Hub id."
    if base and isinstance(base, str) and not Path(base, ADAPTER_FILE).expanduser().exists():
        try:
            found = locate(base, Path(), None if Path(base).exists() else config.get("revision"))
        except LexprobeError as error:
            raise type(error)(
                f"{name} is a LoRA adapter whose base can't be had: {error}\n{advice}"
            ) from error
        if found.is_checkpoint:
            return found
    raise LexprobeError(f"{name} is a LoRA adapter whose base, {base!r}, is no whole checkpoint. {advice}")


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
