"""Tables for a paper. The test that compiles them skips without pdflatex."""

import shutil
import subprocess

import pytest
from lexprobe import LexprobeError, compare, leaderboard
from lexprobe.rendering.latex import ROWS_A_PAGE, latex_file
from lexprobe.rendering.tables import Table

ODD = '[a] * \\input{x} 5% & $_^~#<>|"` Mareček e\u0301 猫 Ж ≥ → 😀'


def test_tasks_and_metrics_can_be_chosen(evaluation, submit, root, stale, tmp_path):
    submit(*(evaluation(name, n, t) for name, n in (("old", 10), ("new", 30)) for t in ("first", "second")))
    paper = tmp_path / "table.tex"
    leaderboard(root, latex=paper, tasks=["second"], metrics=["MRR"])
    text = paper.read_text(encoding="utf-8")
    assert (text.count(r"\caption{second"), text.count(r"\caption")) == (1, 1)
    assert "& MRR \\\\" in text and "1 & new & cosine & 87.5 {[}" in text
    compare("new", "old", submissions=root, latex=paper, tasks=["first"], metrics=["mrr"])
    text = paper.read_text(encoding="utf-8")
    assert r"first MRR by cosine & 87.5 & 37.5 & $-$50.0$^\dagger$ & {[}$-$" in text
    assert "P@1" not in text and "second" not in text
    with pytest.raises(LexprobeError, match="unknown metric 'mmr'"):
        leaderboard(root, latex=paper, metrics=["mmr"])
    with pytest.raises(LexprobeError, match="unknown task 'third'"):
        leaderboard(root, latex=paper, tasks=["third"])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_it_compiles_whatever_the_names(evaluation, submit, root, stale, tmp_path):
    submit(evaluation("a_b", 10), evaluation("猫", 30, method=ODD))
    leaderboard(root, latex=tmp_path / "board.tex")
    compare([evaluation(ODD, 30, ODD)], [evaluation("b", 10, ODD)], latex=tmp_path / "change.tex")
    long = Table([ODD, "n"], [[ODD, "-1"]] * (2 * ROWS_A_PAGE + 1), title=ODD)
    (tmp_path / "long.tex").write_text(
        latex_file([long, *[Table(["a"], [["b"]], title="c")] * 120]), encoding="utf-8"
    )
    body = r"\input{board}\input{change}\input{long}"
    source = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "paper.tex").write_text(source)
    run = subprocess.run(["pdflatex", "-interaction=batchmode", "paper"], cwd=tmp_path, capture_output=True)
    log = (tmp_path / "paper.log").read_text(errors="replace")
    assert (run.returncode, "too large" in log) == (0, False), log
