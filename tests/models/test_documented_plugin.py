"""The plug-in of docs/extending.md, run from the page's own text."""

import json
import re
import shlex
from pathlib import Path

import pytest
from lexprobe import load_model

PAGE = (Path(__file__).parents[2] / "docs" / "extending.md").read_text()


def test_the_documented_model_plugs_in(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my_model.py").write_text(re.search(r"(?s)# my_model.py\n(.*?)```", PAGE)[1])
    command = shlex.split(re.search(r"lexprobe (run my_model.py.*)", PAGE)[1])
    status, output, _ = cli(*command, "--json")
    [result] = json.loads(output)
    assert (status, result["submission"], result["method"], result["coverage"]) == (0, "Letters", "cosine", 1)


@pytest.mark.filterwarnings("ignore")
def test_the_documented_onnx_model_gives_its_checkpoints_vectors(cli, checkpoint, tmp_path, monkeypatch):
    import torch
    from transformers import AutoModel, AutoTokenizer

    class Exported(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.model = AutoModel.from_pretrained(checkpoint(head=False), attn_implementation="eager")

        def forward(self, input_ids, attention_mask):
            return self.model(input_ids, attention_mask).last_hidden_state

    monkeypatch.chdir(tmp_path)
    tokenizer = AutoTokenizer.from_pretrained(checkpoint(head=False))
    tokenizer.save_pretrained("exported")
    sample, names = (
        tokenizer(["oak", "ice cream"], padding=True, return_tensors="pt"),
        ["input_ids", "attention_mask"],
    )
    axes = {name: {0: "words", 1: "tokens"} for name in names}
    inputs = tuple(sample[name] for name in names)
    torch.onnx.export(
        Exported().eval(), inputs, "exported/model.onnx", input_names=names, dynamic_axes=axes, dynamo=False
    )
    (tmp_path / "my_onnx.py").write_text(re.search(r"(?s)# my_onnx.py\n(.*?)```", PAGE)[1])

    [result] = json.loads(cli(*shlex.split(re.search(r"lexprobe (run my_onnx.py.*)", PAGE)[1]), "--json")[1])
    assert (result["coverage"], result["provenance"]["reading"]["prefix"]) == (1, "query: ")
    words = ["robin", "a musical instrument", "oak"]
    expected = load_model(checkpoint(head=False), layer=3, pooling="mean").embed(words)
    assert load_model("my_onnx.py:Onnx", trust_code=True).embed(words) == pytest.approx(expected, abs=1e-4)
