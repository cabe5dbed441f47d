import json
from pathlib import Path

import pytest

TASK = ("--task", "wordnet-categories")
RESULT = Path("submissions/mine/results/wordnet-categories/cosine.json")
SUBMISSION = Path("submissions/mine/submission.yaml")


@pytest.fixture(autouse=True)
def submitted(tmp_path, monkeypatch, cli, vectors):
    monkeypatch.chdir(tmp_path)
    assert cli("submit", vectors(robin=(1, 0), bird=(1, 0.1)), "--name", "mine", *TASK)[0] == 0


def test_a_submission_is_pinned_scored_and_listed(cli, tmp_path):
    assert SUBMISSION.read_text().startswith("model: ../../vectors.vec\nrevision: ")
    assert "mine" in Path("leaderboard.md").read_text()
    assert tmp_path.name not in RESULT.read_text()
    assert cli("leaderboard", "--check")[0] == 0
    assert cli("verify", "mine")[:2] == (0, "wordnet-categories by cosine: agrees\n")


def test_verify_reports_an_edited_number(cli):
    result = json.loads(RESULT.read_text())
    result["metrics"]["p@1"] = 0.9
    RESULT.write_text(json.dumps(result))
    status, out, _ = cli("verify", "mine")
    assert (status, "p@1 is stored as 90.00" in out) == (1, True)


def test_another_model_does_not_silently_replace_a_submission(cli, vectors):
    before, other = (SUBMISSION.read_text(), RESULT.read_text()), vectors("other", oak=(1, 0), tree=(1, 1))
    for arguments in ([other], ["absent.vec", "--overwrite"], [other, "--overwrite", "--method", "such-as"]):
        assert cli("submit", *arguments, "--name", "mine", *TASK)[0] == 2
        assert (SUBMISSION.read_text(), RESULT.read_text()) == before
    assert cli("submit", other, "--name", "mine", "--overwrite", *TASK)[0] == 0
    assert "other.vec" in SUBMISSION.read_text()


@pytest.mark.parametrize("name", ["../outside", "a/b", ".hidden"])
def test_a_name_cannot_leave_the_submissions_folder(cli, name):
    status, _, error = cli("submit", "vectors.vec", "--name", name, *TASK)
    assert (status, "can't name a submission" in error) == (2, True)


def test_pinning_a_written_submission_keeps_its_comments(cli):
    SUBMISSION.write_text("# why\nmodel: ../../vectors.vec\n")
    cli("submit", "mine", *TASK)
    assert SUBMISSION.read_text().startswith("# why\nmodel: ../../vectors.vec\nrevision: ")


def test_a_change_to_the_submission_or_method_marks_a_row_stale(monkeypatch):
    from lexprobe.results.store import read_result
    from lexprobe.submissions.staleness import stale_reason
    from lexprobe.submissions.submission import Submission

    def reason():
        return stale_reason(Submission.read(SUBMISSION.parent), read_result(RESULT))

    SUBMISSION.write_text(SUBMISSION.read_text() + "description: bears on no score\n")
    assert reason() is None
    SUBMISSION.write_text(SUBMISSION.read_text() + "track: supervised\n")
    assert reason() == "the submission changed"
    monkeypatch.setattr("lexprobe.methods.cosine.Cosine.version", 2)
    assert reason() == "the method is now at version 2"


def test_training_pairs_are_kept_and_mark_the_items_that_were_seen(cli):
    Path("seen.tsv").write_text("word1\tword2\nbird\trobin\n")
    _, out, _ = cli("submit", "vectors.vec", "--name", "tuned", "--trained-on", "seen.tsv", *TASK, "--json")
    [result] = json.loads(out)
    assert Path("submissions/tuned/seen.tsv").read_text() == Path("seen.tsv").read_text()
    assert (result["track"], "unseen" in result["breakdowns"]["training"]) == ("undeclared", True)
    assert cli("verify", "tuned")[0] == 0


def test_verify_reports_an_edited_track_and_a_misspelt_task(cli):
    RESULT.write_text(json.dumps(json.loads(RESULT.read_text()) | {"vocabulary": "open", "track": "hinted"}))
    status, out, _ = cli("verify", "mine")
    assert (status, "track is stored as hinted" in out, "vocabulary is stored as open" in out) == (
        1,
        True,
        True,
    )
    assert cli("verify", "mine", *TASK, "--task", "batig")[0] == 2


def test_a_row_that_can_no_longer_be_run_does_not_block_the_others(cli):
    Path("mine.py").write_text(
        "class M:\n    def fill_mask(self, ps, top_k): return [[('bird', 0)] for p in ps]\n"
    )
    command = ["submit", "mine.py:M", "--name", "mine", "--trust-code", "--method", "basic", *TASK]
    status, _, error = cli(*command, "--overwrite")
    assert (status, "Skipping wordnet-categories by cosine" in error) == (0, True)
    assert cli(*command)[0] == 0


def test_a_description_and_baseline_stay_with_their_model(cli, vectors):
    command = ["--name", "tuned", *TASK]
    cli("submit", "vectors.vec", *command, "--baseline", "mine", "--description", "first")
    path = Path("submissions/tuned/submission.yaml")
    assert cli("submit", "vectors.vec", *command)[0] == 0
    assert "first" in path.read_text() and "baseline" in path.read_text()
    cli("submit", vectors("other", oak=(1, 0), tree=(1, 1)), *command, "--overwrite")
    assert "first" not in path.read_text() and "baseline" not in path.read_text()
