"""What a user's own object may give, and what is refused."""

from math import inf, nan
from types import SimpleNamespace

import numpy as np
import pytest
from lexprobe import LexprobeError
from lexprobe.models.plugin import PlugIn

WORDS = ["bird", "tree"]


def giving(**outputs):
    """A model whose methods give these outputs, whatever they are asked."""
    methods = {name: lambda *_, output=output, **__: output for name, output in outputs.items()}
    return PlugIn(SimpleNamespace(**{"embed": lambda words: [[1] for _ in words]} | methods))


@pytest.mark.parametrize("scores", [[0.7, 0.2], [1, 0], [3e-7, 1e-9], [12.5, -3], [inf, -1], [nan, -1]])
def test_scores_that_are_no_log_probabilities_are_refused(scores):
    model = giving(fill_mask=[list(zip(WORDS, scores, strict=True))], score_words=[scores])
    with pytest.raises(LexprobeError, match=r"fill_mask gave (the score|NaN)"):
        model.fill_mask(["[MASK]"], 5)
    with pytest.raises(LexprobeError, match=r"score_words gave (the score|NaN)"):
        model.score_words(["[MASK]"], [WORDS])


@pytest.mark.parametrize("scores", [[0, 0], [0, -4e9], [1e-7, -20], [-1, -inf]])
def test_any_log_probabilities_rank_words(scores):
    model = giving(score_words=[scores])
    assert "rank_words" in model.info.abilities
    assert model.rank_words(["[MASK]"], WORDS, 1) == [[("bird", pytest.approx(scores[0]))]]


def test_a_ranking_has_each_possible_word_once_and_without_spaces():
    model = giving(fill_mask=[[("tree", -2), ("bird", -3), (" bird", -1), ("oak", -inf)]])
    assert model.fill_mask(["[MASK]"], 5) == [[("bird", -1), ("tree", -2)]]


@pytest.mark.parametrize(
    ("ability", "output", "arguments", "message"),
    [
        ("fill_mask", [[(1037, -1.0)]], (["[MASK]"], 5), "list of .word, log"),
        ("score_words", None, (["[MASK]"], [WORDS]), "a number for each word"),
        ("shortlist_words", [[("oak", -1.0)]], (["[MASK]"], WORDS, 5), "among the given words"),
        ("embed", [[1, 0], [nan, 0]], (WORDS,), "NaN or infinity for 'tree'"),
        ("embed", [[inf, 0], [1, 0]], (WORDS,), "NaN or infinity for 'bird'"),
        ("embed", [[], []], (WORDS,), "the shape"),
        ("vocabulary", "bird tree", (), "list of words"),
        ("vocabulary", {0: "bird"}, (), "list of words"),
    ],
)
def test_a_misshapen_output_is_refused(ability, output, arguments, message):
    with pytest.raises(LexprobeError, match=message):
        getattr(giving(**{ability: output}), ability)(*arguments)


def test_vectors_must_keep_their_width():
    model = PlugIn(SimpleNamespace(embed=lambda words: np.eye(len(words))))
    model.embed(WORDS)
    with pytest.raises(LexprobeError, match="of 2 numbers, and then of 1"):
        model.embed(["oak"])


def test_an_array_that_the_model_fills_again_is_copied():
    array = np.ones((2, 2), np.float32)
    vectors = giving(embed=array).embed(WORDS)
    array[:] = 0
    assert vectors.all()
