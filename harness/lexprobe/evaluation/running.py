"""Running one trial: answers, timing and provenance, or the same evaluation from the cache."""

import gc
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib.metadata import version

from lexprobe.cache.store import key_of
from lexprobe.evaluation.judging import assemble, predictions_of
from lexprobe.evaluation.layers import layer_scores
from lexprobe.evaluation.planning import Job
from lexprobe.evaluation.provenance import Machine, machine_of
from lexprobe.evaluation.training_overlap import TrainingPairs
from lexprobe.protocols import Answer, Evaluation
from lexprobe.records import Items, Provenance, Result, Throughput
from lexprobe.scoring.task import Example


def run_trial(trial: Job, *, predictions: bool = False) -> Evaluation:
    """With `predictions`, the evaluation holds each query's answer too."""
    contender, sitting, method = trial.contender, trial.sitting, trial.method
    task = (sitting.task.spec.model_dump_json(), sitting.task.data_hash, sitting.split, sitting.limit)
    how = (method.name, method.version, method.settings, version("lexprobe"))
    key = key_of(contender.entry.hash, contender.entry.label, task, how)
    answers: Sequence[Answer] = ()

    def compute() -> bytes:
        nonlocal answers
        answers, throughput = _timed_answers(trial)
        evaluation = _evaluation(trial, answers, throughput, machine_of(contender.model))
        return zlib.compress(
            f"{evaluation.result.model_dump_json()}\n{evaluation.items.model_dump_json()}".encode(), 1
        )

    result, items = zlib.decompress(contender.results.remember(key, compute)).split(b"\n")
    named = Result.model_validate_json(result).model_copy(update={"submission": contender.entry.name})
    with _uncollected():
        evaluation = Evaluation(named, Items.model_validate_json(items))
    if predictions:
        answers = answers or method.answer(contender.model, trial.questions, trial.hints)
        return replace(evaluation, predictions=predictions_of(sitting, answers))
    return evaluation


def _timed_answers(trial: Job) -> tuple[Sequence[Answer], Throughput]:
    model, questions, hints = trial.contender.model, trial.questions, trial.hints
    if "embed" in trial.method.needs:
        _ = model.reading  # Choosing a layer is done once per model, and is no part of a task's time.
    trial.method.prepare()
    with model.metered() as meter:
        answers = trial.method.answer(model, questions, hints)
        seconds = meter.seconds(model.backend)
    throughput = Throughput(
        items_per_second=float(f"{len(answers) / seconds:.4g}"),
        sampled=meter.sampled,
    )
    return answers, throughput


@contextmanager
def _uncollected() -> Iterator[None]:
    """Items are many small lists, and each few thousand would set the collector walking all the answers."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@_uncollected()
def _evaluation(
    trial: Job, answers: Sequence[Answer], throughput: Throughput, machine: Machine
) -> Evaluation:
    entry, model, method = trial.contender.entry, trial.contender.model, trial.method
    task, examples = trial.sitting.task, trial.sitting.dataset.examples
    embeds = "embed" in method.needs
    training = TrainingPairs(entry.pairs_file) if entry.pairs_file else None
    provenance = Provenance(
        model=entry.label,
        model_kind=model.kind,
        revision=entry.config.revision,
        submission_hash=entry.hash,
        reading=model.reading if embeds else None,
        task_version=task.spec.version,
        data_hash=task.data_hash,
        method_version=method.version,
        settings=method.settings,
        precision=model.info.precision,
        forward=machine.forward,
        hardware=machine.hardware,
        libraries=machine.libraries,
    )
    chose_layer = embeds and model.info.layers is not None and entry.config.layer is None
    closed = trial.questions.candidates is not None or task.spec.kind in ("choice", "similarity")
    return assemble(
        trial.sitting,
        answers,
        tags=(training.tags(examples) if training else {}) | _token_tags(trial, examples),
        submission=entry.name,
        method=method.name,
        track=entry.track(method.track),
        vocabulary="closed" if closed else "open",
        tuned_on_items=method.tuned and task.spec.overlaps_development,
        layers=layer_scores(model) if chose_layer else {},
        gold_in_training=training.share_of_gold(examples) if training else None,
        throughput=throughput.model_copy(update={"reference_gflops": round(machine.gigaflops, 1)}),
        provenance=provenance,
    )


def _token_tags(trial: Job, examples: Sequence[Example]) -> dict[str, list[str]]:
    """Whether any gold answer is one token of this model, and so within reach of a single mask."""
    model = trial.contender.model
    if trial.sitting.task.spec.kind != "hypernyms" or model.info.layers is None:
        return {}
    gold = sorted({word for example in examples for word in example.gold})
    single = {word for word, count in zip(gold, model.count_tokens(gold), strict=True) if count == 1}
    return {"gold tokens": ["several" if single.isdisjoint(example.gold) else "one" for example in examples]}
