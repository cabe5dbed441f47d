"""The plug-in of docs/extending.md, run from the page's own text."""

import json
import re
import shlex
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs" / "extending.md").read_text()


def test_the_documented_model_plugs_in(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my_model.py").write_text(re.search(r"(?s)# my_model.py\n(.*?)```", PAGE)[1])
    command = shlex.split(re.search(r"lexprobe (run my_model.py.*)", PAGE)[1])
    status, output, _ = cli(*command, "--json")
    [result] = json.loads(output)
    assert (status, result["submission"], result["method"], result["coverage"]) == (0, "Letters", "cosine", 1)
