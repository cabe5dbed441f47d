import json
from collections import Counter
from random import Random

import lexprobe
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from lexprobe import LexprobeError
from lexprobe.injection import retrofit
from lexprobe.injection.adapters import Adapters
from lexprobe.injection.encoder import load_encoder
from lexprobe.injection.graded_loss import score_matrix
from lexprobe.injection.hypernym_loss import TEMPLATES, HypernymLoss
from lexprobe.injection.injecting import recipe_identity
from lexprobe.injection.neighbour_loss import retrofitted
from lexprobe.injection.replay import CostMeter
from lexprobe.injection.sentences import Sentences
from lexprobe.inputs.relations import Relation, read_relations
from lexprobe.methods import substitutes
from lexprobe.methods.catalog import BUILT_IN
from lexprobe.methods.discover import prompts
from lexprobe.models.spec import ModelSpec
from lexprobe.records import Recipe
from safetensors.torch import load_file
from transformers import AutoConfig, AutoModelForMaskedLM, AutoTokenizer

NEIGHBOURS = {"robin": "trout", "oak": "guitar", "cat": "dog", "ice cream": "zq"}
HYPERNYMS = {"robin": "bird", "oak": "tree", "cat": "animal", "guitar": "musical instrument"}


@pytest.fixture
def table(tmp_path):
    rows = [(*pair, "synonym") for pair in NEIGHBOURS.items()] + [(*p, "hypernym") for p in HYPERNYMS.items()]
    path = tmp_path / "relations.csv"
    path.write_text("word1,word2,relation\n" + "".join(",".join(row) + "\n" for row in rows))
    return path


def record(folder):
    return json.loads((folder / "lexprobe.json").read_text())


def partners_found(model, pairs):
    first, second = (torch.tensor(model.embed(list(words))) for words in (pairs, pairs.values()))
    cosines = torch.cosine_similarity(first[:, None], second, dim=2)
    return (cosines.argmax(1) == torch.arange(len(pairs))).sum().item()


def encoder_of(folder):
    return load_encoder(ModelSpec("folder", str(folder)))


@pytest.mark.parametrize("architecture", ["bert", "roberta"])
def test_a_small_table_is_learnt_by_default(checkpoint, table, tmp_path, architecture):
    out = lexprobe.inject(checkpoint(architecture), table, tmp_path / "out", replay=0.1)
    model = lexprobe.load_model(out)
    assert model.embedding_config.layer == 2
    base = lexprobe.load_model(checkpoint(architecture), layer=2)
    assert partners_found(base, NEIGHBOURS) < partners_found(model, NEIGHBOURS) == len(NEIGHBOURS)
    asked = [f"a [MASK] like {term}." for term in HYPERNYMS]
    before, after = (
        each.score_words(asked, [[word] for word in HYPERNYMS.values()]) for each in (base, model)
    )
    assert np.mean(after) > np.mean(before) + 2
    assert read_relations(out / "relations.tsv") == read_relations(table)


@pytest.mark.parametrize("architecture", ["albert", "longformer"])
def test_a_model_that_cannot_stop_at_a_layer_is_trained_at_its_top(checkpoint, table, tmp_path, architecture):
    config = AutoConfig.from_pretrained(checkpoint()).to_dict()
    sizes = {key: config[key] for key in config if key.endswith("_size") or key.startswith("num_")}
    model = AutoModelForMaskedLM.from_config(AutoConfig.for_model(architecture, **sizes, attention_window=4))
    model.save_pretrained(tmp_path / "base")
    AutoTokenizer.from_pretrained(checkpoint()).save_pretrained(tmp_path / "base")
    assert record(lexprobe.inject(tmp_path / "base", table, tmp_path / "out", epochs=1))["layer"] == 3


def test_replay_keeps_a_masked_lms_predictions(checkpoint, table, tmp_path):
    asked = ["the dog is [MASK] tree.", "the [MASK] is so fish.", "the oak is my [MASK]."]
    words = [lexprobe.load_model(checkpoint()).vocabulary()] * len(asked)

    def probabilities(folder):
        return np.exp(lexprobe.load_model(folder).score_words(asked, words))

    kept, free = (
        np.abs(
            probabilities(lexprobe.inject(checkpoint(), table, tmp_path / name, replay=replay))
            - probabilities(checkpoint())
        ).sum()
        for name, replay in (("kept", None), ("free", 0))
    )
    assert kept < free / 2


def test_updates_that_raise_perplexity_are_scaled_down(checkpoint, table, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("lexprobe.injection.replay._FEWEST_TO_JUDGE", 1)
    # A random model's perplexity may fall by chance, so here any change at all counts as a rise.
    monkeypatch.setattr(retrofit, "replay_loss", lambda *_: torch.zeros(()))
    measure = CostMeter._measure
    monkeypatch.setattr(
        CostMeter, "_measure", lambda m: (measure(m) - vars(m).setdefault("first", measure(m))).abs() / 20
    )
    free = record(lexprobe.inject(checkpoint(), table, tmp_path / "free", replay=1))["cost"]
    assert free["after"] > 1.04 * free["before"] and "scaled down" not in capsys.readouterr().err
    cost = record(lexprobe.inject(checkpoint(), table, tmp_path / "out"))["cost"]
    assert cost["after"] <= 1.04 * cost["before"] and "scaled down" in capsys.readouterr().err


def test_a_sentence_encoder_keeps_its_sentence_vectors(checkpoint, table, tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Pooling, Transformer

    base = SentenceTransformer(modules=[Transformer(str(checkpoint(head=False))), Pooling(32, "mean")])
    base.save(str(tmp_path / "base"), create_model_card=False)
    out = lexprobe.inject(tmp_path / "base", table, tmp_path / "out")
    free = lexprobe.inject(tmp_path / "base", table, tmp_path / "free", replay=0)
    held_out = Sentences.of(()).held_out
    old, new = (
        model.encode(held_out, convert_to_tensor=True) for model in (base, SentenceTransformer(str(out)))
    )
    agreement = torch.cosine_similarity(old, new).mean().item()
    assert record(out)["cost"]["after"] == pytest.approx(agreement, abs=0.01)
    assert 1 - agreement < (1 - record(free)["cost"]["after"]) / 2
    assert record(out)["layer"] is None


def test_a_stopped_run_resumes_to_the_same_weights(checkpoint, table, tmp_path, stopped_at, capsys):
    whole = lexprobe.inject(checkpoint(), table, tmp_path / "whole", epochs=30)
    with stopped_at(3):
        lexprobe.inject(checkpoint(), table, tmp_path / "out", epochs=30)
    resumed = lexprobe.inject(checkpoint(), table, tmp_path / "out", epochs=30)
    assert "Resuming after step 3" in capsys.readouterr().err
    assert record(resumed) == record(whole)


def test_the_token_embeddings_and_the_head_stay_as_they_were(checkpoint, table, tmp_path):
    out = lexprobe.inject(checkpoint(), table, tmp_path / "out", epochs=10, train_layers=1)
    before, after = (load_file(folder / "model.safetensors") for folder in (checkpoint(), out))
    changed = [name for name in before if not torch.equal(before[name], after[name])]
    assert before.keys() == after.keys()
    assert changed and all("layer.0." in name for name in changed)


def test_a_corpus_is_replayed_and_measured_but_never_stored(checkpoint, table, tmp_path):
    corpus = tmp_path / "corpus.txt"
    corpus.write_text(" ".join(f"My secret trout is {'a ' * count}fish." for count in range(20)))
    out = lexprobe.inject(checkpoint(), table, tmp_path / "out", corpus=corpus, epochs=1)
    assert record(out)["cost"]["sentences"] == 4
    assert not [path for path in out.rglob("*.*") if b"secret" in path.read_bytes()]
    with pytest.raises(LexprobeError, match="isn't this model"):
        lexprobe.inject(checkpoint(), table, out, epochs=1)
    corpus.write_text("Only one sentence is here.")
    with pytest.raises(LexprobeError, match="1 different sentences, and needs 10"):
        lexprobe.inject(checkpoint(), table, tmp_path / "other", corpus=corpus)


def test_an_excluded_tasks_terms_are_not_taught_as_hyponyms(checkpoint, table, tmp_path, task, cli):
    test = task(Robins="bird", oak="tree")
    assert (
        cli("inject", checkpoint(), table, "--out", tmp_path / "out", "--exclude-task", test, "--epochs", 1)[
            0
        ]
        == 0
    )
    taught = read_relations(tmp_path / "out" / "relations.tsv")
    assert {each.word1 for each in taught if each.kind == "hypernym"} == {"cat", "guitar"}
    assert {each.word1 for each in taught if each.kind == "neighbour"} == set(NEIGHBOURS)


def test_no_scored_prompt_is_a_training_template():
    scored = {prompt for method in BUILT_IN.values() for prompt in getattr(method, "templates", ())}
    scored |= {prompt for task in lexprobe.tasks() for prompt in task.spec.prompts.values()}
    scored |= {each for value in vars(prompts).values() if isinstance(value, tuple) for each in value}

    def words(template):
        return [word.strip(".,:?") for word in template.lower().replace("{a x}", "{x}").split()]

    assert "a [MASK], such as {x}." in scored and not any("such as" in template for template in TEMPLATES)
    assert not [t for t in TEMPLATES if words(t) in map(words, {*scored, *substitutes.PROMPTS})]


@pytest.mark.parametrize("architecture", ["bert", "roberta", "distilbert", "modernbert"])
def test_the_hypernym_loss_is_the_scored_cross_entropy(checkpoint, architecture, monkeypatch):
    monkeypatch.setattr("lexprobe.injection.encoder.has_bfloat16", lambda _: False)
    relations = [Relation("oak", "tree", 3, "hypernym"), Relation("animal", "oak", 1, "hyponym")]
    objective = HypernymLoss(relations, encoder_of(checkpoint(architecture)), ["{a x} is a [MASK]."])
    [scores] = lexprobe.load_model(checkpoint(architecture)).score_words(
        ["an oak is a [MASK]."], [["tree", "animal"]]
    )
    assert objective.loss(["oak"], Random(0)).item() == pytest.approx(-scores @ [0.75, 0.25], abs=1e-3)


def test_adapters_merge_into_the_same_model_and_switch_off_to_the_old_one():
    layer, inputs = torch.nn.Linear(5, 3).requires_grad_(False), torch.randn(2, 4, 5)
    old, adapters = layer(inputs), Adapters([layer], seed=0)
    torch.nn.init.normal_(adapters.updates[0].up)
    new = layer(inputs)
    with adapters.switched_off():
        assert torch.equal(layer(inputs), old)
    adapters.merge()
    assert not torch.allclose(new, old)
    torch.testing.assert_close(layer(inputs), new.detach(), atol=1e-4, rtol=0)


def test_retrofitting_joins_a_lone_pair_and_leaves_the_rest_apart():
    words = list("abcdefgh")
    scores = score_matrix([Relation("a", "b"), *(Relation(word, word) for word in words[2:])], words)
    vectors = retrofitted(np.random.default_rng(0).standard_normal((8, 64), np.float32), scores)
    cosines = vectors @ vectors.T
    assert cosines[0, 1] > 0.9 and np.triu(cosines, 1)[1:].max() < 0.3


@given(st.integers(0, 3000), st.integers(0, 300), st.none() | st.integers(1, 3))
def test_the_steps_are_sized_to_the_table(words, hyponyms, epochs):
    recipe = Recipe(relations="", objective="retrofit", epochs=epochs)
    steps = retrofit.plan_steps(words, list(map(str, range(hyponyms))), ["a sentence"], recipe)
    rows = Counter(row for step in steps for row in step.rows)
    terms = Counter(term for step in steps for term in step.hyponyms)
    assert (len(rows), len(terms)) == (words, hyponyms)
    assert min([*rows.values(), *terms.values()], default=3) >= (epochs or 2)
    assert epochs or len(steps) >= 60


def test_a_recipe_of_the_first_release_keeps_its_settings_and_identity():
    recipe, pairs = Recipe(relations="r.tsv"), [Relation("cat", "dog"), Relation("oak", "tree", 2.0)]
    assert (recipe.objective, recipe.epochs, recipe.batch_size, recipe.learning_rate) == (
        "lexfit",
        2,
        256,
        5e-5,
    )
    assert recipe_identity("abc", pairs, recipe) == "a431015e16341f0d"
