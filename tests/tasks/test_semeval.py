import pytest
from hypothesis import given
from hypothesis import strategies as st
from lexprobe.scoring.catalog import all_tasks
from lexprobe.scoring.judging import judge
from lexprobe.stats.scores import metric
from lexprobe_tasks.protocols import semeval
from lexprobe_tasks.semeval.reader import read
from pytest import approx


def terms(*golds):
    return semeval.dataset([semeval.term(str(n), "x", False, gold) for n, gold in enumerate(golds)], [], list)


def wrong(count):
    return [f"wrong{number}" for number in range(count)]


def test_hits_at_one_and_three_of_two_gold_answers(scores):
    got = scores("semeval-1a", terms(["bird", "animal"]), [["bird", "tree", "animal"]])
    # P@1 is 1/1, P@2 is 1/2, and from P@3 on 2/2. The first scorer never sees the hit at 3.
    assert (got["map"], got["mrr"], got["p@5"]) == approx(((1 + 0.5 + 13) / 15, 1, 1))
    assert (got["map-first"], got["mrr-first"], got["p@5-first"]) == approx(((1 + 14 * 0.5) / 15, 1, 0.5))


def test_only_the_corrected_scorer_counts_a_hit_below_the_number_of_gold_answers(scores):
    got = scores("semeval-1a", terms(["bird"]), [["tree", "bird"]])
    assert (got["map"], got["mrr"], got["p@1"], got["p@15"]) == approx((14 / 15, 0.5, 0, 1))
    assert (got["map-first"], got["mrr-first"], got["p@15-first"]) == (0, 0, 0)


def test_answers_are_put_in_lower_case_and_a_repeat_takes_no_rank(scores):
    got = scores("semeval-1a", terms(["bird", "animal"]), [["Tree", "tree", "BIRD", "bird"]])
    assert (got["mrr"], got["mrr-first"], got["p@15"]) == (0.5, 0.5, 0.5)


def test_the_list_is_cut_before_repeats_are_dropped(scores):
    assert scores("semeval-1a", terms(["bird"]), [["tree"] * 15 + ["bird"]])["mrr"] == 0
    assert scores("semeval-1a", terms(["bird"]), [[*wrong(14), "bird"]])["mrr"] == approx(1 / 15)


def test_more_than_fifteen_gold_answers_still_allow_a_perfect_score(scores):
    assert set(scores("semeval-1a", terms(wrong(20)), [wrong(20)]).values()) == {1}


def test_an_unanswered_term_and_a_phrase_out_of_reach_stay_in_the_denominator(scores):
    dataset = terms(["bird"], ["musical instrument"], ["tree"], ["fish"])
    assert scores("semeval-1a", dataset, [["bird"], ["instrument"], [], ["fish"]])["map"] == 0.5


def by_the_rules(gold, answers, first):
    """MAP and MRR for one term, step by step as the task describes them."""
    kept = list(dict.fromkeys(answer.lower() for answer in answers[:15]))
    hits = [word in gold for word in (kept[: len(gold)] if first else kept)]
    precisions = [sum(hits[:k]) / min(k, len(gold)) for k in range(1, 16)]
    return sum(precisions) / 15, 1 / (hits.index(True) + 1) if any(hits) else 0


@given(
    st.lists(st.sampled_from("abcdefghijklmnopqrst"), min_size=1),
    st.lists(st.sampled_from("abcdefghijklmnopqrstABC"), max_size=20),
)
def test_both_scorers_follow_the_rules(gold, answers):
    spec = all_tasks()["semeval-1a"].spec
    items = judge(spec, terms(gold), [[(answer, 0.0) for answer in answers]])
    for suffix in ("", "-first"):
        got = [metric(items, spec.measures[name + suffix]) for name in ("map", "mrr")]
        assert got == approx(by_the_rules(gold, answers, first=bool(suffix)))


OWN_FILES = {
    "x.test.data.txt": "NA\tEntity\nnull\tConcept\n",
    "x.test.gold.txt": "nan\tNone\n007\n",
    "x.training.data.txt": "robin\tConcept\noak\tConcept\n",
    "x.training.gold.txt": "thing\tbird\ntree\tthing\n",
    "x.trial.data.txt": "trout\tConcept\n",
    "x.trial.gold.txt": "fish\n",
    "x.vocabulary.txt": 'nan\nnull\nno\n007\n"quoted\nnext\x85line\n',
}


def test_words_that_look_like_missing_values_stay_words(files):
    dataset = read(files(OWN_FILES))
    assert [(e.query.term, e.query.entity, e.gold) for e in dataset.examples] == [
        ("NA", True, ("nan", "None")),
        ("null", False, ("007",)),
    ]
    assert dataset.candidates == ["nan", "null", "no", "007", '"quoted', "next\x85line"]


def test_the_dev_split_is_training_and_trial(files):
    assert [e.id for e in read(files(OWN_FILES, split="dev")).examples] == [
        "training-1",
        "training-2",
        "trial-1",
    ]


def test_the_most_frequent_answers_come_from_training_gold_alone(files):
    dataset = read(files(OWN_FILES))
    assert dataset.hints["frequent"](dataset.examples) == ["thing", "bird", "tree"]


def most_frequent(load, scores, name):
    dataset = load(name)
    return scores(name, dataset, [dataset.hints["frequent"](dataset.examples)] * len(dataset.examples))


@pytest.mark.parametrize(
    ("subtask", "expected"),
    {
        "1a": (10.19, 22.19),
        "1b": (9.25, 20.36),
        "1c": (14.68, 30.99),
        "2a": (31.53, 38.63),
        "2b": (38.94, 52.68),
    }.items(),
)
def test_the_most_frequent_baseline_agrees_with_another_implementation(load, scores, subtask, expected):
    got = most_frequent(load, scores, f"semeval-{subtask}")
    # The margin is for hypernyms of equal frequency, whose order is anyone's choice.
    assert (100 * got["map"], 100 * got["mrr"]) == approx(expected, abs=0.3)


def test_the_first_scorer_reproduces_the_published_baseline(load, scores):
    [published] = [row for row in all_tasks()["semeval-1a"].spec.published if row.method == "most-frequent"]
    got = most_frequent(load, scores, "semeval-1a")
    assert {name: got[name] for name in published.metrics} == approx(published.metrics, abs=0.0002)


def test_the_english_vocabulary_is_whole(load):
    vocabulary = load("semeval-1a").candidates
    assert (len(vocabulary), sum(" " in entry for entry in vocabulary)) == (218_753, 58_273)
    assert {"nan", "null"} <= set(vocabulary)
