import pytest
from lexprobe.protocols import Query
from lexprobe.scoring.analysis import analyse, label_tags
from lexprobe.scoring.task import Example


def analysed(**answers):
    examples = [Example(term, Query(term)) for term in answers]
    return analyse(examples, [[(word, 0.0) for word in words.split()] for words in answers.values()])


def test_a_worked_case_with_an_unanswered_query():
    analysis = analysed(Paris="paris word few", oak="Word few few", yew="word tree", dodo="")
    assert (analysis.commonest_first, analysis.commonest_first_share) == ("word", 0.5)
    assert analysis.term_first_share == 0.25
    assert list(analysis.fit_anything.items()) == [
        ("word", 0.75),
        ("few", 0.5),
        ("paris", 0.25),
        ("tree", 0.25),
    ]


def test_an_answer_below_the_top_fifteen_does_not_fit_anything():
    assert analysed(oak="tree " * 15 + "few").fit_anything == {"tree": 1}


def test_no_answers_give_no_commonest_one():
    analysis = analysed(oak="")
    assert (analysis.commonest_first, analysis.commonest_first_share, analysis.fit_anything) == (None, 0, {})


@pytest.mark.parametrize(
    ("gold", "initial", "length"),
    [
        (["bird"], "consonant", "one word"),
        (["Árbol frutal"], "vowel", "phrase"),
        (["animal", "living thing"], "mixed", "mixed"),
    ],
)
def test_label_tags(gold, initial, length):
    assert label_tags(gold) == {"label initial": initial, "label length": length}
