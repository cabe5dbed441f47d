import json
from random import Random

import lexprobe
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from lexprobe import LexprobeError
from lexprobe.injection import graded_loss
from lexprobe.injection.encoder import load_encoder
from lexprobe.injection.graded_loss import GradedLoss
from lexprobe.injection.packing import fastest_forward, pack, packed_forward, padded_forward
from lexprobe.injection.ranking_loss import SCALE, RankingLoss
from lexprobe.inputs.relations import Relation
from lexprobe.models.spec import ModelSpec
from safetensors.torch import load_file

PAIRS = {"robin": "bird", "oak": "tree", "cat": "dog", "trout": "fish", "ice cream": "zq", "guitar": "tool"}
QUICK = {"epochs": 30, "learning_rate": 3e-3}
LEXFIT = {"objective": "lexfit"}


@pytest.fixture
def pairs(tmp_path):
    path = tmp_path / "pairs.tsv"
    path.write_text("word1\tword2\tscore\n" + "".join(f"{a}\t{b}\t1\n" for a, b in PAIRS.items()))
    return path


def found_partners(folder, **reading):
    model = lexprobe.load_model(folder, **reading)
    first, second = (
        torch.nn.functional.normalize(torch.tensor(model.embed(list(words))))
        for words in (PAIRS, PAIRS.values())
    )
    return ((first @ second.T).argmax(1) == torch.arange(len(PAIRS))).sum().item()


def same_weights(*folders):
    first, second = (load_file(folder / "model.safetensors") for folder in folders)
    return all(torch.equal(first[name], second[name]) for name in first)


@pytest.mark.parametrize(
    ("architecture", "objective"),
    [("bert", "lexfit"), ("bert", "graded"), ("roberta", "lexfit"), ("distilbert", "graded")],
)
def test_training_brings_each_pair_together(checkpoint, pairs, tmp_path, architecture, objective):
    out = lexprobe.inject(checkpoint(architecture), pairs, tmp_path / "out", objective=objective, **QUICK)
    assert found_partners(checkpoint(architecture), layer=3) < found_partners(out, layer=3) == len(PAIRS)


@pytest.mark.parametrize("layers", [None, 2])
def test_the_output_loads_in_both_libraries_and_keeps_its_head(checkpoint, pairs, tmp_path, layers):
    from sentence_transformers import SentenceTransformer
    from transformers import AutoModelForMaskedLM

    out = lexprobe.inject(checkpoint(), pairs, tmp_path / "out", train_layers=layers, **LEXFIT)
    model, report = AutoModelForMaskedLM.from_pretrained(out, output_loading_info=True)
    assert not report["missing_keys"] and model.config.num_hidden_layers == 3
    ours = lexprobe.load_model(out, layer=layers or 3)
    assert ours.kind == "masked-lm"
    words = ["robin", "ice cream"]
    np.testing.assert_allclose(SentenceTransformer(str(out)).encode(words), ours.embed(words), atol=1e-4)


def test_only_the_lowest_layers_change_when_asked(checkpoint, pairs, tmp_path):
    out = lexprobe.inject(checkpoint(), pairs, tmp_path / "out", train_layers=1, **LEXFIT)
    before, after = (load_file(folder / "model.safetensors") for folder in (checkpoint(), out))
    changed = [name for name in before if not torch.equal(before[name], after[name])]
    assert changed and all("layer.0." in name or "embeddings." in name for name in changed)
    assert not any("word_embeddings" in name for name in changed)


def test_a_head_that_the_base_lacks_is_not_made_up(checkpoint, pairs, tmp_path):
    out = lexprobe.inject(checkpoint(head=False), pairs, tmp_path / "out", **LEXFIT)
    assert lexprobe.load_model(out).kind == "encoder"


def test_a_sentence_encoder_keeps_its_own_pooling(checkpoint, pairs, tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Pooling, Transformer

    modules = [Transformer(str(checkpoint(head=False))), Pooling(32, "cls")]
    SentenceTransformer(modules=modules).save(str(tmp_path / "base"), create_model_card=False)
    out = lexprobe.inject(tmp_path / "base", pairs, tmp_path / "out", **QUICK, **LEXFIT)
    assert json.loads((out / "lexprobe.json").read_text())["reading"] == "sentence"
    assert found_partners(out) == len(PAIRS)


@pytest.mark.parametrize("objective", ["lexfit", "graded"])
def test_a_stopped_run_resumes_to_the_same_weights(
    checkpoint, pairs, tmp_path, stopped_at, capsys, objective
):
    recipe = {"epochs": 3, "batch_size": 4, "objective": objective, "embedding_learning_rate": 0.01}
    whole = lexprobe.inject(checkpoint(), pairs, tmp_path / "whole", **recipe)
    with stopped_at(4):
        lexprobe.inject(checkpoint(), pairs, tmp_path / "out", **recipe)
    assert not (tmp_path / "out").exists()
    assert same_weights(whole, lexprobe.inject(checkpoint(), pairs, tmp_path / "out", **recipe))
    assert "Resuming after step 4" in capsys.readouterr().err
    assert not list(tmp_path.glob(".*"))
    assert not same_weights(whole, lexprobe.inject(checkpoint(), pairs, tmp_path / "other", seed=1, **recipe))


def test_the_command_never_replaces_another_folder(checkpoint, pairs, tmp_path, cli):
    command = "inject", checkpoint(), pairs, "--out", tmp_path / "out", "--objective", "lexfit"
    assert cli(*command)[0] == 0
    assert "already holds this model" in cli(*command)[2]
    status, _, error = cli(*command, "--seed", 1)
    assert status == 2 and "exists and isn't this model" in error
    assert cli("inject", checkpoint(), pairs, "--out", checkpoint())[0] == 2


@pytest.mark.parametrize(
    ("architecture", "table", "recipe", "message"),
    [
        ("bert", "robin,bird", {}, "1 usable pairs"),
        ("bert", "robin,bird\n日,本", {}, "1 usable pairs"),
        ("bert", "robin,bird\noak,tree", {"objective": "graded"}, "needs a score"),
        ("bert", "robin,bird\noak,tree", {"epochs": 0}, "epochs can't be 0"),
        ("bert", "robin,bird\noak,tree", {"batch_size": 1}, "batch_size can't be 1"),
        ("bert", "robin,bird\noak,tree", {"epoch": 1}, "Did you mean epochs"),
        ("bert", "robin,bird\noak,tree", {"train_layers": 4}, "has 3 layers"),
        ("bert", "robin,bird\noak,tree", {"embedding_learning_rate": 1}, "only by --objective lexfit"),
        ("bert", "robin,bird\noak,tree", {**LEXFIT, "replay": 1}, "go with --objective retrofit"),
        ("bert", "robin,bird\noak,tree", {"templates": ["{x} is one."]}, "needs one .MASK."),
        ("bert", "robin,bird\noak,tree", {"relation": "parent"}, "unknown relation"),
        ("gpt2", "robin,bird\noak,tree", {}, "not an encoder"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing(checkpoint, tmp_path, architecture, table, recipe, message):
    path = tmp_path / "pairs.csv"
    path.write_text(f"word1,word2\n{table}\n", encoding="utf-8")
    with pytest.raises(LexprobeError, match=message):
        lexprobe.inject(checkpoint(architecture), path, tmp_path / "out", **recipe)
    assert list(tmp_path.iterdir()) == [path]


@given(st.lists(st.integers(1, 8), min_size=1))
def test_packed_texts_never_overlap_or_cross_a_row(lengths):
    places = [range(start, start + length) for start, length in zip(pack(lengths, 8), lengths, strict=True)]
    assert len({at for text in places for at in text}) == sum(lengths)
    assert all(text[0] // 8 == text[-1] // 8 for text in places)


@pytest.mark.parametrize("architecture", ["bert", "roberta", "distilbert", "modernbert"])
def test_the_packed_pass_equals_the_padded_one(checkpoint, architecture):
    body = load_encoder(ModelSpec("folder", str(checkpoint(architecture)))).body
    forward = fastest_forward(body, None, [[5, 6, 7], [8, 9, 10, 11], [5, 7]])
    texts = [[5 + (length + at) % 9 for at in range(length)] for length in range(2, 14)]
    assert forward.func is packed_forward
    for text, packed, padded in zip(texts, forward(texts), padded_forward(body, None, texts), strict=True):
        torch.testing.assert_close(packed[: len(text)], padded[: len(text)], atol=1e-3, rtol=0)


@given(st.sets(st.tuples(st.sampled_from("abcdefghijkl"), st.sampled_from("abcdefghijkl")), min_size=2))
def test_an_epoch_holds_every_pair_once(pairs):
    batches = RankingLoss([Relation(*pair) for pair in sorted(pairs)]).epoch(Random(0), 16)
    assert sorted(pair for batch in batches for _, pair in batch) == sorted(pairs)


def lookup(words):
    table = torch.nn.functional.normalize(torch.randn(128, 8, generator=torch.Generator().manual_seed(0)))
    return table[[ord(word) for word in words]]


def test_the_loss_is_the_ranking_loss_in_both_directions():
    objective = RankingLoss([Relation(*pair) for pair in ("ab", "cd", "ef")])
    logits = SCALE * lookup("ace") @ lookup("bdf").T
    expected = -(logits.log_softmax(0) + logits.log_softmax(1)).diagonal().mean() / 2
    torch.testing.assert_close(objective.loss(objective.epoch(Random(0), 8)[0], lookup), expected)


def test_a_known_partner_is_never_a_negative():
    objective = RankingLoss([Relation(*pair) for pair in ("ab", "ac")])
    assert objective.loss(objective.epoch(Random(0), 8)[0], lookup) == 0


@pytest.mark.parametrize("negatives", [100, 1])
def test_the_graded_loss_weighs_partners_by_their_scores(monkeypatch, negatives):
    monkeypatch.setattr(graded_loss, "MOST_NEGATIVES", negatives)
    objective = GradedLoss([Relation("a", "b", 3), Relation("c", "a", 1)], lookup)
    expected = -(SCALE * lookup("bc") @ lookup("a")[0]).log_softmax(0) @ torch.tensor([0.75, 0.25])
    assert objective.loss(([0], 0), lookup).item() == pytest.approx(expected.item(), rel=0.02)


@pytest.mark.parametrize("architecture", ["bert", "modernbert", "roberta-prelayernorm"])
def test_the_vector_trained_at_a_lower_layer_is_the_one_scored(
    checkpoint, tmp_path, monkeypatch, architecture
):
    from sentence_transformers import SentenceTransformer

    monkeypatch.setattr("lexprobe.injection.encoder.has_bfloat16", lambda _: False)
    words = ["robin", "ice cream"]
    encoder = load_encoder(ModelSpec("folder", str(checkpoint(architecture))), train_layers=2)
    encoder.prepare(words)
    scored = lexprobe.load_model(checkpoint(architecture), layer=2).embed(words)
    lengths = np.linalg.norm(scored, axis=1, keepdims=True)
    np.testing.assert_allclose(encoder(words).detach().cpu(), scored / lengths, atol=1e-4)
    encoder.save(tmp_path / "out")
    np.testing.assert_allclose(SentenceTransformer(str(tmp_path / "out")).encode(words), scored, atol=1e-4)


def test_a_folder_with_damaged_weights_is_not_called_built(checkpoint, pairs, tmp_path):
    out = lexprobe.inject(checkpoint(), pairs, tmp_path / "out", **LEXFIT)
    with (out / "model.safetensors").open("r+b") as weights:
        weights.seek(-8192, 2)
        weights.write(bytes(4096))
    with pytest.raises(LexprobeError, match=r"model\.safetensors has since been changed or damaged"):
        lexprobe.inject(checkpoint(), pairs, out, **LEXFIT)


def test_a_folder_from_before_checksums_is_kept(checkpoint, pairs, tmp_path, capsys):
    out = lexprobe.inject(checkpoint(), pairs, tmp_path / "out", **LEXFIT)
    record = json.loads((out / "lexprobe.json").read_text())
    del record["files"], record["trainer"]
    (out / "lexprobe.json").write_text(json.dumps(record))
    lexprobe.inject(checkpoint(), pairs, out, **LEXFIT)
    assert "Another version of lexprobe built" in capsys.readouterr().err


def test_another_trainers_checkpoint_is_not_resumed(
    checkpoint, pairs, tmp_path, monkeypatch, stopped_at, capsys
):
    with monkeypatch.context() as patch, stopped_at(1):
        patch.setattr("lexprobe.injection.injecting.TRAINER_VERSION", 0)
        lexprobe.inject(checkpoint(), pairs, tmp_path / "out", **LEXFIT)
    assert list(tmp_path.glob(".*.checkpoint"))
    lexprobe.inject(checkpoint(), pairs, tmp_path / "out", **LEXFIT)
    assert "Resuming" not in capsys.readouterr().err and not list(tmp_path.glob(".*"))


def test_what_a_killed_run_left_is_cleared(checkpoint, pairs, tmp_path):
    (tmp_path / ".0123abcd.out.draft" / "1_Pooling").mkdir(parents=True)
    lexprobe.inject(checkpoint(), pairs, tmp_path / "out", **LEXFIT)
    assert not list(tmp_path.glob(".*"))
