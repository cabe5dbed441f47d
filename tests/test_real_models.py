"""bert-base-uncased from end to end, against figures from a separate implementation of the same protocols."""

import os

import lexprobe
import pytest
from lexprobe.errors import UnavailableError

needs_data = pytest.mark.skipif("LEXPROBE_DATA" not in os.environ, reason="LEXPROBE_DATA is not set")


@pytest.fixture(scope="module")
def bert():
    try:
        return lexprobe.load_model("google-bert/bert-base-uncased", layer=0, cache=False)
    except UnavailableError as error:
        pytest.skip(str(error))


def percentages(result, *names):
    return [100 * result.metrics[name] for name in names]


@needs_data
def test_such_as_on_battig(bert):
    [result] = lexprobe.evaluate(bert, "battig", "such-as", cache=False)
    assert percentages(result, "p@1", "mrr", "p@1-without-x") == pytest.approx([42.0, 49.3, 43.7], abs=0.2)
    assert percentages(result, "wordnet-p@1", "wordnet-p@5") == pytest.approx([53.5, 28.4], abs=1.5)


@needs_data
def test_such_as_on_semeval(bert):
    [result] = lexprobe.evaluate(bert, "semeval-1a", "such-as", cache=False)
    expected = [12.65, 20.17, 13.33, 10.49, 15.61]
    assert percentages(result, "map", "mrr", "p@1", "p@5", "p@15") == pytest.approx(expected, abs=0.2)


def test_cosine_on_wordnet_neighbours(bert):
    [result] = lexprobe.evaluate(bert, "wordnet-neighbours", cache=False)
    assert percentages(result, "map", "p@1", "p@5", "p@10") == pytest.approx([5.5, 25.0, 17.6, 13.4], abs=2)


def test_discover_names_a_category(bert, task):
    pairs = task(cello="musical instrument", sparrow="bird", Lisbon="city", malaria="disease")
    [result] = lexprobe.evaluate(bert, pairs, "discover", cache=False)
    assert result.metrics["p@1"] == 1
