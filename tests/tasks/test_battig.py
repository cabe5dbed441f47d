from collections import Counter
from xml.etree import ElementTree

import pytest
from lexprobe.errors import UnavailableError
from lexprobe.methods.templates import fill
from lexprobe.scoring.task import Dataset
from lexprobe_tasks.battig import semcor
from lexprobe_tasks.battig.reader import read
from lexprobe_tasks.protocols import battig
from pytest import approx

OWN_FILES = {
    "categories.tsv": "category\thypernym\ttake\tin_battig_25\tform\tcontext\n"
    "birds\tbird\t2\tyes\tcount\t{A x} has feathers.\n"
    "towns\tcity\t2\tyes\tname\t{A x} has streets.\n"
    "first names\tname\t3\tno\tname\tThey call her {a x}.\n",
    "own/battig.csv": ",category,word\n0,birds,robin\n1,birds,owl\n2,birds,rarely named\n"
    "3,towns,new york\n4,towns,nan\n5,first names,robin\n6,first names,sue\n7,first names,ann\n",
}


def words(dataset):
    return [example.query.term for example in dataset.examples]


def members(*pairs):
    examples = [battig.member(str(n), word, label, label, "count") for n, (word, label) in enumerate(pairs)]
    return Dataset(examples, judge=battig.judge)


def test_the_splits_share_no_word_and_names_get_capitals(files):
    assert words(read(files(OWN_FILES, "battig"))) == ["robin", "owl", "New York", "Nan"]
    assert words(read(files(OWN_FILES, "battig", "dev"))) == ["Sue", "Ann"]
    assert words(read(files(OWN_FILES, "battig-56")))[4:] == ["Robin", "Sue", "Ann"]


def test_hints_follow_the_category(files):
    dataset = read(files(OWN_FILES, "battig"))
    asked = dataset.examples[:3]
    assert dataset.hints["sibling"](asked) == ["an owl", "a robin", "Nan"]
    assert dataset.hints["context"](asked) == [
        "A robin has feathers.",
        "An owl has feathers.",
        "New York has streets.",
    ]


@pytest.mark.parametrize(
    ("phrase", "form"),
    [
        ("a robin", "count"),
        ("an octopus", "count"),
        ("a bass", "count"),
        ("a chest of drawers", "count"),
        ("geese", "count"),
        ("string beans", "count"),
        ("broccoli", "count"),
        ("iron", "mass"),
        ("a felony", "mass"),
        ("William and Mary", "name"),
    ],
)
def test_names_plurals_and_mass_nouns_take_no_article(phrase, form):
    word = phrase.removeprefix("a ").removeprefix("an ").lower()
    assert fill("{a x}", battig.member("1", word, "label", "category", form).query) == phrase


def test_a_worked_case_of_all_eight_metrics(scores):
    got = scores(
        "battig", members(("robin", "bird")), [["Robin", "animal", "Bird", "tree", "fish", "thrush"]]
    )
    assert got == approx(
        {
            "p@1": 0,
            "mrr": 1 / 3,
            "wordnet-p@1": 0,
            "wordnet-p@5": 2 / 5,
            "p@1-without-x": 0,
            "mrr-without-x": 1 / 2,
            "wordnet-p@1-without-x": 1,
            "wordnet-p@5-without-x": 3 / 5,
        }
    )


def test_mrr_looks_at_five_answers(scores):
    got = scores("battig", members(("robin", "bird")), [["robin", "a", "b", "c", "d", "bird"]])
    assert (got["mrr"], got["mrr-without-x"]) == (0, 0.2)


@pytest.mark.parametrize(
    ("word", "answer", "right"),
    [("geese", "waterfowl", 1), ("paris", "capital", 1), ("yokyo", "label", 1), ("yokyo", "entity", 0)],
)
def test_wordnet_follows_base_forms_and_instances_and_always_takes_the_label(scores, word, answer, right):
    assert scores("battig", members((word, "label")), [[answer]])["wordnet-p@1"] == right


def test_a_word_in_two_categories_is_two_items(scores):
    dataset = members(("orange", "fruit"), ("orange", "color"))
    assert scores("battig", dataset, [["fruit"], ["fruit"]])["p@1"] == 0.5


def test_the_semcor_sentence_is_the_first_with_the_categorys_sense(monkeypatch):
    def sentence(text, sense):
        noun = f'<wf lemma="orange" wnsn="{sense}" lexsn="1:00:00::">oranges</wf>'
        return ElementTree.fromstring(f"<s><wf>{text}</wf>{noun}<punc>.</punc></s>")

    corpus = [sentence("Reds_and", 2), sentence("Eat", 1), sentence("Peel", 1)]
    monkeypatch.setattr(semcor, "_sentences", lambda: iter(corpus))
    asked = members(("oranges", "fruit"), ("orange", "color"), ("orange", "bird"), ("robin", "bird"))
    assert semcor.semcor_sentences(asked.examples) == ["Eat oranges.", "Reds and oranges.", "", ""]


def test_without_semcor_the_error_says_how_to_get_it(monkeypatch):
    from nltk.corpus import LazyCorpusLoader, SemcorCorpusReader

    monkeypatch.setattr("nltk.corpus.semcor", LazyCorpusLoader("not-installed", SemcorCorpusReader, ".*"))
    with pytest.raises(UnavailableError, match=r"python -m nltk\.downloader semcor"):
        semcor.semcor_sentences(members(("robin", "bird")).examples)


def test_the_test_split_has_the_reconstructions_counts(load):
    dataset = load("battig")
    counts = Counter(word.lower() for word in words(dataset))
    assert (len(dataset.examples), len(counts), len(dataset.candidates)) == (888, 849, 25)
    assert sum(count > 1 for count in counts.values()) == 38
    assert "yokyo" in counts
    assert counts.keys().isdisjoint(word.lower() for word in words(load("battig", "dev")))


def test_always_answering_entity_nearly_solves_the_wordnet_metric(load, scores):
    got = scores("battig", load("battig"), [["entity"]] * 888)
    assert (got["p@1"], got["wordnet-p@1"]) == approx((0, 0.968), abs=0.001)


def test_no_written_context_gives_its_label_away(load):
    dataset = load("battig-56")
    for example, context in zip(dataset.examples, dataset.hints["context"](dataset.examples), strict=True):
        assert example.gold[0] not in context.lower().replace(example.query.term.lower(), "", 1)
