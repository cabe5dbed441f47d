"""lexprobe 0.1.0 wrote format-1/ from a tiny random model. Never regenerate it: users keep such files."""

import gzip
import json
from pathlib import Path

import pytest
import yaml
from lexprobe import compare
from lexprobe.leaderboards.board import read_board
from lexprobe.leaderboards.markdown import leaderboard_markdown
from lexprobe.results.store import read_evaluation
from lexprobe.stats.summary import summarise
from lexprobe.submissions.submission import read_config

SAMPLE = Path(__file__).with_name("format-1")


@pytest.mark.parametrize("name", ["tiny", "tiny-injected"])
def test_a_submission_opens_whole(name):
    folder = SAMPLE / "submissions" / name
    written = yaml.safe_load((folder / "submission.yaml").read_bytes())
    assert read_config(folder).model_dump(exclude_unset=True) == written


@pytest.mark.parametrize(
    "name",
    [
        "submissions/tiny/results/wordnet-categories/cosine",
        "submissions/tiny/results/wordnet-categories/type-of",
        "submissions/tiny-injected/results/wordnet-categories/cosine",
        "out/results/wordnet-neighbours/cosine@10",
        "out/results/ratings/cosine@10",
    ],
)
def test_a_result_opens_whole_and_still_follows_from_its_items(name):
    def attachment(key):
        content_hash = written.pop(key, None)
        return (
            json.loads(gzip.decompress((SAMPLE / f"{name}.{content_hash}.json.gz").read_bytes()))
            if content_hash
            else []
        )

    path = SAMPLE / f"{name}.json"
    written, evaluation = json.loads(path.read_bytes()), read_evaluation(path)
    result = evaluation.result
    assert evaluation.items.model_dump(exclude_unset=True) == attachment("items_hash")
    assert json.loads(json.dumps([vars(prediction) for prediction in evaluation.predictions])) == attachment(
        "replies_hash"
    )
    assert {key: result.model_dump(mode="json", exclude_unset=True)[key] for key in written} == written
    summary = summarise(evaluation.items, result.measures, result.headline)
    assert summary.metrics == pytest.approx(result.metrics)
    for metric, interval in result.intervals.items():
        assert summary.intervals[metric] == pytest.approx(interval, abs=2e-6)


def test_the_sample_is_listed_and_compared():
    root = SAMPLE / "submissions"
    assert "| tiny-injected | tiny | -1.7 |" in leaderboard_markdown(read_board(root, {}, lambda *_: None))
    [contrast] = compare("tiny", "tiny-injected", submissions=root).contrasts
    assert contrast.metrics["p@1"].difference == pytest.approx(-13 / 743)
