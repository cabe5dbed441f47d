"""Ranking given words exactly, and their tokens in any script."""

import functools
import random

import numpy as np
import pytest
import torch
import transformers
from lexprobe.models.loading import load, locate
from lexprobe.models.transformer.causal import CausalLM
from lexprobe.models.transformer.tokens import Tokens
from lexprobe.protocols import best_first
from tokenizers import pre_tokenizers

TEXT = "a an is of bird birds tree frog l' animal 狗 是一种 动物 植物 कुत्ता หมู่"
TEXT += " Légume legume ice - cream ( ) . , 。"
PARTS = ["bird", "tree", "oak", "ice", "cream", "musical", "tool", "cat", "zq", "x", "fish", "u.s."]
PROMPTS = ["a robin is a [MASK].", "a [MASK], such as oak.", "[MASK] is a tree", "oak [SEP] a cat:[MASK]"]


def wordpiece(*, cased=True):
    letters = sorted(set(TEXT.replace(" ", "")))
    entries = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *TEXT.replace("birds", "").split(), *letters]
    entries += [f"##{letter}" for letter in letters]
    vocab = {token: number for number, token in enumerate(dict.fromkeys(entries))}
    return transformers.BertTokenizer(vocab=vocab, do_lower_case=not cased)


def sentencepiece(kind=transformers.XLMRobertaTokenizer):
    spaced = [f"▁{word}" for word in TEXT.split() if word not in ("birds", "。", ".", ",", ")")]
    entries = ["<s>", "<pad>", "</s>", "<unk>", "▁", *spaced, *TEXT.split(), *TEXT.replace(" ", ""), "<mask>"]
    return kind(vocab=[(entry, -1.0) for entry in dict.fromkeys(entries) if entry != "birds"])


def byte_level():
    return transformers.RobertaTokenizer().train_new_from_iterator(
        [TEXT, *TEXT.split()] * 5,
        vocab_size=500,
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )


TOKENIZERS = [wordpiece, sentencepiece, byte_level]


@pytest.fixture(scope="module")
def multilingual(tmp_path_factory):
    """A random masked LM with a given tokenizer: ours, the library's and the tokenizer."""

    @functools.cache
    def make(make_tokenizer):
        tokenizer, folder = make_tokenizer(), tmp_path_factory.mktemp("multilingual")
        sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
        config = transformers.BertConfig(vocab_size=len(tokenizer), initializer_range=0.5, **sizes)
        torch.manual_seed(0)
        plain = transformers.BertForMaskedLM(config).eval()
        plain.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return loaded(folder), plain, tokenizer

    return make


@functools.cache
def loaded(folder):
    return load(locate(str(folder), folder, None))


def phrases(seed, count):
    draw = random.Random(seed)
    return sorted({" ".join(draw.choices(PARTS, k=draw.randint(1, 4))) for _ in range(count)} | {"Bird", "☃"})


def assert_same(found, expected):
    for ranking, best in zip(found, expected, strict=True):
        assert dict(ranking) == pytest.approx(dict(best), abs=1e-3)
        assert ranking == best_first(ranking)


@pytest.mark.parametrize("architecture", ["bert", "roberta", "gpt2"])
@pytest.mark.parametrize(("seed", "top_k"), [(0, 1), (1, 7), (2, 60), (3, 1000)])
def test_a_ranking_is_that_of_all_scores_whatever_ranks_below_it(checkpoint, architecture, seed, top_k):
    model, words = loaded(checkpoint(architecture)), phrases(seed, 150)
    all_scores = model.score_words(PROMPTS, [words] * len(PROMPTS))
    expected = [best_first(zip(words, scores.tolist(), strict=True), top_k) for scores in all_scores]
    assert_same(model.rank_words(PROMPTS, words, top_k), expected)
    fewer = [word for word, _ in expected[0]] + words[::3]
    assert_same(model.rank_words(PROMPTS[:1], fewer, top_k), expected[:1])


def test_a_search_skips_most_words_and_splits_its_work_without_loss(checkpoint, monkeypatch):
    model, words, passes = loaded(checkpoint()), phrases(0, 3000), []
    expected = model.rank_words(PROMPTS, words, 5)
    log_probs = model.network.log_probs
    monkeypatch.setattr(model.network, "log_probs", lambda inputs: passes.extend(inputs) or log_probs(inputs))
    monkeypatch.setattr("lexprobe.models.transformer.language_model._WORDS_AT_ONCE", 3)
    assert_same(model.rank_words(PROMPTS, words, 5), expected)
    assert len(passes) / len(PROMPTS) < len(words) / 10
    [scores] = model.score_words(PROMPTS[:1], [[word for word, _ in expected[0]]])
    assert scores.tolist() == pytest.approx([score for _, score in expected[0]], abs=1e-3)


def test_nothing_to_rank_gives_empty_rankings(checkpoint):
    model = loaded(checkpoint())
    assert model.rank_words(PROMPTS[:1], [], 5) == model.rank_words(PROMPTS[:1], ["☃", " "], 5) == [[]]
    assert model.rank_words([], ["bird"], 5) == model.score_words([], []) == []


@pytest.mark.parametrize("prompt", ["a [MASK].", "a [MASK]"])
def test_a_causal_model_can_prefer_a_phrase_to_its_first_word(prompt, tmp_path):
    tokenizer = byte_level()
    torch.manual_seed(0)
    config = transformers.GPT2Config(vocab_size=len(tokenizer), n_embd=16, n_layer=1, n_head=2)
    module = transformers.GPT2LMHeadModel(config)
    ids, optimiser = (
        torch.tensor([tokenizer("a tree frog.").input_ids]),
        torch.optim.Adam(module.parameters(), 0.02),
    )
    for _ in range(30):
        optimiser.zero_grad()
        module(ids, labels=ids).loss.backward()
        optimiser.step()
    module.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    model = loaded(tmp_path)
    assert isinstance(model, CausalLM)
    assert [word for word, _ in model.rank_words([prompt], ["tree", "tree frog"], 2)[0]] == [
        "tree frog",
        "tree",
    ]


def test_a_causal_model_starts_as_its_tokenizer_does():
    xglm = sentencepiece(transformers.XGLMTokenizer)
    assert Tokens(xglm, 99, causal=True).start == (xglm.eos_token_id,) != (xglm.bos_token_id,)
    gpt2 = transformers.GPT2Tokenizer(vocab={"a": 0, "<|endoftext|>": 1}, merges=[])
    assert Tokens(gpt2, 99, causal=True).start == (1,)


@pytest.mark.parametrize("make_tokenizer", TOKENIZERS)
@pytest.mark.parametrize(
    ("prompt", "word"),
    [
        ("狗是一种[MASK]。", "动物"),
        ("a bird ([MASK]) is", "animal"),
        ("l'[MASK]", "animal"),
        ("a [MASK], a tree.", "tree frog"),
        ("a [MASK]s is", "bird"),
        ("[MASK].", "कुत्ता"),
    ],
)
def test_a_word_has_the_tokens_of_the_whole_sentence(multilingual, make_tokenizer, prompt, word):
    model, plain, tokenizer = multilingual(make_tokenizer)
    start = prompt.index("[MASK]")
    encoded = tokenizer(prompt.replace("[MASK]", word))
    held = sorted({encoded.char_to_token(at) for at in range(start, start + len(word))} - {None})
    if start == 0:
        held = list(range(1, held[-1] + 1))
    expected = 0
    for known, position in enumerate(held):
        ids = torch.tensor(encoded.input_ids)
        ids[held[known:]] = tokenizer.mask_token_id
        expected += plain(ids[None]).logits[0, position].log_softmax(0)[encoded.input_ids[position]].item()
    assert model.score_words([prompt], [[word]])[0][0] == pytest.approx(expected, abs=1e-3)
    assert model.rank_words([prompt], [word], 1) == [[(word, pytest.approx(expected, abs=1e-3))]]


def test_a_tokenizer_without_offsets_gives_the_same_scores(multilingual, monkeypatch):
    model, _, _ = multilingual(sentencepiece)
    asked = ["狗是一种[MASK]。", "a ([MASK]), a", "a [MASK]."], [["动物", "tree frog"]] * 3
    expected = model.score_words(*asked)
    monkeypatch.setattr(type(model.tokens.tokenizer), "is_fast", False)
    np.testing.assert_allclose(model.score_words(*asked), expected)


@pytest.mark.parametrize(
    ("make_tokenizer", "prompt", "word", "token"),
    [
        (sentencepiece, "狗是一种[MASK]。", "动物", "动物"),
        (sentencepiece, "a ([MASK])", "bird", "bird"),
        (sentencepiece, "a [MASK]", "bird", "▁bird"),
        (sentencepiece, "[MASK] is", "bird", "▁bird"),
        (wordpiece, "a ([MASK])", "bird", "bird"),
        (wordpiece, "a tree[MASK]", "s", "##s"),
        (wordpiece, "a [MASK]", "##ा", "##ा"),
        (byte_level, "a ([MASK])", "bird", "bird"),
    ],
)
def test_an_open_answer_is_the_token_that_fits_the_slot(multilingual, make_tokenizer, prompt, word, token):
    model, plain, tokenizer = multilingual(make_tokenizer)
    ids = torch.tensor(tokenizer(prompt.replace("[MASK]", tokenizer.mask_token)).input_ids)
    [log_probs] = plain(ids[None]).logits[0, ids == tokenizer.mask_token_id].log_softmax(1)
    expected = pytest.approx(log_probs[tokenizer.convert_tokens_to_ids(token)].item(), abs=1e-3)
    assert [score for entry, score in model.fill_mask([prompt], 1000)[0] if entry == word] == [expected]


def test_an_uncased_model_spells_without_case_or_accents():
    words = ["Légume", "Ice-Cream", "Tree  Légumes", "动物", "☃ Tree"]
    spelt = Tokens(wordpiece(cased=False), 99, causal=False).spell(words)
    assert spelt == ["legume", "ice-cream", "tree legumes", "动物", "☃ Tree"]


@pytest.mark.parametrize("make_tokenizer", TOKENIZERS)
def test_spelling_keeps_every_difference_that_the_model_sees(make_tokenizer):
    words = [
        "Légume",
        "légume",
        "legume",
        "ice-cream",
        "ice cream",
        "icecream",
        "动物",
        "कुत्ता",
        "☃",
        "☂",
        "##s",
    ]
    assert Tokens(make_tokenizer(), 99, causal=False).spell(words) == words


@pytest.mark.parametrize("make_tokenizer", [wordpiece, sentencepiece])
def test_a_vocabulary_has_words_with_vowel_signs(make_tokenizer):
    assert {"कुत्ता", "หมู่", "bird"} <= set(Tokens(make_tokenizer(), 99, causal=False).vocabulary())


@pytest.mark.parametrize("make_tokenizer", TOKENIZERS)
def test_a_words_pieces_ignore_the_padding_and_truncation_saved_with_a_tokenizer(make_tokenizer):
    tokenizer, words = make_tokenizer(), ["bird", "tree frog animal"]
    expected = [tuple(tokenizer.encode(f"a {word}", add_special_tokens=False)[1:]) for word in words]
    tokenizer.backend_tokenizer.enable_padding(length=9)
    tokenizer.backend_tokenizer.enable_truncation(2)
    assert Tokens(tokenizer, 99, causal=False).pieces(words) == expected
