"""An epoch of LexFit on extracted pairs, with the same pooling, loss, batch size, optimiser and precision.

Each side is timed from loaded weights to its last step, without dropout and with the token embeddings frozen.
Their batches differ, and lexprobe spares known partners as negatives, so the losses are only close.
"""

from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from random import Random
from tempfile import mkdtemp

import torch
from lexprobe.injection.encoder import has_bfloat16, load_encoder
from lexprobe.injection.fine_tuning import fine_tune
from lexprobe.injection.ranking_loss import SCALE, Pair, RankingLoss
from lexprobe.inputs.relations import Relation, read_relations
from lexprobe.models.loading import locate
from lexprobe.records import Recipe

from benchmarks.versus.job import Agreement, Job, Side
from benchmarks.versus.models import device

_PAIRS = Path(__file__).parents[2] / "submissions" / "bert-lexfit-static" / "relations.tsv"
_RECIPE = Recipe(relations=_PAIRS.name, epochs=1)
_TOLERANCE = 0.5


def pairs(_model: str, size: int) -> list[Pair]:
    """The start of an epoch over the whole file, so that words repeat as often as they do in real use."""
    batches = RankingLoss(read_relations(_PAIRS)).epoch(Random(0), _RECIPE.batch_size)
    every = [pair for batch in batches for _, pair in batch]
    if size > len(every):
        raise SystemExit(f"error: this job has {len(every):,} inputs, not {size:,}. Lower --size.")
    return every[:size]


def ours(name: str, some: Sequence[Pair]) -> Callable[[], float]:
    encoder = load_encoder(locate(name, Path()))

    def work() -> float:
        encoder.prepare(sorted({word for pair in some for word in pair}))
        return fine_tune(encoder, [Relation(*pair) for pair in some], _RECIPE, Path(mkdtemp(), "checkpoint"))

    return work


def trainer(name: str, some: Sequence[Pair]) -> Callable[[], float]:
    from datasets import Dataset
    from sentence_transformers import SentenceTransformer, SentenceTransformerTrainer
    from sentence_transformers import SentenceTransformerTrainingArguments as Arguments
    from sentence_transformers.sentence_transformer.losses import MultipleNegativesRankingLoss

    folder, place = mkdtemp(), torch.device(device())
    load_encoder(locate(name, Path())).save(Path(folder))
    model = SentenceTransformer(folder, device=str(place))
    assert model.transformers_model
    model.transformers_model.get_input_embeddings().requires_grad_(False)
    for module in model.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0
    arguments = Arguments(
        folder,
        num_train_epochs=_RECIPE.epochs,
        per_device_train_batch_size=_RECIPE.batch_size,
        learning_rate=_RECIPE.learning_rate,
        max_grad_norm=0,
        bf16=has_bfloat16(place),
        use_cpu=place.type == "cpu",
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    loss = MultipleNegativesRankingLoss(
        model, SCALE, directions=("query_to_doc", "doc_to_query"), partition_mode="per_direction"
    )
    table = Dataset.from_list([{"anchor": first, "positive": second} for first, second in some])
    ready = SentenceTransformerTrainer(model, arguments, table, loss=loss)

    def work() -> float:
        with redirect_stdout(None):
            return float(ready.train().training_loss)

    return work


def close_losses(first: float, second: float) -> Agreement:
    return Agreement(abs(first - second) <= _TOLERANCE * second, f"mean loss {second:.2f}, ours {first:.2f}")


JOB = Job(
    unit="pairs",
    usual=512,
    inputs=pairs,
    sides=(Side("lexprobe", ours), Side("SentenceTransformerTrainer", trainer)),
    agreement=close_losses,
    target=2,
)
