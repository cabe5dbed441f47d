"""The loader gives a model that is whole and finite, or one message with the fix."""

import json
import shutil

import numpy as np
import pytest
import torch
import transformers
from lexprobe import LexprobeError, inject, load_model
from safetensors.torch import load_file, save_file

WORDS = ["cat", "ice cream", "zebra", "Robin"]


def sentence_model(folder, *later, **options):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Pooling, Transformer

    return SentenceTransformer(modules=[Transformer(str(folder)), *(later or [Pooling(32)])], **options)


def change_weights(folder, change):
    path = next(folder.rglob("model.safetensors"))
    weights = {key: value.clone() for key, value in load_file(path).items()}
    save_file(change(weights), path)


def change_config(folder, **settings):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))


def compiled(folder):
    change_weights(folder, lambda weights: {f"_orig_mod.{key}": value for key, value in weights.items()})


def one_layer_lost(folder):
    change_weights(folder, lambda weights: {k: v for k, v in weights.items() if "layer.1." not in k})


def one_weight(value):
    def change(weights):
        # The row of a word that no self-check reads.
        next(table for key, table in weights.items() if "word_embeddings" in key)[-1, 3] = value
        return weights

    return lambda folder: change_weights(folder, change)


def no_tokenizer(folder):
    for path in folder.glob("tokenizer*"):
        path.unlink()


def added_token(folder):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    tokenizer.add_tokens(["quokka"])
    tokenizer.save_pretrained(folder)


def truncated_bin(folder):
    torch.save(load_file(folder / "model.safetensors"), folder / "whole")
    (folder / "pytorch_model.bin").write_bytes((folder / "whole").read_bytes()[:5000])
    (folder / "model.safetensors").unlink()


DAMAGE = {
    "compiled": (compiled, r"lacks \d+ of its weights.*_orig_mod"),
    "layer": (one_layer_lost, "lacks 16 of its weights"),
    "nan": (one_weight(torch.nan), "NaN or infinity in .*word_embeddings"),
    "infinity": (one_weight(-torch.inf), "NaN or infinity in .*word_embeddings"),
    "tokenizer": (no_tokenizer, "tokenizer"),
    "added token": (added_token, "resize_token_embeddings"),
    "vocab_size": (lambda folder: change_config(folder, vocab_size=999), "doesn't fit its weights"),
    "bin": (truncated_bin, "Save or download it again"),
    "gptq": (
        lambda f: change_config(f, quantization_config={"quant_method": "gptq", "bits": 4}),
        "quantised",
    ),
    "bitsandbytes": (lambda f: change_config(f, quantization_config={"load_in_8bit": True}), "quantised"),
    "lora": (lambda folder: (folder / "adapter_config.json").write_text("{}"), "merge_and_unload"),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("sentence", [False, True])
def test_a_broken_model_is_refused_in_scoring_and_in_injection(checkpoint, tmp_path, sentence, damage):
    folder = tmp_path / "model"
    if sentence:
        sentence_model(checkpoint(head=False)).save(str(folder), create_model_card=False)
    else:
        shutil.copytree(checkpoint(), folder)
    apply, message = DAMAGE[damage]
    apply(folder)
    with pytest.raises(LexprobeError, match=message):
        load_model(folder)
    (tmp_path / "pairs.csv").write_text("word1,word2\nrobin,bird\noak,tree\n")
    with pytest.raises(LexprobeError, match=message):
        inject(folder, tmp_path / "pairs.csv", tmp_path / "out")


@pytest.mark.parametrize("architecture", ["deberta-v2", "roberta", "albert", "xlm-roberta", "gpt2"])
def test_a_tokenizer_is_never_made_up(checkpoint, tmp_path, architecture):
    folder = shutil.copytree(checkpoint(architecture), tmp_path / "model")
    no_tokenizer(folder)
    with pytest.raises(LexprobeError, match="no tokenizer files"):
        load_model(folder)


def test_a_sentencepiece_file_is_tokenizer_enough(checkpoint, tmp_path):
    import sentencepiece

    folder = shutil.copytree(checkpoint("deberta-v2"), tmp_path / "model")
    no_tokenizer(folder)
    with (folder / "spm.model").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(["a robin is a type of bird", *WORDS] * 9),
            model_writer=file,
            vocab_size=24,
            hard_vocab_limit=False,
            minloglevel=2,
        )
    assert load_model(folder, layer=1).embed(WORDS).any(axis=1).all()


def test_a_padding_token_needs_no_embedding(checkpoint, tmp_path):
    folder = shutil.copytree(checkpoint("gpt2"), tmp_path / "model")
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    tokenizer.add_special_tokens({"pad_token": "[NEW PAD]"})
    tokenizer.save_pretrained(folder)
    assert load_model(folder).kind == "causal-lm"


def test_finite_weights_that_overflow_are_not_scored(checkpoint, tmp_path):
    folder = shutil.copytree(checkpoint(), tmp_path / "model")
    change_weights(
        folder, lambda weights: {k: v * 1e30 if "layer.1." in k else v for k, v in weights.items()}
    )
    model = load_model(folder, layer=3)
    with pytest.raises(LexprobeError, match="output holds NaN"):
        model.embed(WORDS)
    with pytest.raises(LexprobeError, match="output holds NaN"):
        model.fill_mask(["a [MASK]."])


@pytest.mark.parametrize("kind", ["SparseEncoder", "CrossEncoder"])
def test_another_type_of_encoder_is_not_mean_pooled(checkpoint, tmp_path, kind):
    import sentence_transformers

    getattr(sentence_transformers, kind)(str(checkpoint())).save(
        str(tmp_path / "model"), create_model_card=False
    )
    with pytest.raises(LexprobeError, match=f"is a {kind}.*--pooling word"):
        load_model(tmp_path / "model")
    assert load_model(tmp_path / "model", pooling="word", layer=1).embed(WORDS).shape == (4, 32)


def sentence_models(checkpoint):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer import modules as m

    base = checkpoint(head=False)
    prompted = {"prompts": {"query": "query: "}, "default_prompt_name": "query"}
    routes = [[m.Transformer(str(checkpoint(head=False, seed=seed))), m.Pooling(32)] for seed in (0, 1)]
    tokenizer = transformers.AutoTokenizer.from_pretrained(base)
    return {
        "prompt left out": lambda: sentence_model(base, m.Pooling(32, include_prompt=False), **prompted),
        "dense": lambda: sentence_model(base, m.Pooling(32, "max"), m.Dense(32, 8), m.Normalize()),
        "truncated": lambda: sentence_model(base, truncate_dim=8),
        "last token": lambda: sentence_model(checkpoint("llama"), m.Pooling(32, "lasttoken")),
        "router": lambda: SentenceTransformer(modules=[m.Router.for_query_document(*routes)]),
        "static": lambda: SentenceTransformer(modules=[m.StaticEmbedding(tokenizer, embedding_dim=8)]),
    }


@pytest.mark.parametrize("kind", ["prompt left out", "dense", "truncated", "last token", "router", "static"])
def test_a_sentence_encoder_is_scored_and_trained_on_its_own_vectors(checkpoint, tmp_path, kind):
    from lexprobe.injection.encoder import load_encoder
    from lexprobe.models.spec import ModelSpec

    model = sentence_models(checkpoint)[kind]()
    model.save(str(tmp_path / "model"), create_model_card=False)
    expected = model.encode(WORDS)
    assert load_model(tmp_path / "model").embed(WORDS) == pytest.approx(expected, abs=1e-4)
    spec = ModelSpec("folder", str(tmp_path / "model"))
    if kind in ("router", "static"):
        with pytest.raises(LexprobeError, match="can't be trained"):
            load_encoder(spec)
    else:
        encoder = load_encoder(spec)
        encoder.prepare(WORDS)
        cosines = (encoder(WORDS).detach().cpu().numpy() * expected).sum(1) / np.linalg.norm(expected, axis=1)
        assert cosines.min() > 0.995


@pytest.mark.parametrize("reads_pooler", [False, True])
def test_a_missing_pooler_is_refused_only_if_it_is_read(checkpoint, tmp_path, reads_pooler):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Transformer

    base, folder = checkpoint(head=False), tmp_path / "model"
    model = sentence_model(base)
    if reads_pooler:
        output = {"text": {"method": "forward", "method_output_name": "pooler_output"}}
        first = Transformer(str(base), modality_config=output, module_output_name="sentence_embedding")
        model = SentenceTransformer(modules=[first])
    model.save(str(folder), create_model_card=False)
    expected = pytest.approx(model.encode(WORDS), abs=1e-4)
    assert load_model(folder).embed(WORDS) == expected
    change_weights(folder, lambda weights: {k: v for k, v in weights.items() if "pooler" not in k})
    if reads_pooler:
        with pytest.raises(LexprobeError, match="lacks the pooler's weights"):
            load_model(folder)
    else:
        assert load_model(folder).embed(WORDS) == expected


def test_each_route_of_a_router_must_be_whole(checkpoint, tmp_path):
    sentence_models(checkpoint)["router"]().save(str(tmp_path / "model"), create_model_card=False)
    compiled(tmp_path / "model" / "document_0_Transformer")
    with pytest.raises(LexprobeError, match="lacks"):
        load_model(tmp_path / "model")


def test_a_prefix_works_with_a_tokenizer_that_has_no_offsets(checkpoint, tmp_path):
    folder = shutil.copytree(checkpoint(), tmp_path / "model")
    no_tokenizer(folder)
    (folder / "vocab.txt").write_text("".join(f"{a} 1\n{a}@@ 1\n" for a in "abcdefghijklmnopqrstuvwxyz:"))
    (folder / "bpe.codes").write_text("")
    tokenizer = transformers.PhobertTokenizer(str(folder / "vocab.txt"), str(folder / "bpe.codes"))
    tokenizer.save_pretrained(folder)
    plain = transformers.AutoModel.from_pretrained(folder)
    expected = plain(torch.tensor([tokenizer.encode("q: cat")])).last_hidden_state[0, 3:6].mean(0).detach()
    assert load_model(folder, layer=3, prefix="q: ").embed(["cat"])[0] == pytest.approx(expected, abs=1e-4)


def test_weights_in_memory_outlast_their_file(checkpoint, tmp_path):
    from lexprobe.models.spec import ModelSpec
    from lexprobe.models.transformer.checkpoints import load_checkpoint

    folder = shutil.copytree(checkpoint(), tmp_path / "model")
    model = load_checkpoint(ModelSpec("folder", str(folder)))
    expected = model.embed_layers(WORDS, [3])
    shutil.copyfile(checkpoint(seed=1) / "model.safetensors", folder / "model.safetensors")
    assert model.embed_layers(WORDS, [3]) == pytest.approx(expected)
