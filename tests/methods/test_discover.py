import json
import re
from math import log

import pytest
from lexprobe import LexprobeError, evaluate, load_model
from lexprobe.methods.catalog import find_method
from lexprobe.methods.discover import evidence
from lexprobe.methods.discover.lemmas import head
from lexprobe.methods.discover.prompts import PROMPTS, prompts_for
from lexprobe.protocols import Query, Questions, ends_in_slot

ABOVE = {
    "robin": {
        "robin": 0.3,
        "the": 0.002,
        "sparrow": 0.2,
        "birds": 0.15,
        "bird": 0.1,
        "##s": 0.1,
        "tree": 0.01,
    },
    "sparrow": {"bird": 0.9},
    "bird": {"animal": 0.9},
    "cello": {"instruments": 0.4, "instrument": 0.3, "tool": 0.1},
    "oxygen": {"gas": 0.9},
}
BESIDE = {"robin": {"sparrow": 0.5, "crow": 0.3}}
BELOW = {"bird": {"sparrow": 0.3, "crow": 0.3, "robin": 0.2}}


class Naturalist:
    """A model that knows a few hypernyms, siblings and members, whatever the prompt's wording."""

    kind, abilities = "masked-lm", frozenset({"fill_mask", "shortlist_words"})

    def fill_mask(self, prompts, top_k):
        return [[(word, log(p)) for word, p in self._answers(prompt).items()] for prompt in prompts]

    def shortlist_words(self, prompts, words, top_k):
        likely = {"musical instrument": log(0.05), "medical instrument": log(0.001)}
        return [[(word, likely.get(word, -20.0)) for word in words if " " in word][:top_k] for _ in prompts]

    def _answers(self, prompt):
        table = ABOVE
        if re.search(r"and \[MASK\]|, \[MASK\], etc", prompt):
            table = BESIDE
        elif re.search(r"as \[MASK\], etc|^the \[MASK\] is", prompt):
            table = BELOW
        return next((answers for word, answers in table.items() if word in prompt.lower()), {})


def discover(term, candidates=None, language="en"):
    questions = Questions("hypernyms", [Query(term)], candidates and sorted(candidates), 10, language)
    [ranking] = find_method("discover", {}).answer(Naturalist(), questions)
    return [word for word, _ in ranking]


def test_the_category_beats_a_sibling_and_no_answer_is_the_term_a_plural_or_a_piece():
    answers = discover("robin")
    assert answers[0] == "bird"
    assert not {"robin", "birds", "##s"} & set(answers)


def test_the_hypernyms_of_an_answer_are_found_in_a_vocabulary(monkeypatch):
    monkeypatch.setattr(evidence, "MOST_LABELS", 2)
    assert discover("robin", ["animal", "bird", "car"]) == ["bird", "animal"]


@pytest.mark.parametrize("label", ["gas", "gases", "Gases"])
def test_a_plural_is_found_among_many_candidates(label):
    others = [f"thing{number}" for number in range(evidence.MOST_LABELS)]
    assert discover("oxygen", [label, *others]) == [label]


def test_a_singular_that_looks_plural_keeps_its_spelling():
    assert discover("oxygen") == ["gas"]


def test_a_phrase_takes_its_share_of_its_head_words_evidence():
    answers = discover("cello", ["tool", "medical instrument", "musical instrument", "unit of time"])
    assert (answers[0], answers[-1]) == ("musical instrument", "unit of time")


@pytest.mark.parametrize("labels", [["Bird", "Tree", "Tool"], ["birds", "trees", "tools"]])
def test_labels_match_in_any_case_and_number(labels):
    assert discover("robin", labels) == labels


@pytest.mark.parametrize(
    ("phrase", "language", "word"),
    [
        ("Musical Instruments", "en", "instrument"),
        ("unit of time", "en", "unit"),
        ("opera d'arte", "it", "opera"),
    ],
)
def test_a_phrases_head(phrase, language, word):
    assert head(phrase, language) == word


def test_a_language_without_prompts_is_refused():
    with pytest.raises(LexprobeError, match="has prompts for en, it, es, and the task is in de"):
        discover("robin", language="de")


@pytest.mark.parametrize("language", PROMPTS)
def test_a_causal_model_gets_only_prompts_that_end_in_the_slot(language):
    prompts = prompts_for(language, causal=True, any_ancestor=False)
    views = [*prompts.concept, *prompts.name, *prompts.above, prompts.siblings, prompts.members]
    assert prompts.concept and prompts.name and prompts.above
    assert all(view and all(map(ends_in_slot, view)) for view in views)


@pytest.mark.parametrize("architecture", ["bert", "roberta", "gpt2"])
def test_an_answer_does_not_depend_on_the_other_queries(checkpoint, architecture):
    model, labels = load_model(checkpoint(architecture)), ["bird", "musical instrument", "tree", "zebra"]

    def first(*terms):
        questions = Questions("hypernyms", list(map(Query, terms)), labels, 10)
        return dict(find_method("discover", {}).answer(model, questions)[0])

    assert first("robin").keys() == set(labels)
    assert first("robin") == pytest.approx(first("robin", "guitar", "Oak"), abs=1e-4)


def test_only_the_closed_form_sees_a_tasks_labels(checkpoint):
    results = evaluate(checkpoint(), "wordnet-categories", ["discover", "discover-closed"], limit=5)
    assert [(result.vocabulary, result.track) for result in results] == [
        ("open", "unsupervised"),
        ("closed", "unsupervised"),
    ]


def test_ask_shows_what_a_model_can_give(cli, checkpoint, vectors):
    answers = json.loads(cli("ask", checkpoint(), "robin", "--top", 3, "--layer", 0, "--json")[1])["robin"]
    assert [len(answers[relation]) for relation in ("hypernyms", "neighbours")] == [3, 3]
    status, output, _ = cli("ask", vectors(robin=(1, 0), bird=(1, 0.1), tree=(0, 1)), "robin", "dodo")
    assert status == 0 and "hypernyms" not in output
    assert re.search(r"(?s)robin\s+neighbours.*1.00  bird.*0.00  tree.*dodo.*\(none\)", output)


@pytest.mark.parametrize("label", ["TV", "mp3"])
def test_a_label_that_is_short_or_has_a_digit_gets_its_evidence(monkeypatch, label):
    monkeypatch.setitem(ABOVE, "gadget", {label.lower(): 0.8, "tool": 0.1})
    assert discover("gadget", ["tool", label])[0] == label


def test_terms_and_labels_that_spell_a_prompts_marks_stay_text(checkpoint, task):
    pairs = task(**{"[MASK]": "[SEP]", "a [SEP] b": "[MASK] token", "{x}": "{plural}", "?!": "+"})
    results = evaluate(checkpoint(), pairs, ["discover", "such-as"])
    assert [(result.items, result.coverage) for result in results] == [(4, 1), (4, 1)]
