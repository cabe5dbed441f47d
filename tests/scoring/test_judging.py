import math

import pytest
from lexprobe.protocols import Query
from lexprobe.records import Measure
from lexprobe.scoring.judging import judge
from lexprobe.scoring.task import Dataset, Example, TaskSpec
from lexprobe.stats.scores import metric


def spec(kind, depth=100):
    return TaskSpec(name="task", kind=kind, depth=depth, headline="x", measures={}, methods={})


def queries(**gold):
    return Dataset([Example(term, Query(term), (answer,)) for term, answer in gold.items()])


def ranked(*words):
    return [(word, 0.0) for word in words]


def test_an_unanswered_query_is_a_miss_and_lowers_coverage():
    dataset = queries(robin="bird", oak="tree", dodo="bird", yew="tree")
    items = judge(spec("hypernyms"), dataset, [ranked("bird"), ranked("tree"), [], None])
    assert items.answered == [True, True, False, False]
    assert metric(items, Measure(formula="reciprocal-rank")) == 0.5


def test_a_lost_answer_fails_the_run_and_does_not_shrink_the_denominator():
    with pytest.raises(ValueError, match="1 answers to the 2 queries"):
        judge(spec("hypernyms"), queries(robin="bird", oak="tree"), [ranked("bird")])


def test_a_query_is_struck_from_its_neighbours_in_any_case_before_the_cut():
    items = judge(spec("neighbours", depth=1), queries(cat="dog"), [ranked("Cat", "CAT", "dog")])
    assert items.judgements["gold"].hits == [(1,)]


@pytest.mark.parametrize(
    ("answers", "hits"),
    [(("Bird", "bird"), [2]), (("bird", "bird"), [1]), (("robin", "bird"), [2]), (("a", "b", "bird"), [])],
)
def test_hypernyms_are_compared_as_written_once_each_and_to_the_tasks_depth(answers, hits):
    items = judge(spec("hypernyms", depth=2), queries(robin="bird"), [ranked(*answers)])
    assert items.judgements["gold"].hits == [tuple(hits)]


def test_pairs_without_a_score_tie_for_the_lowest_rank():
    dataset = Dataset([Example(str(n), Query("a", other="b"), rating=n) for n in range(4)])
    items = judge(spec("similarity"), dataset, [None, -1.0, math.nan, 0.5])
    assert (items.predicted_ranks, items.gold_ranks) == ([1.5, 3, 1.5, 4], [1, 2, 3, 4])
    assert items.answered == [False, True, False, True]


def test_units_and_tags_become_full_columns():
    dataset = Dataset(
        [Example("1", Query("a"), unit="birds", tags={"size": "big"}), Example("2", Query("b"))]
    )
    items = judge(spec("hypernyms"), dataset, [[], []])
    assert (items.units, items.tags) == (["birds", "2"], {"size": ["big", "none"]})


def test_a_limit_takes_evenly_spaced_queries_and_every_candidate():
    dataset = Dataset([Example(str(n), Query("a"), unit="one category") for n in range(9)], ["x", "y"])
    assert [example.id for example in dataset.limited(3).examples] == ["0", "3", "6"]
    assert dataset.limited(3).candidates == ["x", "y"]
    assert dataset.limited(10) == dataset
