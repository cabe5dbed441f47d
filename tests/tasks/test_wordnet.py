import os
import subprocess
import sys
from collections import Counter

import pytest
from lexprobe.scoring.catalog import all_tasks
from lexprobe.scoring.judging import judge
from lexprobe_tasks.wordnet.bundle import FOLDER
from lexprobe_tasks.wordnet.hierarchy import hierarchy

BUNDLED = ("wordnet-neighbours", "wordnet-hypernyms", "wordnet-categories")


@pytest.fixture(scope="module")
def wordnet():
    from nltk.corpus import wordnet

    try:
        wordnet.ensure_loaded()
    except LookupError:
        pytest.skip("needs nltk's WordNet")
    return wordnet


def by_term(dataset):
    return {example.query.term: example for example in dataset.examples}


@pytest.mark.parametrize("name", BUNDLED)
def test_the_splits_share_no_term_and_all_gold_can_be_reached(load, name):
    test, dev = load(name), load(name, "dev")
    assert by_term(test).keys().isdisjoint(by_term(dev))
    for dataset in (test, dev):
        candidates = set(dataset.candidates)
        for term, example in by_term(dataset).items():
            assert example.gold and candidates.issuperset(example.gold) and term.lower() not in example.gold


def test_neighbour_candidates_are_plain_nouns(load):
    candidates = set(load("wordnet-neighbours").candidates)
    assert len(candidates) == 20_000
    assert {"dog", "glass", "news"} <= candidates
    assert candidates.isdisjoint({"can", "why", "glasses", "arms", "run", "ox"})


def test_hypernym_candidates_have_phrases_and_no_top_level_nouns(load):
    candidates = load("wordnet-hypernyms").candidates
    assert Counter(" " in word for word in candidates) == {False: 15_000, True: 5_000}
    assert {"entity", "object", "person", "animal"}.isdisjoint(candidates)


def test_categories_have_up_to_thirty_members(load):
    for split, categories in (("test", 25), ("dev", 10)):
        sizes = Counter(example.unit for example in load("wordnet-categories", split).examples)
        assert (len(sizes), max(sizes.values())) == (categories, 30)


def test_neighbours_are_also_judged_by_relation(load):
    dataset = load("wordnet-neighbours")
    dataset = type(dataset)([by_term(dataset)["dog"]], judge=dataset.judge)
    answer = [(word, 0.0) for word in ("Dog", "wolf", "canine", "poodle", "hotdog", "piano")]
    judgements = judge(all_tasks()["wordnet-neighbours"].spec, dataset, [answer]).judgements
    assert {name: list(each.hits[0]) for name, each in judgements.items()} == {
        "gold": [1, 2, 3, 4],
        "co-hyponym": [1],
        "hypernym": [2],
        "hyponym": [3],
        "synonym": [4],
    }


def test_the_bundled_hierarchy_agrees_with_nltk(wordnet, load):
    for word in [
        "geese",
        "boxes",
        "men",
        "paris",
        "ice cream",
        *load("wordnet-neighbours").candidates[::200],
    ]:
        above = {
            name.replace("_", " ").lower()
            for sense in wordnet.synsets(word.replace(" ", "_"), "n")
            for synset in sense.closure(lambda each: each.hypernyms() + each.instance_hypernyms())
            for name in synset.lemma_names()
        }
        assert hierarchy().hypernyms(word) == above, word


def test_bundled_neighbours_agree_with_nltk(wordnet, load):
    dataset = load("wordnet-neighbours")
    candidates = set(dataset.candidates)
    for example in dataset.examples[50::200]:
        senses = [lemma.synset() for lemma in wordnet.lemmas(example.query.term, "n")]
        parents = [parent for sense in senses for parent in sense.hypernyms()]
        children = [child for synset in senses + parents for child in synset.hyponyms()]
        names = {name.lower() for synset in senses + parents + children for name in synset.lemma_names()}
        assert set(example.gold) == names & candidates - {example.query.term}


@pytest.mark.skipif(not os.environ.get("LEXPROBE_TEST_REBUILD"), reason="slow: set LEXPROBE_TEST_REBUILD=1")
def test_the_rebuild_gives_the_same_bytes(wordnet, tmp_path):
    subprocess.run([sys.executable, "-m", "lexprobe_tasks.wordnet.rebuild", tmp_path], check=True)
    for bundled in FOLDER.iterdir():
        assert (tmp_path / bundled.name).read_bytes() == bundled.read_bytes(), bundled.name
