"""Where `compare` and `leaderboard` write, and what may reach a page or the terminal."""

import os
import subprocess
import sys

import pytest
from lexprobe import compare, leaderboard
from lexprobe.leaderboards.report import write_report
from lexprobe.leaderboards.terminal import results_table
from lexprobe.progress import notice

COMMANDS = [["compare", "base", "tuned"], ["leaderboard"]]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_closed_pipe_loses_no_file_and_is_no_error(evaluation, submit, tmp_path, command):
    submit(evaluation("base", 10), evaluation("tuned", 20))
    reading, writing = os.pipe()
    os.close(reading)
    arguments = [sys.executable, "-m", "lexprobe", *command, "--json", "--html", "page", "--csv", "a.csv"]
    run = subprocess.run(arguments, cwd=tmp_path, stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert (run.returncode, [line.split()[0] for line in run.stderr.splitlines()]) == (0, ["Wrote"] * 2)
    assert (tmp_path / "a.csv").is_file() and list(tmp_path.glob("page/*.html"))


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("--csv mine", "it is a folder"),
        ("--latex mine/index.html/a.tex", "is a file"),
        ("--html mine/index.html", "is a file"),
        ("--csv a.csv --html mine", "was not written by lexprobe"),
        ("--csv a --latex a", "two outputs"),
        ("--csv a --html a/site", "two outputs"),
    ],
)
def test_a_bad_target_is_refused_before_any_work(cli, tmp_path, monkeypatch, command, options, complaint):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").mkdir()
    for name in ("index.html", "comparison.html"):
        (tmp_path / "mine" / name).write_text("mine")
    status, _, error = cli(*command, *options.split())
    assert (status, complaint in error) == (2, True)


def test_escape_codes_reach_no_page_and_no_terminal(evaluation, submit, root, tmp_path, capsys):
    odd = "a\x1b[2J\x9b\u202e\x07\\u001f"
    fields = {"terms": [odd, "b"], "tags": {odd: [odd, "b"]}, "method": odd, "layers": {0: {odd: 0.5}}}
    base, tuned = evaluation("base", [0, 1], odd, **fields), evaluation(odd, [1, 1], odd, **fields)
    submit(base, description=odd)
    leaderboard(root, write=True, html=tmp_path, csv=tmp_path / "a.csv", latex=tmp_path / "a.tex")
    write_report(tmp_path / "report.html", [base, tuned], {})
    texts = [str(compare([base], [tuned], html=tmp_path)), results_table([base, tuned], {})]
    notice(odd)
    texts += [capsys.readouterr().err, *(path.read_text(encoding="utf-8") for path in tmp_path.glob("*.*"))]
    for text in texts:
        assert "u001f" in text
        assert not [code for code in ("\x1b", "\x9b", "\u202e", "\x07", "\\u001b") if code in text]
