"""A LoRA adapter, merged into its base in memory. It is then read like any other checkpoint."""

import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from transformers import PreTrainedModel

from lexprobe.errors import LexprobeError
from lexprobe.identity import model_files

_WRAPPER = "base_model.model."
"""What peft puts before the name of each weight."""
_TASK_HEADS = {"classifier", "pre_classifier", "score", "qa_outputs", "pooler", "head"}
"""Trained along with an adapter for classification. No method reads them."""


@contextmanager
def base_with_settings(base: Path, adapter: Path) -> Iterator[Path]:
    """A folder of links: the base's weights, under the adapter's tokenizer and pooling where it has any.

    Given the adapter's own folder, the libraries would fetch whatever its base is by now, and not the
    revision that the result records.
    """
    has_modules = (adapter / "modules.json").exists()
    files = {f.relative_to(base): f for f in model_files(base) if f.parent == base or not has_modules}
    for file in model_files(adapter):
        if not file.name.startswith("adapter_") and file != adapter / "config.json":
            files[file.relative_to(adapter)] = file
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for name, file in files.items():
            link = Path(folder, name)
            link.parent.mkdir(parents=True, exist_ok=True)
            try:
                link.symlink_to(file)
            except OSError:  # Windows allows links only in developer mode.
                shutil.copyfile(file, link)
        yield Path(folder)


def merge_adapter(module: PreTrainedModel, adapter: str) -> set[str]:
    """Change `module` in place. Gives the names of the weights that the adapter holds whole."""
    import peft

    config = peft.LoraConfig.from_pretrained(adapter)
    assert isinstance(config, peft.LoraConfig)
    # With megatron_config, peft would import a module that the file names.
    config.task_type = config.megatron_config = config.base_model_name_or_path = None
    weights = peft.load_peft_weights(adapter, device="cpu")
    _fit_embeddings(module, weights)
    # It may have been trained on the body alone, or under another head than this one.
    body = f"{_WRAPPER}{module.base_model_prefix}."
    has_head = module is not module.base_model and any(key.startswith(body) for key in weights)
    if not has_head:
        weights = {key.replace(body, _WRAPPER, 1): value for key, value in weights.items()}
    with warnings.catch_warnings(action="ignore"):  # They are of training, and of the ties that are cut here.
        wrapped = peft.PeftModel(module if has_head else module.base_model, config)
        report: Any = peft.set_peft_model_state_dict(wrapped, weights)
        lost = [k for k in report.missing_keys if ".lora_" in k and (k.startswith(body) or not has_head)]
        unused = [key for key in report.unexpected_keys if _TASK_HEADS.isdisjoint(key.split("."))]
        if misfit := min(unused or [key for key in lost if "pooler" not in key], default=None):
            raise LexprobeError(
                f"{adapter} doesn't fit its base model, at {misfit.removeprefix(_WRAPPER)}. Check "
                "base_model_name_or_path in its adapter_config.json, or save the adapter again."
            )
        _untie(module)
        wrapped.merge_and_unload(safe_merge=True)
    module.requires_grad_()
    return {key.removeprefix(_WRAPPER).replace(".base_layer", "") for key in weights if has_head}


def _fit_embeddings(module: PreTrainedModel, weights: dict[str, torch.Tensor]) -> None:
    """An adapter that was trained with added tokens holds the longer table."""
    table = module.get_input_embeddings()
    name = next(name for name, part in module.base_model.named_modules() if part is table)
    for key, saved in weights.items():
        if key.replace(".base_layer", "").endswith(f".{name}.weight"):
            module.resize_token_embeddings(len(saved), mean_resizing=False)


def _untie(module: PreTrainedModel) -> None:
    """A change to the embeddings must not reach a head that shares their weights, nor the other way round."""
    layers = module.get_output_embeddings(), module.get_input_embeddings()
    head: Any = getattr(layers[0], "base_layer", layers[0])
    table: Any = getattr(layers[1], "base_layer", layers[1])
    is_adapted = (head, table) != layers
    if head is not None and is_adapted and head.weight is table.weight:
        head.weight = torch.nn.Parameter(head.weight.detach().clone())
        module.config.tie_word_embeddings = False
