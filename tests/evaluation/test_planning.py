"""What is asked for is scored or refused."""

from dataclasses import replace
from pathlib import Path

import lexprobe
import pytest
from lexprobe import LexprobeError, evaluate


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_named_task_that_no_method_suits_is_refused(checkpoint, task):
    Path("ratings.csv").write_text("word1,word2,score\ncat,dog,9\ncat,oak,2\n")
    tasks = [task(robin="bird"), "ratings.csv"]
    with pytest.raises(LexprobeError, match="such-as doesn't apply to ratings"):
        evaluate(checkpoint(), tasks, "such-as")
    assert len(evaluate(checkpoint(), tasks, ["such-as", "cosine"], layer=1)) == 3


def test_a_core_task_that_no_method_suits_is_a_visible_skip(checkpoint, capsys):
    evaluate(checkpoint(), methods="discover", limit=1)
    assert "Skipping wordnet-neighbours" in capsys.readouterr().err


def test_a_misspelt_keyword_gives_one_message(vectors):
    with pytest.raises(LexprobeError, match="Did you mean batch_size"):
        evaluate(vectors(cat=(1, 0)), batchsize=2)


def test_a_table_in_another_language_gets_no_english_prompt(cli, checkpoint, task):
    status, out, _ = cli(
        "run", checkpoint(), "-t", task(Hund="Tier"), "--language", "de", "--layer", 1, "--json"
    )
    assert (status, '"method": "cosine"' in out, "such-as" in out) == (0, True, False)


def test_a_language_for_an_installed_task_is_refused(vectors):
    with pytest.raises(LexprobeError, match="a table of your own"):
        evaluate(vectors(cat=(1, 0)), "wordnet-categories", language="de")


@pytest.mark.parametrize("method", ["such-as", "cosine"])
def test_an_uncased_model_can_hit_open_gold_with_an_accent_or_a_capital(checkpoint, task, method):
    def reciprocal_rank(gold):
        Path("open.yaml").write_text(f"data: {task(robin=gold).name}\ncandidates: open\n")
        return evaluate(checkpoint(), "open.yaml", method, layer=1)[0].metrics["mrr"]

    assert reciprocal_rank("trée") == reciprocal_rank("Tree") == reciprocal_rank("tree") > 0


def test_the_papers_experiments_run_or_say_why_not(checkpoint, cli, monkeypatch):
    stand_ins = {"battig": "wordnet-categories", "semeval-1a": "wordnet-hypernyms"}
    tasks = {task.spec.name: task for task in lexprobe.tasks()}
    renamed = {name: replace(tasks[name], load=tasks[stand_in].load) for name, stand_in in stand_ins.items()}
    monkeypatch.setattr("lexprobe.evaluation.splits.find_task", lambda name, _: renamed[name])
    status, out, error = cli("paper", checkpoint(), "--limit", 3)
    assert (status, "ensemble" in out, "CRIM" in out) == (0, True, True)
    assert "Skipping so-is-found on battig" in error
