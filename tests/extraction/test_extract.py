import gzip
import json
import lzma
import os
import sys
import zipfile

import lexprobe
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lexprobe import LexprobeError
from lexprobe.extraction.accuracy import Accuracy, Stage
from lexprobe.extraction.averaged import find_contexts
from lexprobe.extraction.compounds import Compound, find_compounds, read_compounds, write_compounds
from lexprobe.extraction.contextual import PROMPTS, Masking, Target, choose_targets, comb_sum, substitutes
from lexprobe.extraction.corpus import Corpus, tokenise
from lexprobe.extraction.pairs import fused, reciprocal
from lexprobe.inputs.relations import Relation, read_relations

NOUNS = ["bird", "cat", "dog", "oak", "robin", "tree"]
TEXT = "A red robin is a small bird. The old oak tree. A cat of oak, a small cat, a small dog.\n" * 12


@pytest.fixture
def files(tmp_path):
    for name, text in {"corpus": TEXT, "nouns": "\n".join(NOUNS), "adjectives": "red\nsmall\nold"}.items():
        (tmp_path / f"{name}.txt").write_text(text)
    return tmp_path


@pytest.fixture
def wordnet():
    from nltk.corpus import wordnet

    try:
        wordnet.ensure_loaded()
    except LookupError:
        pytest.skip("nltk has no WordNet")


def pairs_in(path):
    return {(pair.word1, pair.word2) for pair in read_relations(path)}


def test_a_corpus_is_read_compressed_or_not_and_without_markup(tmp_path):
    (tmp_path / "a[1].txt").write_text('<doc id="1" title="One">\none<br>formula_3\n\n</doc>\n')
    (tmp_path / "b.txt.gz").write_bytes(gzip.compress(b"null\n"))
    (tmp_path / "c.txt.xz").write_bytes(lzma.compress("café\n".encode()))
    assert list(Corpus([tmp_path]).paragraphs()) == ["one", "null", "café"]
    assert list(Corpus([tmp_path], limit=1).paragraphs()) == ["one"]


def test_a_folder_gives_its_text_alone_and_without_datasets(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "datasets", None)
    contents = {
        ".git/config": b"[core]",
        "a.jsonl.gz": gzip.compress(b'{"id": 7, "text": "one\\ntw\\u00f6"}\n\n{"id": 8, "text": null}\n'),
        "b/wiki_00": b'{"url": "x", "text": "three"}',
        "c.txt": "cre\u0300me\r\n".encode("utf-16"),
        "d.csv": b'id,text\n1,"four, five"\n',
        "info.json": b'{\n"name": "corpus"\n}',
        "logo.png": b"\x89PNG",
        "paper.pdf": b"%PDF-1.7",
        "weights": b"\xff\x81" + bytes(range(256)),
    }
    for name, content in contents.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    with zipfile.ZipFile(tmp_path / "e.zip", "w") as archive:
        for name, text in {"1.txt": "six", "2.txt": "seven", "__MACOSX/._1.txt": "no"}.items():
            archive.writestr(name, text)
    paragraphs = list(Corpus([tmp_path, tmp_path / "c.txt"]).paragraphs())
    assert paragraphs == ["one", "twö", "three", "crème", "four, five", "six", "seven"]
    assert "4 of its files" in capsys.readouterr().err
    assert list(Corpus([tmp_path / "b"], "url").paragraphs()) == ["x"]


def test_a_table_without_the_named_column_is_not_read_as_text(tmp_path):
    (tmp_path / "a.csv").write_text("id,body\n1,one\n")
    assert list(Corpus([tmp_path / "a.csv"], "body").paragraphs()) == ["one"]
    with pytest.raises(LexprobeError, match="with 'bdy'"):
        list(Corpus([tmp_path / "a.csv"], "bdy").paragraphs())


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_an_out_that_is_no_regular_file_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(LexprobeError, match="folder or a device"):
        lexprobe.extract_control(tmp_path / "pairs.tsv", tmp_path / "pipe")


def test_words_keep_their_vowel_signs():
    assert tokenise("Crème, कुत्ता หมู่.") == ["crème", ",", "कुत्ता", "หมู่", "."]


def test_a_data_set_is_read_by_its_column(tmp_path, monkeypatch):
    import datasets

    def load_dataset(name, configuration, streaming):
        assert (name, configuration, streaming) == ("some/wiki", "en", True)
        return {"train": datasets.Dataset.from_dict({"body": ["one\ntwo", None]}).to_iterable_dataset()}

    monkeypatch.setattr(datasets, "load_dataset", load_dataset)
    assert list(Corpus(["some/wiki:en"], "body").paragraphs()) == ["one", "two"]
    with pytest.raises(LexprobeError, match="Name one of body"):
        list(Corpus(["some/wiki:en"]).paragraphs())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("latin.txt", b"caf\xe9\n"),
        ("key.jsonl", b'{"body": "a"}'),
        ("cut.jsonl", b'{"text": "a"}\n{"te'),
        ("a.parquet", b"PAR1\x15\x04\x00"),
        ("cut.txt.xz", lzma.compress(b"word\n" * 99)[:-20]),
    ],
)
def test_a_damaged_corpus_is_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(LexprobeError, match=f"can't read the corpus .*{name}"):
        list(Corpus([tmp_path / name]).paragraphs())


@pytest.mark.parametrize("name", ["wiki.txt.xz", "data/wiki.txt", "/no/such/folder"])
def test_a_mistyped_path_is_not_sent_to_the_hub(name):
    with pytest.raises(LexprobeError, match="no corpus file"):
        list(Corpus([name]).paragraphs())


def test_compounds_have_a_form_and_a_phrase_score(tmp_path):
    found = find_compounds(["red robin , oak tree , cat of oak , dog . bird"] * 4, NOUNS, ["red"])
    # Of 52 tokens, oak is 8 and each other word 4. The discount is 2.
    assert found == [
        Compound(("red", "robin"), "adj-noun", 2 * 52 / 16),
        Compound(("cat", "of", "oak"), "noun-prep-noun", 2 * 52 / 32),
        Compound(("oak", "tree"), "noun-noun", 2 * 52 / 32),
    ]
    write_compounds(tmp_path / "compounds.tsv", found)
    assert read_compounds(tmp_path / "compounds.tsv") == found
    assert [target.noun for target in choose_targets(found, NOUNS, Masking())] == ["robin", "cat", "tree"]
    modifiers = choose_targets(found, NOUNS, Masking(per_noun=1, roles=["modifier"]))
    assert [target.words for target in modifiers] == [("cat", "of", "oak")]


def test_prompts_are_the_papers_and_give_no_first_letter_away():
    assert Target(("civil", "defence"), 1).prompt("P0") == "civil defence . [SEP] civil [MASK] ."
    assert Target(("oak", "tree"), 0).prompt("P5") == "oak tree . [SEP] a [MASK] tree is an oak tree ."
    assert len({Target(("old", "oak"), 1).prompt(name) for name in PROMPTS}) == 9


def test_comb_sum_adds_lists_scaled_from_0_to_1():
    targets = [Target(("red", "robin"), 1), Target(("small", "robin"), 1)]
    lists = [[("bird", -1), ("cat", -2), ("dog", -5)], [("cat", -10), ("oak", -30)]]
    assert comb_sum(targets, lists, 2) == {"robin": [("cat", 1.75), ("bird", 1)]}


def test_whole_word_substitutes_include_words_of_several_tokens(checkpoint):
    model, targets = lexprobe.load_model(checkpoint()), [Target(("oak", "tree"), 1)]

    def words(whole_words):
        [found] = substitutes(model, targets, [*NOUNS, "sparrow"], Masking(whole_words=whole_words))
        return {word for word, _ in found}

    assert words(False) == {"bird", "cat", "dog", "robin"} == words(True) - {"sparrow"} != words(True)


@given(st.dictionaries(st.sampled_from("abcde"), st.sets(st.sampled_from("abcde"))))
def test_a_reciprocal_pair_is_in_both_lists(lists):
    kept = reciprocal({word: [(other, 1.0) for other in others] for word, others in lists.items()})
    assert {(r.word1, r.word2) for r in kept} == {
        (a, b) for a in lists for b in lists[a] if a < b and a in lists.get(b, ())
    }


def test_fusion_keeps_a_pair_once_in_either_order():
    assert fused([Relation("a", "b"), Relation("c", "d")], [Relation("b", "a")]) == [
        Relation("a", "b", 2),
        Relation("c", "d", 1),
    ]


def test_accuracy_counts_only_the_pairs_that_wordnet_can_judge():
    pairs = [Relation("car", "automobile"), Relation("car", "oak"), Relation("zq", "car")]
    assert Accuracy().stages({"some": pairs}) == [Stage("some", 3, 2, 0.5)]


def test_static_pairs_are_reciprocal_neighbours(vectors, tmp_path):
    space = vectors(robin=(1, 0), bird=(1, 0.1), cat=(1, 0.5), oak=(0, 1), tree=(-0.1, 1))
    extraction = lexprobe.extract(tmp_path / "pairs.tsv", vectors=space, nouns=NOUNS, k=1)
    assert pairs_in(tmp_path / "pairs.tsv") == {("bird", "robin"), ("oak", "tree")}
    assert [stage.pairs for stage in extraction.stages] == [5, 2]


def test_a_reused_out_keeps_the_earlier_pairs(vectors, tmp_path):
    space, out = (
        vectors(robin=(1, 0), bird=(1, 0.1), oak=(0, 1), tree=(-0.1, 1)),
        tmp_path / "out" / "pairs.tsv",
    )
    for k in (1, 1, 3):
        lexprobe.extract(out, vectors=(space,), nouns=NOUNS, k=k)
    counts = {path.name: len(pairs_in(path)) for path in out.parent.iterdir()}
    assert counts == {"pairs.old-1.tsv": 2, "pairs.tsv": 6}


def test_what_a_model_prints_stays_out_of_the_json(files, cli):
    code = "class Model:\n    def embed(self, words): return print('hi') or [[len(w), 1] for w in words]\n"
    (files / "noisy.py").write_text(code)
    options = "--nouns", files / "nouns.txt", "--out", files / "pairs.tsv", "--trust-code", "--json"
    _, output, error = cli("extract", "--vectors", f"{files}/noisy.py:Model", *options)
    assert len(json.loads(output)) == 2 and "hi" in error


def test_only_training_needs_gensim(files, vectors, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    assert lexprobe.extract(vectors=vectors(robin=(1, 0), bird=(1, 1)), nouns=NOUNS).relations
    with pytest.raises(LexprobeError, match="pip install gensim"):
        lexprobe.extract(corpus=files / "corpus.txt", nouns=NOUNS)


def test_a_corpus_and_a_model_give_fused_pairs(files, checkpoint, cli):
    lists = "--nouns", files / "nouns.txt", "--adjectives", files / "adjectives.txt"
    out = files / "pairs.tsv"
    status, output, _ = cli(
        "extract", "--corpus", files / "corpus.txt", "--model", checkpoint(), *lists, "--out", out, "--json"
    )
    counts = {stage["name"]: stage["pairs"] for stage in json.loads(output)}
    assert status == 0 and len(counts) == 5
    assert counts["fusion"] == len(pairs_in(out)) >= counts["contextual, reciprocal"] > 0

    assert cli("extract", "compounds", files / "corpus.txt", *lists, "--out", files / "compounds.tsv")[0] == 0
    _, table, _ = cli("extract", "prompts", checkpoint(), files / "compounds.tsv", *lists[:2])
    assert all(f"{name}, heads" in table for name in PROMPTS) and "P0, modifiers" in table
    assert cli("extract", "control", out, "--out", files / "control.tsv")[0] == 0
    assert pairs_in(files / "control.tsv") == {(word, word) for pair in pairs_in(out) for word in pair}


def test_joined_pairs_follow_the_heavier_source_and_can_be_distilled(vectors, checkpoint, tmp_path):
    first = vectors("first", robin=(1, 0), bird=(1, 0.1), oak=(0, 1), tree=(0.1, 1))
    second = vectors("second", robin=(1, 0), oak=(1, 0.1), bird=(0, 1), tree=(0.1, 1))
    out = tmp_path / "pairs.tsv"
    lexprobe.extract(out, vectors=[first, second], weights=[3, 1], method="joined", nouns=NOUNS, k=1)
    assert pairs_in(out) == {("bird", "robin"), ("oak", "tree")}
    lexprobe.extract(out, vectors=[first, second], weights=[1, 3], method="joined", nouns=NOUNS, k=1)
    assert pairs_in(out) == {("oak", "robin"), ("bird", "tree")}
    lexprobe.extract(out, model=checkpoint(), method="joined", nouns=NOUNS)
    assert len(pairs_in(out)) == 15 and all(pair.score > 0 for pair in read_relations(out))


@pytest.mark.parametrize(("algorithm", "spells_new_words"), [("skip-gram", False), ("fasttext", True)])
def test_trained_vectors_load_as_a_model(files, cli, algorithm, spells_new_words):
    options = "--algorithm", algorithm, "--dimensions", 4, "--out", files / "own.bin"
    assert cli("extract", "vectors", files / "corpus.txt", *options)[0] == 0
    known = lexprobe.load_model(files / "own.bin").embed(["robin", "robins"]).any(axis=1)
    assert known.tolist() == [True, spells_new_words]


def test_averaged_vectors_are_the_mean_over_a_words_contexts(files, checkpoint, cli):
    import torch
    from transformers import AutoModel, AutoTokenizer

    paragraphs = ["a Robin is a bird", *["so"] * 60, "the robin or the cat"]
    (files / "corpus.txt").write_text("\n".join(paragraphs))
    options = "--layer", 2, "--window", 1, "--words", files / "nouns.txt", "--out", files / "own.bin"
    assert cli("extract", "averaged", checkpoint(), files / "corpus.txt", *options)[0] == 0
    inputs = AutoTokenizer.from_pretrained(checkpoint())(["a robin is", "the robin or"], return_tensors="pt")
    with torch.no_grad():
        states = AutoModel.from_pretrained(checkpoint())(**inputs, output_hidden_states=True).hidden_states[2]
    [robin] = lexprobe.load_model(files / "own.bin").embed(["robin"])
    np.testing.assert_allclose(robin, states[:, 2].mean(0), atol=1e-4)
    assert [context.text for context in find_contexts(paragraphs, ["oak"])["oak"]] == ["oak"]


def test_the_bundled_lists_supply_nouns_and_adjectives(files, cli):
    (files / "corpus.txt").write_text(
        "Acute nephritis, and the cars. Nephritis can run. An automobile, a car.\n" * 3
    )
    nouns, compounds = files / "found.txt", files / "compounds.tsv"
    cli("extract", "nouns", files / "corpus.txt", "--out", nouns)
    assert nouns.read_text().split() == ["nephritis", "automobile", "car"]
    cli("extract", "compounds", files / "corpus.txt", "--nouns", nouns, "--out", compounds)
    assert [compound.words for compound in read_compounds(compounds)] == [("acute", "nephritis")]


def test_wordnet_supplies_synonyms(files, wordnet):
    lexprobe.extract_synonyms(files / "synonyms.tsv", nouns=["nephritis", "automobile", "car"])
    assert pairs_in(files / "synonyms.tsv") == {("automobile", "car")}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--out p.tsv", "nothing to extract from"),
        ("--vectors v.vec", "--out pairs.tsv"),
        ("--vectors v.vec --out v.vec", "is an input"),
        ("--vectors v.vec --out .", "is a folder"),
        ("--vectors v.vec --out p.tsv --nouns adjectives.txt", "no pairs were found"),
        ("--vectors v.vec --out p.tsv --weight 2", "goes with --method joined"),
        ("--vectors v.vec --out p.tsv --split train", "unknown split"),
        ("--model v.vec --out p.tsv", "needs compounds"),
        ("--model v.vec --corpus corpus.txt --out p.tsv", "no masked LM"),
        ("--model v.vec --corpus corpus.txt --out p.tsv --prompt P9", "prompt can't be 'P9'"),
        ("--model v.vec --corpus corpus.txt --out p.tsv --role tail", "roles can't be 'tail'"),
        ("--paragraphs 1 vectors corpus.txt --out p.tsv", "go after its name"),
        ("vectors corpus.txt --out corpus.txt", "is an input"),
        ("vectors corpus.txt --out p.tsv --min-count 999", "Lower --min-count"),
    ],
)
def test_a_mistake_is_named_and_changes_no_file(files, vectors, cli, monkeypatch, arguments, message):
    vectors("v", robin=(1, 0), bird=(1, 1))
    monkeypatch.chdir(files)
    before = {path: path.read_bytes() for path in files.iterdir()}
    status, _, error = cli("extract", *arguments.split())
    assert status == 2 and message in error
    assert {path: path.read_bytes() for path in files.iterdir()} == before
