"""Nothing that a run wrote is replaced by a different run."""

import subprocess
import sys
from pathlib import Path

import pytest
from lexprobe import LexprobeError, evaluate
from lexprobe.files import drafting, write_atomically
from lexprobe.results.store import read_result


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, vectors, task):
    monkeypatch.chdir(tmp_path)
    vectors("good", robin=(1, 0), bird=(1, 0.1), oak=(0, 1), tree=(0.1, 1))
    vectors("poor", robin=(0, 1), bird=(1, 0.1), oak=(1, 0), tree=(0.1, 1))
    task(robin="bird", oak="tree")


def stored():
    paths = Path("o").rglob("results/*/*.json")
    return {path.relative_to("o").as_posix(): read_result(path).metrics["p@1"] for path in paths}


def contents():
    return {path: path.read_bytes() for path in Path("o").rglob("[!.]*") if path.is_file()}


def test_a_second_model_gets_a_folder_of_its_own():
    evaluate("good.vec", "pairs.csv", out="o")
    first = contents()
    evaluate("poor.vec", "pairs.csv", out="o")
    assert stored() == {"results/pairs/cosine.json": 1, "poor/results/pairs/cosine.json": 0}
    assert first.items() <= contents().items()


def test_the_same_run_again_changes_nothing():
    evaluate("good.vec", "pairs.csv", out="o")
    first = contents()
    evaluate("good.vec", "pairs.csv", out="o")
    assert contents() == first


def test_a_further_task_joins_its_model_and_the_earlier_report_stays(task):
    evaluate("good.vec", "pairs.csv", out="o")
    report = Path("o/report.html").read_bytes()
    evaluate("good.vec", task("more", oak="bird", robin="tree"), out="o")
    assert stored() == {"results/pairs/cosine.json": 1, "results/more/cosine.json": 0}
    assert Path("o/report-1.html").read_bytes() == report


def test_each_step_of_training_is_kept():
    class Growing:
        def embed(self, words):
            return [[1, len(word)] for word in words]

    for _ in range(3):
        evaluate(Growing(), "pairs.csv", out="o")
    assert {name.partition("/")[0] for name in stored()} == {"results", "Growing", "Growing-2"}


def test_an_edited_table_keeps_both_runs_whole(task):
    tasks = [task("same", robin="bird"), "pairs.csv"]
    evaluate("good.vec", tasks, out="o")
    task(robin="tree", oak="bird")
    evaluate("good.vec", tasks, out="o")
    assert stored() == {
        "results/same/cosine.json": 1,
        "results/pairs/cosine.json": 1,
        "good/results/same/cosine.json": 1,
        "good/results/pairs/cosine.json": 0,
    }


@pytest.mark.parametrize("setting", [{"layer": 2}, {"layer": 1, "precision": "bfloat16"}])
def test_another_setting_is_another_model(checkpoint, setting):
    evaluate(checkpoint(), "pairs.csv", "cosine", out="o", layer=1)
    evaluate(checkpoint(), "pairs.csv", "cosine", out="o", **setting)
    assert len(stored()) == 2


def test_each_prompt_keeps_its_number(cli, checkpoint):
    for prompt in ("{x} is a [MASK].", "{x} or [MASK].", "{x} is a [MASK]."):
        cli("run", checkpoint(), "--task", "pairs.csv", "--prompt", prompt, "--out", "o")
    assert stored().keys() == {"results/pairs/prompt-1.json", "results/pairs/prompt-2.json"}


def test_a_folder_of_several_models_is_not_compared_as_one(cli):
    evaluate("good.vec", "pairs.csv", out="base")
    evaluate("good.vec", "pairs.csv", out="o")
    evaluate(["poor.vec", "good.vec"], "pairs.csv", out="o")
    status, _, error = cli("compare", "base", "o")
    assert (status, "several models" in error) == (2, True)
    assert cli("compare", "o/results", "o/poor")[0] == 0


@pytest.mark.parametrize("name", ["report.html", "submission.yaml"])
def test_a_folder_that_is_for_something_else_is_refused_before_the_work(name, monkeypatch):
    write_atomically(Path("o", name), "mine")
    monkeypatch.setattr("lexprobe.methods.cosine.Cosine.answer", None)
    with pytest.raises(LexprobeError, match="another"):
        evaluate("good.vec", "pairs.csv", out="o")
    assert contents() == {Path("o", name): b"mine"}


@pytest.mark.parametrize(
    ("folder", "command"),
    [
        ("o/rankings/old/cosine", "run good.vec -t pairs.csv --out o"),
        ("submissions/other/results/old", "submit good.vec -t wordnet-categories"),
    ],
)
def test_a_killed_runs_drafts_are_cleared_and_a_living_runs_stay(cli, folder, command):
    code = f"""
import os, pathlib, lexprobe.files
with lexprobe.files.replacing(pathlib.Path("{folder}/file")) as draft:
    draft.write_text("half")
    os._exit(9)"""
    subprocess.run([sys.executable, "-c", code])
    killed = list(Path(folder).iterdir())
    with drafting(Path(folder).parent / "living") as living:
        living.write_text("half")
        assert cli(*command.split())[0] == 0
        assert living.exists()
    assert killed and not any(path.exists() for path in killed)
