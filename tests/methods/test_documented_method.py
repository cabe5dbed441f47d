"""The method of docs/extending.md, run from the page's own text."""

import json
import re
import shlex
import sys
from pathlib import Path

import pytest
from lexprobe import load_model

PAGE = (Path(__file__).parents[2] / "docs" / "extending.md").read_text(encoding="utf-8")
METHOD, USE = re.findall(r"(?s)```python\n(.*?)```", PAGE)[:2]


@pytest.fixture
def saved(tmp_path, monkeypatch):
    (tmp_path / "my_method.py").write_text(METHOD)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("my_method", None)


def test_the_command_and_the_program_give_one_result(saved, cli, checkpoint):
    model = str(checkpoint())
    command = shlex.split(re.search(r"lexprobe run MODEL (.*my_method.py.*)", PAGE)[1])
    status, output, _ = cli("run", model, *command, "--layer", 1, "--json")
    printed = {result["method"]: result for result in json.loads(output)}
    names = {"MODEL": load_model(model, layer=1)}
    exec(USE, names)
    assert (status, printed.keys()) == (0, {"phrase-cosine", "cosine"})
    assert names["result"].coverage == 1
    assert names["result"].metrics == pytest.approx(printed["phrase-cosine"]["metrics"])
