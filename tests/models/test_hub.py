"""A Hub that fails never changes how a model is read. The Hub here is a mock."""

import hashlib

import httpx2
import huggingface_hub
import pytest
from huggingface_hub.utils._http import default_client_factory
from lexprobe.errors import UnavailableError
from lexprobe.models.spec import ModelSpec
from lexprobe.models.transformer.checkpoints import load_checkpoint

COMMIT = "a" * 40
SPEC = ModelSpec("hub", "someone/tiny", COMMIT)


class Hub:
    def __init__(self, cache):
        self.cache = cache / "models--someone--tiny"
        self.files = {}
        self.failures = {}
        """The status to answer with, by the end of a request's path."""

    def serve(self, folder):
        paths = [path for path in folder.rglob("*") if path.is_file()]
        self.files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}

    def answer(self, request):
        path = request.url.path
        for ending, status in self.failures.items():
            if path.endswith(ending):
                return httpx2.Response(status)
        if "/tree/" in path:
            rows = [{"type": "file", "path": n, "size": len(b), "oid": "0"} for n, b in self.files.items()]
            return httpx2.Response(200, json=rows)
        if path.startswith("/api/"):
            return httpx2.Response(200, json={"id": SPEC.source, "sha": COMMIT})
        content = self.files[path.partition(f"{COMMIT}/")[2]]
        headers = {"X-Repo-Commit": COMMIT, "ETag": hashlib.sha256(content).hexdigest()}
        return httpx2.Response(200, headers=headers, content=content)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    hub = Hub(tmp_path / "hub")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr("time.sleep", lambda _: None)
    huggingface_hub.set_client_factory(lambda: httpx2.Client(transport=httpx2.MockTransport(hub.answer)))
    yield hub
    huggingface_hub.set_client_factory(default_client_factory)


@pytest.fixture(scope="module")
def sentence_encoder(checkpoint, tmp_path_factory):
    from sentence_transformers import SentenceTransformer

    folder = tmp_path_factory.mktemp("sentence")
    prompts = {"query": "query: "}
    model = SentenceTransformer(str(checkpoint(head=False)), prompts=prompts, default_prompt_name="query")
    model.save(str(folder), create_model_card=False)
    return folder


@pytest.mark.parametrize(
    "file", ["modules.json", "config_sentence_transformers.json", "tokenizer_config.json"]
)
def test_a_file_that_failed_to_download_is_not_taken_for_absent(hub, sentence_encoder, file):
    hub.serve(sentence_encoder)
    for cached in ("config.json", "model.safetensors", "tokenizer.json"):
        huggingface_hub.hf_hub_download(SPEC.source, cached, revision=COMMIT)
    hub.failures = {file: 503}
    with pytest.raises(UnavailableError, match="isn't wholly downloaded"):
        load_checkpoint(SPEC)
    hub.failures = {}
    reading = load_checkpoint(SPEC).info.embedding
    assert (reading.pooling, reading.prefix) == ("own (mean)", "query: ")


@pytest.mark.parametrize("status", [429, 403, 401, 503])
@pytest.mark.parametrize("has_listing", [True, False])
@pytest.mark.parametrize("sentence", [True, False])
def test_a_cached_model_loads_whatever_the_hub_answers(
    hub, checkpoint, sentence_encoder, sentence, status, has_listing
):
    hub.serve(sentence_encoder if sentence else checkpoint())
    for file in hub.files:
        huggingface_hub.hf_hub_download(SPEC.source, file, revision=COMMIT)
    if has_listing:
        load_checkpoint(SPEC)
    hub.failures = {"": status}
    assert load_checkpoint(SPEC).info.embedding.pooling == ("own (mean)" if sentence else "word")


def test_a_bare_transformer_in_the_cache_may_be_part_of_a_sentence_encoder(hub, sentence_encoder):
    hub.serve(sentence_encoder)
    for cached in ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"):
        huggingface_hub.hf_hub_download(SPEC.source, cached, revision=COMMIT)
    hub.failures = {"": 503}
    with pytest.raises(UnavailableError, match="isn't wholly downloaded"):
        load_checkpoint(SPEC)


def test_only_one_format_of_the_weights_is_downloaded(hub, checkpoint):
    hub.serve(checkpoint())
    wanted = set(hub.files)
    hub.files |= {"pytorch_model.bin": b"1", "tf_model.h5": b"2", "onnx/config.json": b"3"}
    load_checkpoint(SPEC)
    assert {path.name for path in (hub.cache / "snapshots" / COMMIT).iterdir()} == wanted
