import shutil

import numpy as np
import pytest
import torch
from lexprobe import LexprobeError, evaluate, load_model
from transformers import AutoModel, AutoModelForMaskedLM, AutoTokenizer

WORDS = ["cat", "ice cream", "zebra", "dog"]


@pytest.fixture(scope="module")
def sentence_encoder(checkpoint, tmp_path_factory):
    from sentence_transformers import SentenceTransformer

    encoder = SentenceTransformer(
        str(checkpoint(head=False)), prompts={"query": "query: "}, default_prompt_name="query"
    )
    folder = tmp_path_factory.mktemp("sentence")
    encoder.save(str(folder))
    return encoder, folder


@pytest.mark.parametrize("architecture", ["bert", "modernbert", "roberta"])
@pytest.mark.parametrize("layer", [0, 1, 3])
def test_a_vector_is_the_mean_of_the_words_own_tokens(checkpoint, architecture, layer):
    folder = checkpoint(architecture)
    tokenizer, plain = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder)
    with torch.no_grad():
        states = [
            plain(**tokenizer(w, return_tensors="pt"), output_hidden_states=True).hidden_states for w in WORDS
        ]
    vectors = load_model(folder, layer=layer).embed(WORDS)
    assert vectors.dtype == np.float32
    assert vectors == pytest.approx(np.stack([each[layer][0, 1:-1].mean(0) for each in states]), abs=1e-4)


def test_a_prefix_is_read_but_not_averaged(checkpoint):
    tokenizer, plain = AutoTokenizer.from_pretrained(checkpoint()), AutoModel.from_pretrained(checkpoint())
    expected = plain(**tokenizer("query: cat", return_tensors="pt")).last_hidden_state[0, 3].detach()
    assert load_model(checkpoint(), layer=3, prefix="query: ").embed(["cat"])[0] == pytest.approx(
        expected, abs=1e-4
    )


def test_a_vector_does_not_depend_on_its_neighbours_in_the_batch(checkpoint):
    alone = load_model(checkpoint(), layer=3, cache=False).embed(["cat"])
    beside = load_model(checkpoint(), layer=3, cache=False).embed(
        ["a musical instrument such as a guitar", "cat"]
    )
    assert alone[0] == pytest.approx(beside[1], abs=1e-5)


def test_a_word_of_unknown_tokens_has_no_vector(checkpoint, sentence_encoder):
    for model in (load_model(checkpoint(), layer=1), load_model(sentence_encoder[1])):
        assert model.embed(["☃", "cat", ""]).any(axis=1).tolist() == [False, True, False]


def test_a_sentence_encoder_uses_and_records_its_own_pooling_and_prompt(sentence_encoder):
    encoder, folder = sentence_encoder
    model = load_model(folder)
    assert model.embed(WORDS) == pytest.approx(encoder.encode(WORDS), abs=1e-4)
    assert (model.embedding_config.pooling, model.embedding_config.prefix) == ("own (mean)", "query: ")
    assert model.info.forward.startswith("adapted")


def test_a_missing_head_refuses_cloze_and_still_embeds(checkpoint, task):
    pairs, folder = task(robin="bird", oak="tree"), checkpoint(head=False)
    with pytest.raises(
        LexprobeError, match=r"no masked-LM head \(cls.predictions.* is missing\).*\nIt can run: cosine"
    ):
        evaluate(folder, pairs, "such-as")
    [result] = evaluate(folder, pairs, layer=1)
    assert (result.method, result.coverage) == ("cosine", 1)


def test_float32_is_the_default_whatever_the_checkpoint_holds(checkpoint, tmp_path):
    folder = shutil.copytree(checkpoint(), tmp_path / "half")
    AutoModelForMaskedLM.from_pretrained(checkpoint(), dtype=torch.bfloat16).save_pretrained(folder)
    inputs = AutoTokenizer.from_pretrained(folder)("cat", return_tensors="pt")
    expected = (
        AutoModel.from_pretrained(folder, dtype=torch.float32)(**inputs).last_hidden_state[0, 1].detach()
    )
    assert load_model(folder, layer=3).embed(["cat"])[0] == pytest.approx(expected, abs=1e-4)


def test_a_library_object_is_scored_as_its_checkpoint_and_left_alone(checkpoint, sentence_encoder, task):
    pairs = task(robin="bird", oak="tree", cat="animal", guitar="musical instrument")
    plain = AutoModelForMaskedLM.from_pretrained(checkpoint())
    layout = str(plain)
    [held], [saved] = (
        evaluate((plain, AutoTokenizer.from_pretrained(checkpoint())), pairs),
        evaluate(checkpoint(), pairs),
    )
    assert (held.metrics, str(plain)) == (saved.metrics, layout)
    assert evaluate(sentence_encoder[0], pairs)[0].metrics == evaluate(sentence_encoder[1], pairs)[0].metrics
