"""The one loader of transformers, for scoring and for injection. It refuses a model that is broken."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unittest.mock import patch

import torch
import transformers
from transformers import PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase
from transformers.models.auto import modeling_auto

from lexprobe.errors import LexprobeError, UnavailableError
from lexprobe.identity import ADAPTER_FILE
from lexprobe.models.loaded import LoadedModel
from lexprobe.models.spec import ModelSpec
from lexprobe.models.transformer import soundness
from lexprobe.models.transformer.causal import CausalLM
from lexprobe.models.transformer.devices import is_out_of_memory, pick_device
from lexprobe.models.transformer.hub import hub_folder
from lexprobe.models.transformer.lora import base_with_settings, merge_adapter
from lexprobe.models.transformer.masked import MaskedLM
from lexprobe.models.transformer.model import Transformer
from lexprobe.records import INJECTION_FILE

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

_HEADS: dict[type[Transformer], str] = {MaskedLM: "masked-LM head", CausalLM: "language-model head"}
_WITH_REPORT = {"output_loading_info": True, "ignore_mismatched_sizes": True}
"""Makes from_pretrained list the weights that are missing or of the wrong size, for check_whole to name."""


@dataclass(frozen=True)
class Checkpoint:
    """A transformer, with its language-model head only if that can be used."""

    module: PreTrainedModel
    tokenizer: PreTrainedTokenizerBase
    kind: type[Transformer]
    lacks: str = "has no language-model head"


def load_checkpoint(spec: ModelSpec) -> LoadedModel:
    with explaining_errors(spec.source):
        found = read_checkpoint(spec)
        if isinstance(found, Checkpoint):
            return found.kind(found.module, found.tokenizer, spec, found.lacks)
        from lexprobe.models.transformer.sentence import SentenceEncoder

        return SentenceEncoder(found, spec)


def read_checkpoint(spec: ModelSpec, attention: str | None = None) -> "Checkpoint | SentenceTransformer":
    """The library's own objects, on their device. Call it within `explaining_errors`."""
    if spec.base:
        with base_with_settings(_folder(spec.base), Path(spec.source)) as folder:
            return _read_folder(folder, spec, attention)
    return _read_folder(_folder(spec), spec, attention)


def _folder(spec: ModelSpec) -> Path:
    folder = hub_folder(spec.source, spec.revision) if spec.origin == "hub" else Path(spec.source)
    if (folder / ADAPTER_FILE).exists():  # Its commit would not pin its base.
        raise LexprobeError(
            f"{spec.source} is an adapter, which is loaded only from a folder. "
            f"Run `hf download {spec.source} --local-dir FOLDER`, and give that."
        )
    return folder


def _read_folder(folder: Path, spec: ModelSpec, attention: str | None) -> "Checkpoint | SentenceTransformer":
    device = pick_device(spec.options.device)
    options = {"dtype": getattr(torch, spec.options.precision), "attn_implementation": attention}
    # An injected transformer has sentence-transformers' files too, but is read as its base model was.
    has_modules = spec.pooling is None and (folder / "modules.json").exists()
    if has_modules and _setting(folder / INJECTION_FILE, "reading") != "word":
        encoder = _read_sentence_encoder(folder, spec, options)
        _place(encoder, spec, device)
        return encoder
    checkpoint = _read_transformer(folder, spec, options)
    _place(checkpoint.module, spec, device)
    return checkpoint


@contextmanager
def explaining_errors(source: str) -> Iterator[None]:
    """Silence the library's report of unused weights, and turn its errors into one message."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except LexprobeError:
        raise
    except Exception as error:  # A damaged file or an unusual architecture can fail in any way.
        kind = UnavailableError if isinstance(error, OSError) else LexprobeError
        raise kind(f"{source} {_explanation(error)}") from error
    finally:
        transformers.logging.set_verbosity(verbosity)


def _place(module: torch.nn.Module, spec: ModelSpec, device: torch.device) -> None:
    module.to(device).eval()
    if spec.origin == "folder" and device.type == "cpu":
        # The library maps the weights' file, so saving over it would change them or crash the process.
        for weights in module.parameters():
            weights.data = weights.data.clone()
    soundness.check_finite(spec.source, module)


def _explanation(error: Exception) -> str:
    if is_out_of_memory(error):
        return "doesn't fit in the device's memory. Try --precision bfloat16 or --device cpu."
    if "trust_remote_code" in str(error):
        return "needs its own code. If you trust it, add --trust-code."
    cause = str(error).strip().partition("\n")[0].rstrip(".")
    return (
        f"can't be loaded ({type(error).__name__}: {cause}). Save or download it again. "
        "If it is an unusual kind of model, wrap it in an object with embed()."
    )


def _setting(path: Path, key: str) -> object:
    return json.loads(path.read_bytes()).get(key) if path.exists() else None


def _read_sentence_encoder(folder: Path, spec: ModelSpec, options: dict[str, Any]) -> "SentenceTransformer":
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.base.modules import Transformer as TransformerModule

    # The library would drop the modules of any other type, and put mean pooling in their place.
    saved_as = _setting(folder / "config_sentence_transformers.json", "model_type")
    if saved_as not in (None, "SentenceTransformer"):
        raise LexprobeError(
            f"{spec.source} is a {saved_as}, which gives no single dense vector for a word. "
            "Add --pooling word to read its transformer alone, or wrap it in an object with embed()."
        )
    with _checking_each_transformer(spec.source) as missing:
        encoder = SentenceTransformer(
            str(folder), device="cpu", trust_remote_code=spec.options.trust_code, model_kwargs=options
        )
    for module in [module for module in encoder.modules() if isinstance(module, TransformerModule)]:
        if spec.base:
            merge_adapter(module.model, spec.source)
        if module.tokenizer is not None:
            soundness.check_tokenizer(spec.source, module.tokenizer, module.model)
    encoder.to(options["dtype"])
    if missing:
        soundness.check_pooler_unread(
            spec.source, missing, lambda: encoder.encode("oak", show_progress_bar=False)
        )
    return encoder


@contextmanager
def _checking_each_transformer(source: str) -> Iterator[list[torch.Tensor]]:
    """sentence-transformers doesn't pass on which weights were missing, so its loads are intercepted."""
    load = vars(PreTrainedModel)["from_pretrained"].__func__
    missing: list[torch.Tensor] = []

    def checked(*args: object, output_loading_info: bool = False, **options: object) -> object:
        _refuse_quantised(source, options.get("config"))
        module, report = load(*args, **options | _WITH_REPORT)
        soundness.check_whole(source, report["missing_keys"], report)
        missing.extend(weights for key, weights in module.named_parameters() if key in report["missing_keys"])
        return (module, report) if output_loading_info else module

    with patch.object(PreTrainedModel, "from_pretrained", classmethod(checked)):
        yield missing


def _read_transformer(folder: Path, spec: ModelSpec, options: dict[str, Any]) -> Checkpoint:
    source, trusted = spec.source, spec.options.trust_code
    if not (folder / "config.json").exists():
        raise LexprobeError(
            f"{source} has no transformer at its top. If it is a sentence encoder, leave out --layer and "
            "--pooling, or give the subfolder that holds its transformer."
        )
    config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=trusted)
    _refuse_quantised(source, config)
    auto, kind = _model_classes(source, config)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=trusted)
    options = options | _WITH_REPORT
    module, report = auto.from_pretrained(folder, config=config, trust_remote_code=trusted, **options)
    body = module.base_model
    prefix = "" if body is module else f"{module.base_model_prefix}."
    soundness.check_whole(source, [key for key in report["missing_keys"] if key.startswith(prefix)], report)
    missing = set(report["missing_keys"]) - (merge_adapter(module, source) if spec.base else set())
    if kind is Transformer:
        # CLIP and its kin pair a text model with one for images.
        module = body = getattr(module, "text_model", module)
    soundness.check_tokenizer(source, tokenizer, body)
    if lacks := _unusable_head(module, tokenizer, kind, missing):
        return Checkpoint(body, tokenizer, Transformer, lacks)
    return Checkpoint(module, tokenizer, kind)


def _unusable_head(
    module: PreTrainedModel,
    tokenizer: PreTrainedTokenizerBase,
    kind: type[Transformer],
    missing: Iterable[str],
) -> str | None:
    if key := min((key for key in missing if "pooler" not in key), default=None):
        head = ".".join(key.split(".")[:-1][:2])
        return f"has no {_HEADS[kind]} ({head}.* is missing)"
    if kind is MaskedLM and tokenizer.mask_token is None:
        return "has no mask token"
    if kind is CausalLM and not soundness.reads_left_to_right(module):
        return "neither fills a mask nor reads left to right"
    return None


def _model_classes(source: str, config: PreTrainedConfig) -> tuple[Any, type[Transformer]]:
    """BERT and its kin have both heads in the library; the checkpoint says if it is a decoder."""
    if any(name.endswith("T5EncoderModel") for name in config.architectures or ()):
        return transformers.AutoModelForTextEncoding, Transformer
    if config.is_encoder_decoder:
        raise LexprobeError(f"{source} is an encoder-decoder. Wrap it in an object with embed().")
    name, custom = config.model_type, getattr(config, "auto_map", {})
    masked = name in modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES or "AutoModelForMaskedLM" in custom
    if masked and not getattr(config, "is_decoder", False):
        return transformers.AutoModelForMaskedLM, MaskedLM
    if name in modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES or "AutoModelForCausalLM" in custom:
        return transformers.AutoModelForCausalLM, CausalLM
    return transformers.AutoModel, Transformer


def _refuse_quantised(source: str, config: object) -> None:
    if getattr(config, "quantization_config", None):
        raise LexprobeError(
            f"{source} is quantised, so it can't be run at the precision that a result records. "
            "Give the unquantised model, or wrap this one in an object with embed() or fill_mask()."
        )
