"""The five likeliest entries for each prompt's mask."""

import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import numpy as np
from lexprobe.protocols import MASK, Ranking
from lexprobe.scoring.catalog import find_task

from benchmarks.versus.job import BERT, Agreement, Job, Side, spread
from benchmarks.versus.models import WARM_UP, device, plain, uncached
from benchmarks.versus.products import Counted, counted

_TEMPLATES = ("a [MASK], such as {}.", "A {} is a type of [MASK].", "My favorite [MASK] is {}.")
_BATCH = 64
_TOP = 5

Work = Callable[[], Sequence[Ranking]]


def prompts(_model: str, size: int) -> list[str]:
    """Distinct prompts, from the paper's templates and the terms of the bundled hypernym tasks."""
    terms = {example.query.term for example in find_task("wordnet-categories").load("test").examples}
    terms |= {example.query.term for example in find_task("wordnet-hypernyms").load("test").examples}
    return spread([template.format(term) for template in _TEMPLATES for term in sorted(terms)], size)


def ours(name: str, texts: list[str], precision: str = "float32") -> Callable[[], Counted]:
    model = uncached(name, precision=precision)
    model.fill_mask(WARM_UP)
    return counted(lambda: model.fill_mask(texts, _TOP))


def loop(name: str, texts: list[str]) -> Work:
    model, tokenizer = plain(name)

    def logits(batch: Any) -> Any:
        batch = batch.to(model.device)
        return model(**batch).logits[batch["input_ids"] == tokenizer.mask_token_id]

    return _sorted_batches(tokenizer, texts, partial(_from_logits, tokenizer, logits))


def pipeline(name: str, texts: list[str]) -> Work:
    import transformers

    model, tokenizer = plain(name)
    fill = transformers.pipeline("fill-mask", model, tokenizer=tokenizer, device=model.device, top_k=_TOP)

    def answer(batch: list[str]) -> list[Ranking]:
        found = fill(batch, batch_size=_BATCH)
        return [
            [(entry["token_str"], np.log(entry["score"])) for entry in row]
            for row in (found if len(batch) > 1 else [found])
        ]

    return _sorted_batches(tokenizer, texts, answer)


def minicons(name: str, texts: list[str]) -> Work:
    from minicons.scorer import MaskedLMScorer

    model, tokenizer = plain(name)
    scorer = MaskedLMScorer(model, device(), tokenizer)

    def answer(batch: list[str]) -> list[Ranking]:
        # It takes a whole sentence, and the word in it to mask.
        queries = [(text.replace(tokenizer.mask_token, "stopgap"), "stopgap") for text in batch]
        return _top(tokenizer, scorer.cloze_distribution(queries))

    return _sorted_batches(tokenizer, texts, answer)


def onnx_runtime(name: str, texts: list[str]) -> Work:
    import torch

    session, tokenizer = _onnx_session(name), plain(name)[1]

    def logits(batch: Any) -> Any:
        ids = batch["input_ids"].numpy()
        slots = np.flatnonzero(ids == tokenizer.mask_token_id)
        feed = {"ids": ids, "mask": batch["attention_mask"].numpy(), "slots": slots}
        return torch.from_numpy(session.run(None, feed)[0])

    return _sorted_batches(tokenizer, texts, partial(_from_logits, tokenizer, logits))


@cache
def _onnx_session(name: str) -> Any:
    """Exported with its head at the masks alone, and with ONNX Runtime's fusions for transformers."""
    import onnxruntime
    import torch
    from onnxruntime.transformers.optimizer import optimize_model
    from transformers import AutoModelForMaskedLM

    class AtMasks(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = AutoModelForMaskedLM.from_pretrained(name, attn_implementation="eager")

        def forward(self, ids: Any, mask: Any, slots: Any) -> Any:
            def narrow(_module: Any, _inputs: Any, output: Any) -> None:
                output.last_hidden_state = output.last_hidden_state.flatten(0, 1)[slots][None]

            with self.model.base_model.register_forward_hook(narrow):
                return self.model(input_ids=ids, attention_mask=mask).logits[0]

    path = str(Path(mkdtemp(), "model.onnx"))
    axes = {"ids": {0: "batch", 1: "length"}, "mask": {0: "batch", 1: "length"}, "slots": {0: "batch"}}
    example = torch.full((2, 4), 5), torch.tensor([[1, 1, 1, 1], [1, 1, 1, 0]]), torch.tensor([1, 5])
    torch.onnx.export(
        AtMasks().eval(), example, path, input_names=list(axes), dynamic_axes=axes, dynamo=False
    )
    config = plain(name)[0].config
    fused = optimize_model(path, "bert", config.num_attention_heads, config.hidden_size, opt_level=0)
    fused.save_model_to_file(path)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def _sorted_batches(tokenizer: Any, texts: list[str], answer: Callable[[list[str]], list[Ranking]]) -> Work:
    """Every peer gets batches of 64 sorted by length, under inference mode."""
    import torch

    @torch.inference_mode()
    def run(texts: list[str]) -> list[Ranking]:
        texts = [text.replace(MASK, tokenizer.mask_token) for text in texts]
        order = np.argsort([len(ids) for ids in tokenizer(texts)["input_ids"]], kind="stable")
        rankings = {}
        for start in range(0, len(texts), _BATCH):
            members = order[start : start + _BATCH]
            rankings.update(zip(members, answer([texts[member] for member in members]), strict=True))
        return [rankings[index] for index in range(len(texts))]

    run(WARM_UP)
    return partial(run, texts)


def _from_logits(tokenizer: Any, logits: Callable[[Any], Any], batch: list[str]) -> list[Ranking]:
    return _top(tokenizer, logits(tokenizer(batch, padding=True, return_tensors="pt")).log_softmax(-1))


def _top(tokenizer: Any, log_probs: Any) -> list[Ranking]:
    top = log_probs.topk(_TOP)
    return [
        list(zip(tokenizer.batch_decode([[each] for each in ids]), scores, strict=True))
        for ids, scores in zip(top.indices.tolist(), top.values.tolist(), strict=True)
    ]


def same_top(first: Counted, second: Counted | Sequence[Ranking]) -> Agreement:
    """By their letters and digits, since libraries mark a piece of a word each in its own way."""
    ours, theirs = (
        [[re.sub(r"[\W_]", "", word) for word, _ in ranking] for ranking in rankings]
        for rankings in (first.answers, second.answers if isinstance(second, Counted) else second)
    )
    share = np.mean([one == other for one, other in zip(ours, theirs, strict=True)])
    return Agreement(bool(share >= 0.995), f"same top {_TOP} on {share:.1%}")


JOB = Job(
    unit="prompts",
    usual=400,
    inputs=prompts,
    sides=(
        Side("lexprobe", ours),
        Side("length-sorted loop", loop),
        Side("ONNX Runtime", onnx_runtime),
        Side("fill-mask pipeline", pipeline, extra=True),
        Side("minicons", minicons, extra=True),
        Side("lexprobe, bfloat16", partial(ours, precision="bfloat16"), extra=True, approximate=True),
    ),
    agreement=same_top,
    target=3,
    models=(
        BERT,
        "distilbert/distilbert-base-uncased",
        "FacebookAI/roberta-base",
        "FacebookAI/xlm-roberta-base",
        "answerdotai/ModernBERT-base",
    ),
    operations=lambda answers: answers.operations,
)
