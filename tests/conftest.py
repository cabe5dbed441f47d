"""Tiny models and tasks, made on the spot."""

import functools
import string
import sys

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

WORDS = (
    "a an is of such as type my favorite or any other the so robin bird tree oak cat dog animal ice cream "
)
WORDS += "musical instrument guitar tool query fish trout"
SIZES = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 4, "initializer_range": 0.3}


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("LEXPROBE_CACHE", str(folder))
    monkeypatch.setattr("sys.path", list(sys.path))  # Loading a user's file adds its folder.
    return folder


def wordpiece():
    from transformers import BertTokenizer

    pieces = [*string.ascii_lowercase, *(f"##{letter}" for letter in string.ascii_lowercase), *".,:?"]
    tokens = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS.split(), *pieces])
    return BertTokenizer(vocab={token: number for number, token in enumerate(tokens)})


def byte_pairs():
    from transformers import RobertaTokenizer

    return RobertaTokenizer().train_new_from_iterator(
        [WORDS, *WORDS.split()] * 5, vocab_size=500, show_progress=False
    )


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    """The folder of a random model: checkpoint("roberta"), checkpoint("bert", head=False)."""

    @functools.cache
    def make(architecture="bert", head=True, seed=0):
        import torch
        import transformers

        causal = architecture in ("gpt2", "llama")
        tokenizer = byte_pairs() if causal or "roberta" in architecture else wordpiece()
        own = {"distilbert": {"hidden_dim": 64}, "gpt2": {}}.get(architecture, {"intermediate_size": 64})
        ids = {"pad_token_id": tokenizer.pad_token_id, "bos_token_id": 0, "eos_token_id": 2}
        config = transformers.AutoConfig.for_model(
            architecture, vocab_size=len(tokenizer), **SIZES, **ids, **own
        )
        auto = transformers.AutoModelForCausalLM if causal else transformers.AutoModelForMaskedLM
        torch.manual_seed(seed)
        folder = tmp_path_factory.mktemp("models") / f"tiny-{architecture}"
        (auto if head else transformers.AutoModel).from_config(config).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return folder

    return make


@pytest.fixture
def vectors(tmp_path):
    """A vectors file: vectors(robin=(1, 0), bird=(1, 0.1))."""

    def make(name="vectors", /, **rows):
        path = tmp_path / f"{name}.vec"
        path.write_text("".join(f"{word} {' '.join(map(str, row))}\n" for word, row in rows.items()))
        return path

    return make


@pytest.fixture
def task(tmp_path):
    """A table of pairs: task(robin="bird", oak="tree")."""

    def make(name="pairs", /, **pairs):
        path = tmp_path / f"{name}.csv"
        path.write_text("term,answer\n" + "".join(f"{term},{answer}\n" for term, answer in pairs.items()))
        return path

    return make


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run the command line in this process. Gives its exit status, output and error output."""
    from lexprobe.cli import main

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["lexprobe", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run
