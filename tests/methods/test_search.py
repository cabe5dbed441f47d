from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lexprobe import evaluate
from lexprobe.methods import search
from lexprobe.methods.search import rank_by_cosine


@settings(max_examples=60)
@given(st.integers(0, 2**32 - 1), st.integers(1, 1500), st.integers(1, 12), st.integers(20, 1200))
def test_blocked_search_equals_a_stable_sort_of_the_whole_matrix(seed, count, k, block):
    """Signs in four dimensions have exact cosines, and a great many ties."""
    random = np.random.default_rng(seed)
    queries, rows = (random.choice([-1, 1], (n, 4)).astype(np.float32) for n in (7, count))
    rows[random.random(count) < 0.1] = 0
    terms, candidates = list("abcdefg"), [f"{number:04}" for number in range(count)]
    table = dict(zip(terms + candidates, [*queries, *rows], strict=True))
    with patch.object(search, "_CANDIDATES_AT_ONCE", block):
        rankings = rank_by_cosine(lambda words: np.array([table[w] for w in words]), terms, candidates, k)
    for query, ranking in zip(queries, rankings, strict=True):
        known = [(word, query @ table[word] / 4) for word in candidates if table[word].any()]
        assert ranking == sorted(known, key=lambda entry: -entry[1])[:k]


def ranked(table, term, dtype=np.float32):
    [ranking] = rank_by_cosine(
        lambda words: np.array([table[w] for w in words], dtype), [term], sorted(table), 9
    )
    return ranking


def test_half_precision_vectors_make_no_ties():
    ranking = ranked({"query": (1, 0), "z": (1, 0.03125), "a": (1, 0.046875)}, "query", np.float16)
    assert [word for word, _ in ranking] == ["z", "a"]
    assert ranking[0][1] > ranking[1][1]


def test_a_query_is_removed_in_any_case_and_ties_break_by_spelling():
    table = {"cat": (1, 0), "Cat": (1, 0), "CAT": (1, 0), "lion": (2, 0), "kitten": (1, 0), "void": (0, 0)}
    assert [word for word, _ in ranked(table | {"broken": (np.nan, 1)}, "cat")] == ["kitten", "lion"]


def test_a_word_without_a_vector_counts_as_a_miss(vectors, task):
    model = vectors(robin=(1, 0), bird=(1, 0.1), oak=(0, 1), tree=(0.1, 1))
    [result] = evaluate(model, task(robin="bird", oak="tree", dodo="bird", yew="tree"))
    assert (result.metrics["mrr"], result.coverage) == (0.5, 0.5)


def test_a_pair_without_a_vector_ties_for_the_lowest_rank(vectors, tmp_path):
    (tmp_path / "pairs.csv").write_text("word1,word2,score\ncat,dog,9\ncat,oak,5\ncat,yeti,2\ncat,dodo,1\n")
    (tmp_path / "task.yaml").write_text("name: rated\nkind: similarity\ndata: pairs.csv\n")
    [result] = evaluate(vectors(cat=(1, 0), dog=(1, 0.1), oak=(-1, 0)), tmp_path / "task.yaml")
    assert result.coverage == 0.5
    assert result.metrics["spearman"] == pytest.approx(np.corrcoef([4, 3, 1.5, 1.5], [4, 3, 2, 1])[0, 1])
