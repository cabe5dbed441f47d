"""`pytest benchmarks/`, on submissions made on the spot."""

import json
import subprocess
import sys
from pathlib import Path

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"


def test_new_results_are_written_and_stored_ones_are_checked(vectors, tmp_path):
    def benchmarks(*arguments):
        command = [sys.executable, "-m", "pytest", BENCHMARKS, f"--submissions={tmp_path / 'submissions'}"]
        command += ["--task=wordnet-categories", "-p", "no:cacheprovider", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    folder = tmp_path / "submissions" / "mine"
    folder.mkdir(parents=True)
    vectors(robin=(1, 0), bird=(1, 0.1), tree=(0, 1), oak=(0.1, 1))
    (folder / "submission.yaml").write_text("model: ../../vectors.vec\n")

    first = benchmarks()
    assert "1 passed" in first.stdout and "Items/s" in first.stdout
    assert "mine" in (tmp_path / "leaderboard.md").read_text()
    assert "revision:" in (folder / "submission.yaml").read_text()
    assert "passed" not in benchmarks().stdout

    path = folder / "results" / "wordnet-categories" / "cosine.json"
    result = json.loads(path.read_text())
    result["metrics"]["p@1"] = 0.9
    path.write_text(json.dumps(result))
    assert "p@1 is stored as 90.00" in benchmarks("--submission=mine").stdout

    wrong = benchmarks("--submission=mien")
    assert wrong.returncode == 2 and "Did you mean mine?" in wrong.stdout + wrong.stderr
