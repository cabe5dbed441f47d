from math import log

import pytest
from lexprobe import LexprobeError, evaluate, load_model
from lexprobe.methods import whole_words
from lexprobe.methods.catalog import find_method
from lexprobe.methods.templates import fill
from lexprobe.protocols import Option, Query, Questions


class Table:
    """A model that looks its answers up."""

    kind, abilities = "masked-lm", frozenset({"fill_mask"})

    def __init__(self, answers):
        self.answers = answers

    def fill_mask(self, prompts, top_k):
        return [[(word, log(p)) for word, p in self.answers[prompt].items()][:top_k] for prompt in prompts]


def ask(method, model, query, candidates=None, kind="hypernyms", hints=()):
    [ranking] = method.answer(model, Questions(kind, [query], candidates, 5), hints)
    return ranking


@pytest.mark.parametrize(
    ("query", "prompt"),
    [
        (Query("robin"), "A robin is a [MASK]."),
        (Query("oak"), "An oak is a [MASK]."),
        (Query("hour"), "An hour is a [MASK]."),
        (Query("unicorn"), "A unicorn is a [MASK]."),
        (Query("gold", bare=True), "Gold is a [MASK]."),
        (Query(r"{x} \1", bare=True), r"{x} \1 is a [MASK]."),
    ],
)
def test_a_term_gets_its_article(query, prompt):
    assert fill("{A x} is a [MASK].", query) == prompt


def test_the_papers_answers_are_unfiltered():
    model = Table({"a [MASK], such as robin.": {"robin": 0.5, "##s": 0.3, "bird": 0.1}})
    assert [word for word, _ in ask(find_method("such-as", {}), model, Query("robin"))] == [
        "robin",
        "##s",
        "bird",
    ]


def test_the_ensemble_is_the_plain_average_of_three_prompts():
    model = Table(
        {
            "A bee is a [MASK].": {"bug": 0.6},
            "A bee is an [MASK].": {"insect": 0.6, "bug": 0.03},
            "A bee is a type of [MASK].": {"insect": 0.3},
        }
    )
    expected = [("insect", pytest.approx(log(0.3))), ("bug", pytest.approx(log(0.21)))]
    assert ask(find_method("ensemble", {}), model, Query("bee")) == expected


def test_a_hint_reaches_the_prompt_and_marks_the_track():
    method, model = find_method("so-is", {}), Table({"A robin is a [MASK]. So is an owl.": {"bird": 1}})
    assert (ask(method, model, Query("robin"), hints=["an owl"]), method.track) == ([("bird", 0)], "hinted")


def test_a_found_hyponym_is_the_nearest_word_that_is_not_the_terms_plural(vectors):
    static = load_model(vectors(robin=(1, 0), robins=(1, 0.01), owl=(1, 0.1), oak=(0, 1)))
    method = find_method("so-is-found", {}, (static, "hash"))
    model = Table({"A robin is a [MASK]. So is an owl.": {"bird": 1}})
    assert (ask(method, model, Query("robin")), method.track) == ([("bird", 0)], "unsupervised")


def test_a_gold_phrase_that_one_token_cannot_give_is_still_counted(task):
    model = Table({"a [MASK], such as robin.": {"bird": 1}, "a [MASK], such as guitar.": {"musical": 1}})
    [result] = evaluate(model, task(robin="bird", guitar="musical instrument"))
    assert (result.items, result.metrics["p@1"]) == (2, 0.5)


@pytest.mark.parametrize("architecture", ["bert", "roberta", "gpt2"])
def test_a_shortlist_that_holds_every_phrase_gives_the_exact_ranking(checkpoint, monkeypatch, architecture):
    model, prompts = (
        load_model(checkpoint(architecture)),
        ["a guitar is a [MASK].", "a oak is a type of [MASK]."],
    )
    candidates = ["Bird", "animal", "ice cream", "musical instrument", "tree", "zebra"]
    exact = whole_words.rank_candidates(model, prompts, candidates, 9)
    monkeypatch.setattr(whole_words, "EXACT_UP_TO", 1)
    shortlisted = whole_words.rank_candidates(model, prompts, candidates, 9)
    assert [dict(r) for r in shortlisted] == [pytest.approx(dict(r), abs=1e-3) for r in exact]
    assert len(exact[0]) == len(candidates)


def test_each_option_is_scored_in_its_own_prompt(checkpoint):
    model, options = (
        load_model(checkpoint()),
        (Option("a cat is an [MASK].", "animal"), Option("a cat is a [MASK].", "tool")),
    )
    ranking = ask(find_method("likelihood", {}), model, Query("cat", options=options), kind="choice")
    assert dict(ranking) == {o.word: model.score_words([o.prompt], [[o.word]])[0][0] for o in options}


def test_overlap_ranks_by_shared_trigrams():
    candidates = ["bird", "blackbird", "blackboard", "tree"]
    ranking = ask(find_method("overlap", {}), None, Query("Blackbird"), candidates)
    assert ranking == [("blackboard", 6 / 13), ("bird", 3 / 10)]


@pytest.mark.parametrize(
    "template", ["{x} is a thing", "a [MASK]", "{term} is a [MASK]", "{x} [MASK] [MASK]"]
)
def test_a_users_prompt_needs_a_term_and_one_slot(template):
    with pytest.raises(LexprobeError, match="needs one"):
        find_method("mine", {"mine": template})
