"""Arithmetic and memory on each device. A GPU's cases are skipped without one."""

import pytest
import torch
from lexprobe import LexprobeError, load_model
from lexprobe.models.transformer.devices import worker_device
from lexprobe.models.transformer.network import Network

PROMPTS = [f"a {first} {second} is a [MASK]." for first in "abcdefgh" for second in ("robin", "oak", "zebra")]
WORDS = ["ice cream", "robin", "zebra"]

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
needs_mps = pytest.mark.skipif(not torch.mps.is_available(), reason="needs MPS")
GPUS = [pytest.param("cuda", marks=needs_cuda), pytest.param("mps", marks=needs_mps)]


def outputs(folder, device):
    model = load_model(folder, layer=2, cache=False, device=device)
    return [*model.score_words(PROMPTS[:1], [WORDS])[0], *model.embed(WORDS).ravel()]


@pytest.mark.parametrize("device", ["cpu", *GPUS])
def test_a_callers_shortcuts_leave_float32_exact_and_are_kept(checkpoint, device):
    expected = outputs(checkpoint(), "cpu")
    torch.set_float32_matmul_precision("medium")
    try:
        with torch.autocast(device, torch.bfloat16):
            assert outputs(checkpoint(), device) == pytest.approx(expected, abs=2e-4)
        assert torch.get_float32_matmul_precision() == "medium"
    finally:
        torch.set_float32_matmul_precision("highest")


def test_tf32_that_was_set_for_one_backend_is_off_within_a_batch(checkpoint, monkeypatch):
    seen, states = set(), Network._fast_states

    def watched(*arguments):
        seen.add(torch.backends.cuda.matmul.allow_tf32)
        return states(*arguments)

    monkeypatch.setattr(Network, "_fast_states", watched)
    torch.backends.cuda.matmul.fp32_precision = "tf32"
    try:
        outputs(checkpoint(), "cpu")
        assert (seen, torch.backends.cuda.matmul.fp32_precision) == ({False}, "tf32")
    finally:
        torch.set_float32_matmul_precision("highest")


@pytest.mark.parametrize("device", GPUS)
@pytest.mark.parametrize("architecture", ["roberta", "modernbert", "gpt2"])
def test_each_architecture_gives_the_cpu_scores(checkpoint, architecture, device):
    folder = checkpoint(architecture)
    assert outputs(folder, device) == pytest.approx(outputs(folder, "cpu"), abs=1e-3)


@needs_cuda
def test_a_call_returns_only_when_the_gpu_is_done(checkpoint):
    model = load_model(checkpoint(), cache=False)
    torch.cuda._sleep(10**9)
    model.fill_mask(PROMPTS)
    assert torch.cuda.current_stream().query()


@needs_cuda
def test_a_real_out_of_memory_error_shrinks_the_batch(checkpoint):
    prompts = [
        f"{'a ' * 400}{'b ' * (n // 32)}{'c ' * (n % 32)}{'d ' * (64 - n // 32 - n % 32)}[MASK]"
        for n in range(1024)
    ]
    expected = load_model(checkpoint(), cache=False, device="cpu").fill_mask(prompts[:4], 1)
    model = load_model(checkpoint(), cache=False, batch_size=1024)
    torch.cuda.empty_cache()
    failures = torch.cuda.memory_stats()["num_ooms"]
    total = torch.cuda.mem_get_info()[1]
    torch.cuda.set_per_process_memory_fraction((torch.cuda.memory_reserved() + 2**27) / total)
    try:
        found = model.fill_mask(prompts, 1)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert torch.cuda.memory_stats()["num_ooms"] > failures
    assert list(map(dict, found[:4])) == [pytest.approx(dict(ranking), abs=1e-3) for ranking in expected]


def test_weights_that_do_not_fit_give_one_message(checkpoint, monkeypatch):
    def full(*_arguments):
        raise torch.OutOfMemoryError

    folder = checkpoint()
    monkeypatch.setattr(torch.nn.Module, "to", full)
    with pytest.raises(LexprobeError, match="doesn't fit"):
        load_model(folder)


def test_a_machines_workers_take_its_gpus_in_turn(monkeypatch):
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device("cuda"))
    monkeypatch.setattr(torch.accelerator, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    assert [worker_device(None, rank) for rank in range(3)] == ["cuda:0", "cuda:1", "cuda:0"]
    assert [worker_device(name, 1) for name in ("cuda", "cuda:0", "cpu")] == ["cuda:1", "cuda:0", "cpu"]
