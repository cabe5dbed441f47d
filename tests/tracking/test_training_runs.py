"""`run` on a trainer's output folder."""

import csv
import re
import shlex
import shutil
from pathlib import Path

import pytest
from lexprobe import LexprobeError, evaluate

PAGE = (Path(__file__).parents[2] / "docs" / "tracking.md").read_text()


@pytest.fixture(autouse=True)
def training_run(checkpoint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, step in enumerate([1000, 500]):
        shutil.copytree(checkpoint(seed=seed), f"my-run/checkpoint-{step}")
    Path("my-run/runs").mkdir()


def rows(path):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8-sig").splitlines()))


def test_the_documented_command_gives_the_scores_by_step(cli):
    status, output, _ = cli(
        *shlex.split(re.search(r"lexprobe (run .*)", PAGE)[1]), "--limit", 4, "-m", "such-as"
    )
    assert status == 0
    assert re.search(r"(?s)P@1 by step.*\n500 .*\n1,000 ", output)
    curve = re.search(
        r'(?s)<section id="steps">.*?<polyline points="(.*?)"', Path("curve/report.html").read_text()
    )
    [early, late] = [float(point.split(",")[0]) for point in curve[1].split()]
    assert early < late
    scores = [
        (r["run"], r["step"], float(r["value"]))
        for r in rows("curve/checkpoints.csv")
        if r["metric"] == "mrr"
    ]
    for (run, step, score), expected in zip(scores, ["500", "1000"], strict=True):
        [alone] = evaluate(f"my-run/checkpoint-{step}", "wordnet-categories", "such-as", split="dev", limit=4)
        assert (run, step, score) == ("my-run", expected, alone.metrics["mrr"])


def test_runs_of_one_name_stay_apart_and_no_table_is_lost(checkpoint, task):
    pairs = task(robin="bird", oak="tree")
    shutil.copytree("my-run", "other/my-run")
    evaluate("my-run", pairs, out="out")
    first = rows("out/checkpoints.csv")
    evaluate([checkpoint(), *sorted(Path("my-run").glob("check*")), "other/my-run"], pairs, out="out")
    assert rows("out/checkpoints-1.csv") == first
    assert list(dict.fromkeys((row["run"], row["step"]) for row in rows("out/checkpoints.csv"))) == [
        ("", ""),
        *((run, step) for run in ("my-run", "other/my-run") for step in ("500", "1000")),
    ]


def test_a_folder_with_a_final_model_stands_for_it(checkpoint, task, capsys):
    shutil.copytree(checkpoint(), "my-run", dirs_exist_ok=True)
    assert [result.submission for result in evaluate("my-run", task(robin="bird"))] == ["my-run"]
    assert "checkpoint-*" in capsys.readouterr().err


def test_a_users_own_table_is_not_moved(task):
    Path("my-run/checkpoints.csv").write_text("step,note\n")
    with pytest.raises(LexprobeError, match="was not written by lexprobe"):
        evaluate("my-run", task(robin="bird"), out="my-run")
