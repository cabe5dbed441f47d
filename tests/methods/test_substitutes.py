import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from lexprobe.methods.search import rank_by_scores
from lexprobe.methods.substitutes import Substitutes
from lexprobe.protocols import Query, Questions

ANSWERS = {
    "robin": "bird singer",
    "wren": "bird singer",
    "oak": "tree wood",
    "elm": "tree wood",
    "ash": "tree wood elm",
    "lark": "bird singer",
}
CANDIDATES = ["ash", "elm", "oak", "robin", "wren"]


class Answering:
    def fill_mask(self, prompts, top_k):
        return [[(word, -1.0) for word in ANSWERS.get(prompt.split()[1], "").split()] for prompt in prompts]


def neighbours(*terms):
    questions = Questions("neighbours", [Query(term) for term in terms], CANDIDATES, 2)
    return [[word for word, _ in ranking] for ranking in Substitutes().answer(Answering(), questions)]


def test_words_with_like_answers_are_neighbours():
    robin, lark = neighbours("robin", "lark")
    assert robin[0] == "wren" and lark == ["robin", "wren"]


def test_a_word_among_the_answers_comes_first():
    assert neighbours("ash") == [["elm", "oak"]]


def test_a_term_gets_the_same_neighbours_beside_any_other():
    assert neighbours("oak")[0] == neighbours("lark", "oak")[1]


def test_a_term_without_answers_has_no_neighbours():
    assert neighbours("dodo") == [[]]


@given(st.lists(st.integers(0, 2), min_size=5, max_size=5), st.integers(1, 6))
def test_ties_break_by_spelling_and_a_term_is_not_its_own_neighbour(scores, depth):
    [ranking] = rank_by_scores(lambda _: np.array([scores], np.float32), ["Oak"], CANDIDATES, depth)
    others = [entry for entry in zip(CANDIDATES, scores, strict=True) if entry[0] != "oak"]
    assert ranking == sorted(others, key=lambda entry: -entry[1])[:depth]
