"""Loading a Hub model or a checkpoint folder as the kind of model that its weights support."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from pickle import UnpicklingError
from typing import TYPE_CHECKING, Any

import torch
import transformers
from safetensors import SafetensorError
from transformers.models.auto import modeling_auto
from transformers.utils.hub import cached_file

from lexprobe.errors import LexprobeError, UnavailableError
from lexprobe.models.causal import CausalLM
from lexprobe.models.devices import pick_device, room_for_weights
from lexprobe.models.masked import MaskedLM
from lexprobe.models.spec import ModelSpec
from lexprobe.models.transformer import Transformer

if TYPE_CHECKING:
    from lexprobe.models.sentence import SentenceEncoder


@room_for_weights()
def load_checkpoint(spec: ModelSpec) -> "Transformer | SentenceEncoder":
    device = pick_device(spec.options.device)
    options: dict[str, Any] = {
        "revision": spec.revision if spec.origin == "hub" else None,
        "trust_remote_code": spec.options.trust_code,
    }
    dtype = getattr(torch, spec.options.precision)
    with explained(spec.source):
        if spec.pooling is None and is_sentence_encoder(spec.source, options["revision"]):
            from sentence_transformers import SentenceTransformer

            from lexprobe.models.sentence import SentenceEncoder

            encoder = SentenceTransformer(
                spec.source, device=str(device), model_kwargs={"dtype": dtype}, **options
            )
            return SentenceEncoder(encoder.to(dtype), spec)
        config = transformers.AutoConfig.from_pretrained(spec.source, **options)
        if config.is_encoder_decoder:
            raise LexprobeError(f"{spec.source} is an encoder-decoder. Wrap it in an object with embed().")
        tokenizer = transformers.AutoTokenizer.from_pretrained(spec.source, **options)
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise LexprobeError(
                f"{spec.source} has no tokenizer files. Save the tokenizer beside the weights."
            )
        auto, kind = model_classes(config)
        module, report = auto.from_pretrained(
            spec.source, config=config, dtype=dtype, output_loading_info=True, **options
        )
    base = "" if module.base_model is module else f"{module.base_model_prefix}."
    missing = sorted(key for key in report["missing_keys"] if "pooler" not in key)
    if lost := [key for key in missing if key.startswith(base)]:
        raise LexprobeError(
            f"{spec.source} lacks {len(lost)} of its weights, such as {lost[0]}. Save it again."
        )
    if missing:
        head = ".".join(missing[0].split(".")[:-1][:2])
        return Transformer(
            module.base_model.to(device), tokenizer, spec, f"has no {_HEADS[kind]} ({head}.* is missing)"
        )
    if kind is MaskedLM and tokenizer.mask_token is None:
        return Transformer(module.base_model.to(device), tokenizer, spec, "has no mask token")
    return kind(module.to(device), tokenizer, spec, "has no language-model head")


_HEADS: dict[type[Transformer], str] = {MaskedLM: "masked-LM head", CausalLM: "language-model head"}


def model_classes(config: transformers.PreTrainedConfig) -> tuple[Any, type[Transformer]]:
    """BERT and its kin have both heads in the library; the checkpoint says if it is a decoder."""
    own_code = getattr(config, "auto_map", {})
    masked = (
        config.model_type in modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES
        or "AutoModelForMaskedLM" in own_code
    )
    if masked and not getattr(config, "is_decoder", False):
        return transformers.AutoModelForMaskedLM, MaskedLM
    if (
        config.model_type in modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
        or "AutoModelForCausalLM" in own_code
    ):
        return transformers.AutoModelForCausalLM, CausalLM
    return transformers.AutoModel, Transformer


def is_sentence_encoder(source: str, revision: Any) -> bool:
    """An injected model has sentence-transformers' files too, but is read by its baseline's rule."""

    def find(name: str) -> str | None:
        return cached_file(source, name, revision=revision, _raise_exceptions_for_missing_entries=False)

    if not find("modules.json"):
        return False
    marker = find("lexprobe.json")
    return not marker or json.loads(Path(marker).read_bytes()).get("reading") != "word"


@contextmanager
def explained(source: str) -> Iterator[None]:
    """Silence the library's report of unused weights, and turn its errors into one message."""
    logging = transformers.logging
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError, SafetensorError, UnpicklingError) as error:
        cause = str(error).strip().partition("\n")[0]
        if "trust_remote_code" in str(error):
            raise LexprobeError(f"{source} needs its own code. If you trust it, add --trust-code.") from error
        raise (UnavailableError if isinstance(error, OSError) else LexprobeError)(
            f"{source} can't be loaded: {cause}"
        ) from error
    finally:
        logging.set_verbosity(verbosity)
