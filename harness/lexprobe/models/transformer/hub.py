"""A Hub model's files, as a folder in the Hub's cache.

The libraries take a settings file that they failed to download for one that doesn't exist, and then read the
model by other rules. So the files are fetched here, by the commit's listing, and the libraries get a folder.
"""

import json
from contextlib import suppress
from fnmatch import filter as matching
from pathlib import Path, PurePosixPath

from huggingface_hub import get_cached_repo_tree, hf_hub_download, snapshot_download, try_to_load_from_cache
from huggingface_hub.errors import CachedRepoTreeNotFoundError

from lexprobe.errors import UnavailableError
from lexprobe.identity import MODEL_SUFFIXES
from lexprobe.progress import notice
from lexprobe.records import INJECTION_FILE

_SETTINGS_SUFFIXES = MODEL_SUFFIXES - {".safetensors", ".bin"} | {".jinja"}
_WEIGHTS = ("model.safetensors", "model*-of-*.safetensors", "pytorch_model.bin", "pytorch_model-*-of-*.bin")
"""In order of preference. A repository often holds the same weights in several formats."""
_MAIN_FILES = ["modules.json", "config.json"]
_SILENT_IF_MISSING = {
    *(*_MAIN_FILES, "config_sentence_transformers.json", "sentence_bert_config.json"),
    *("tokenizer.json", "tokenizer_config.json", "added_tokens.json", INJECTION_FILE),
}
"""Without one of these the libraries raise no error, and read the model differently."""


def hub_folder(name: str, commit: str | None) -> Path:
    """Needs no network once the files are there."""
    try:
        folder = Path(snapshot_download(name, revision=commit, allow_patterns=_MAIN_FILES))
        for file in _needed_files(name, commit, folder):
            hf_hub_download(name, file, revision=commit)
    except Exception as error:  # The Hub's client has no one class for a failed request.
        if cached := _whole_in_cache(name, commit):
            return cached
        cause = str(error).strip().partition("\n")[0]
        raise UnavailableError(
            f"{name} isn't wholly downloaded, and the Hub didn't supply the rest ({cause}). "
            "Check the network and your access to the model, and try again."
        ) from error
    return folder


def _needed_files(name: str, commit: str | None, folder: Path) -> list[str]:
    """The settings and weights at the top and in a sentence encoder's modules. Weights come last."""
    modules = folder / "modules.json"
    entries = json.loads(modules.read_bytes()) if modules.exists() else []
    module_folders = {entry["path"].partition("/")[0] for entry in entries}
    listed = [PurePosixPath(file.path) for file in get_cached_repo_tree(name, revision=commit)]
    # A Router lists its modules' folders in a file of its own, and names each as in query_0_Transformer.
    files = [
        file
        for file in listed
        if len(file.parts) == 1 or file.parts[0] in module_folders or matching(file.parts[:1], "*_[0-9]*_*")
    ]
    needed = [str(file) for file in files if file.suffix in _SETTINGS_SUFFIXES]
    for parent in sorted({file.parent for file in files}):
        formats = (matching(map(str, files), str(parent / pattern)) for pattern in _WEIGHTS)
        needed += next(filter(None, formats), [])
    return needed


def _whole_in_cache(name: str, commit: str | None) -> Path | None:
    """The cached folder, if it has weights and lacks no file that decides how they are read."""
    modules, config = (try_to_load_from_cache(name, file, revision=commit) for file in _MAIN_FILES)
    main_file = modules if isinstance(modules, str) else config
    if not isinstance(main_file, str):
        return None
    folder = Path(main_file).parent
    if not any(any(folder.rglob(pattern)) for pattern in _WEIGHTS):
        return None
    with suppress(CachedRepoTreeNotFoundError):
        missing = [Path(file) for file in _needed_files(name, commit, folder) if not (folder / file).exists()]
        vital = [f for f in missing if f.name in _SILENT_IF_MISSING or f.suffix in (".safetensors", ".bin")]
        return None if vital else folder
    # It was downloaded without the listing. The cache may still record that modules.json is absent.
    if modules is not None:
        return folder
    architectures = json.loads(Path(main_file).read_bytes()).get("architectures") or [""]
    if architectures[0].endswith(("LM", "LMHeadModel", "ForPreTraining")):
        notice(f"The Hub didn't answer, so {name} is read from the cache, as a language model.")
        return folder
    return None
