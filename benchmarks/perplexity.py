"""Masked-word perplexity of some masked LMs on the same masks of a corpus, by transformers' own pass.

    python benchmarks/perplexity.py wikipedia/enwiki-2015-AD.txt.xz google-bert/bert-base-uncased injected

The models must share a tokenizer. Changes are against the first, with a 95% interval over the texts.
"""

from typing import Annotated

import numpy as np
import torch
import typer
from lexprobe.extraction.corpus import Corpus
from lexprobe.files import digest
from lexprobe.rendering.tables import Table, as_text
from transformers import AutoModelForMaskedLM, AutoTokenizer

_PARAGRAPHS_READ = 20_000
_SHORTEST_PARAGRAPH = 200
"""In characters. Shorter ones are mostly headings."""
_MASKED_SHARE = 0.15


@torch.inference_mode()
def text_losses(name: str, texts: list[str], longest: int) -> np.ndarray:
    """For each text, the total loss of its masked tokens and their number."""
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForMaskedLM.from_pretrained(name)
    random, rows = np.random.default_rng(0), []
    for text in texts:
        ids = tokenizer(text, truncation=True, max_length=longest, return_tensors="pt")["input_ids"]
        inner = np.arange(1, ids.shape[1] - 1)
        masks = random.choice(inner, round(_MASKED_SHARE * len(inner)), replace=False)
        hidden = ids[0, masks]
        ids[0, masks] = tokenizer.mask_token_id
        loss = torch.nn.functional.cross_entropy(model(ids).logits[0, masks], hidden, reduction="sum")
        rows.append((float(loss), len(masks)))
    return np.array(rows)


def main(
    corpus: str,
    models: list[str],
    paragraphs: int = 150,
    longest: Annotated[int, typer.Option(help="In tokens.")] = 128,
) -> None:
    read = Corpus([corpus], limit=_PARAGRAPHS_READ).paragraphs()
    texts = sorted((text for text in read if len(text) >= _SHORTEST_PARAGRAPH), key=digest)[:paragraphs]
    samples = np.random.default_rng(0).integers(len(texts), size=(2000, len(texts)))
    measured = [text_losses(name, texts, longest).T for name in models]
    rows = []
    for name, (losses, counts) in zip(models, measured, strict=True):
        rises = losses - measured[0][0]
        low, high = np.expm1(np.quantile(rises[samples].sum(1) / counts[samples].sum(1), [0.025, 0.975]))
        perplexity, change = np.exp(losses.sum() / counts.sum()), np.expm1(rises.sum() / counts.sum())
        rows.append([name, f"{perplexity:.2f}", f"{change:+.1%}", f"[{low:+.1%}, {high:+.1%}]"])
    print(as_text(Table(["Model", "Perplexity", "Change", "95% interval"], rows)))


if __name__ == "__main__":
    typer.run(main)
