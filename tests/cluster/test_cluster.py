"""Real schedulers and worker processes, on the loopback address."""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest
from lexprobe import LexprobeError, evaluate, load_model

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")

PAIRS = {"robin": "bird", "oak": "tree", "trout": "fish", "guitar": "musical instrument", "cat": "animal"}

MODEL = """
import os, time, zlib
from pathlib import Path

HERE = Path({folder!r})


class Model:
    def __init__(self):
        self.note("load")

    def note(self, event):
        with (HERE / "events").open("a") as log:
            log.write(f"{{event}} {name} {{os.getpid()}}\\n")

    def fill_mask(self, prompts, top_k):
        {before}
        self.note("call")
        labels = ["bird", "tree", "fish", "animal"]
        return [[(w, -zlib.crc32(f"{name}{{p}}{{w}}".encode())) for w in labels] for p in prompts]
"""
DIE_ONCE = """if "trout" in str(prompts) and not (HERE / "died").exists():
            (HERE / "died").touch()
            os.kill(os.getpid(), 9)"""
MEET = """self.note("arrive")
        for _ in range(600):
            if len({line.split()[1] for line in (HERE / "events").open() if line.startswith("arrive")}) > 1:
                break
            time.sleep(0.1)
        else:
            raise RuntimeError("no other model ran beside this one")"""


@contextmanager
def dask_cluster(folder, workers):
    """As `dask scheduler` and `dask worker` start it. The workers' folder lacks the tests' relative paths."""
    processes = []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--scheduler-file", folder / "scheduler.json"]
        command += ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        processes.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        for _ in range(workers):
            start("worker", "--no-nanny", "--nthreads", "1", "--local-directory", folder)
        with distributed.Client(scheduler_file=folder / "scheduler.json", timeout=120) as client:
            if workers:
                client.wait_for_workers(workers, timeout=120)
            address = client.scheduler.address
        yield address, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def workers_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("workers")


@pytest.fixture(scope="module")
def scheduler(workers_folder):
    with dask_cluster(workers_folder, 2) as (address, _):
        yield address


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    """A model in a file, named by a relative path, that logs each load and call."""
    monkeypatch.chdir(tmp_path)

    def make(name="a", before="pass"):
        text = MODEL.format(folder=str(tmp_path), name=name, before=before)
        Path(f"{name}.py").write_text(text + f"\n{name} = Model\n")
        return f"{name}.py:{name}"

    return make


def events(kind):
    """How often each model logged it in each process."""
    lines = [line.split() for line in Path("events").read_text().splitlines()]
    return Counter(
        (name, int(pid)) for event, name, pid in lines if event == kind and int(pid) != os.getpid()
    )


def scores(model, table, methods="basic", **options):
    results = evaluate(model, table, methods, trust_code=True, cache=False, **options)
    return [(r.submission, r.method, r.items, r.coverage, r.metrics, r.intervals) for r in results]


@pytest.mark.parametrize("workers", [1, 2, 3])
def test_one_task_is_shared_out_and_scores_the_same(plugin, task, workers):
    model, table = plugin(), task(**PAIRS)
    threads = os.environ.get("OMP_NUM_THREADS")
    assert scores(model, table, workers=workers) == scores(model, table)
    assert list(events("load").values()) == [1] * workers
    assert len(events("call")) == workers
    assert os.environ.get("OMP_NUM_THREADS") == threads


def test_a_worker_killed_midway_changes_no_score(plugin, task, tmp_path_factory, capsys):
    model, table = plugin(before=DIE_ONCE), task(**PAIRS)
    with dask_cluster(tmp_path_factory.mktemp("mortal"), 2) as (address, processes):
        shared = scores(model, table, scheduler=address)
        assert [process.poll() for process in processes].count(-9) == 1
    assert shared == scores(model, table)
    assert "was lost" in capsys.readouterr().err


def test_the_only_worker_is_replaced_when_it_is_killed(plugin, task):
    model, table = plugin(before=DIE_ONCE), task(**PAIRS)
    assert scores(model, table, workers=1) == scores(model, table)
    assert len(events("load")) == 2


def test_a_batch_that_kills_every_worker_ends_the_run(plugin, task):
    one_retry = dask.config.set({"distributed.scheduler.allowed-failures": 1})
    with one_retry, pytest.raises(LexprobeError, match="2 workers in a row were lost"):
        scores(plugin(before="os.kill(os.getpid(), 9)"), task(**PAIRS), workers=1)


def test_models_run_side_by_side_and_each_loads_once_per_worker(plugin, task, scheduler):
    models, table = [plugin(name, MEET) for name in "abc"], task(**PAIRS)
    shared = scores(models, table, ["basic", "such-as"], scheduler=scheduler)
    assert shared == scores(models, table, ["basic", "such-as"])
    assert set(events("load").values()) == {1}


def test_a_checkpoint_and_a_vectors_file_reach_workers_that_lack_them(
    checkpoint, vectors, task, scheduler, workers_folder, tmp_path, monkeypatch
):
    monkeypatch.setattr("lexprobe.cluster.backend._PIECE_BYTES", 50_000)
    monkeypatch.chdir(tmp_path)
    shutil.copytree(checkpoint(), "tiny")
    table, static = task(**PAIRS), vectors(robin=(1, 0), bird=(1, 0.1), oak=(0, 1), tree=(0.2, 1)).name
    how = {"methods": ["such-as", "cosine"], "layer": 2}
    assert scores("tiny", table, scheduler=scheduler, **how) == scores("tiny", table, **how)
    assert scores(static, table, "cosine", scheduler=scheduler) == scores(static, table, "cosine")
    assert not list(workers_folder.rglob("lexprobe-*"))
    with distributed.Client(scheduler) as client:
        assert not client.list_datasets()


def test_a_models_own_modules_reach_the_workers_afresh(scheduler, tmp_path):
    code = "import width\nclass Model:\n    def embed(self, words): return [width.ROW for _ in words]\n"
    (tmp_path / "model.py").write_text(code)
    for row in ([1], [2, 3]):
        (tmp_path / "width.py").write_text(f"ROW = {row}")
        model = load_model(f"{tmp_path}/model.py:Model", trust_code=True, scheduler=scheduler)
        assert model.embed(["oak"]).tolist() == [row]


def test_a_run_waits_for_a_worker_and_ends_with_its_scheduler(plugin, task, tmp_path_factory):
    folder = tmp_path_factory.mktemp("late")
    with dask_cluster(folder, 0) as (address, processes):
        model = plugin(before=f"os.kill({processes[0].pid}, 9); time.sleep(60)")
        command = [sys.executable, "-m", "dask", "worker", address, "--no-nanny", "--no-dashboard"]
        command += ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--local-directory", folder]
        processes.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
        with pytest.raises(LexprobeError, match="scheduler stopped answering"):
            scores(model, task(**PAIRS), scheduler=address)


def test_the_next_run_clears_what_a_killed_one_left(plugin, task, scheduler):
    with distributed.Client(scheduler) as client:
        client.publish_dataset(b"weights", name="lexprobe/Client-gone/model")
        scores(plugin(), task(**PAIRS), scheduler=scheduler)
        assert not client.list_datasets()


def test_each_worker_of_a_machine_takes_its_own_rank(scheduler):
    from lexprobe.cluster.worker import _state

    def rank():
        return _state(distributed.get_worker()).rank

    with distributed.Client(scheduler) as client:
        ranks = [client.submit(rank, workers=[worker], pure=False) for worker in client.nthreads()]
        assert sorted(client.gather(ranks)) == [0, 1]


def test_a_loaded_model_keeps_its_cluster_and_the_order_of_its_inputs(plugin, scheduler):
    prompts = [f"{'very ' * (number % 7)}{number} [MASK]" for number in range(3000)]
    shared, alone = (load_model(plugin(), trust_code=True, scheduler=at) for at in (scheduler, None))
    assert shared.fill_mask(prompts) == alone.fill_mask(prompts)


def test_the_command_line_records_the_workers(plugin, task, scheduler, cli):
    arguments = "--trust-code", "--task", task(**PAIRS), "--method", "basic", "--json"
    status, out, _ = cli("run", plugin(), *arguments, "--scheduler", scheduler)
    assert status == 0
    assert json.loads(out)[0]["provenance"]["hardware"].startswith("2 x ")


def test_an_object_is_sent_to_the_workers_or_refused(task, scheduler):
    class Lengths:
        def embed(self, words):
            return [[len(word), 4] for word in words]

    table, model = task(**PAIRS), Lengths()
    assert scores(model, table, "cosine", scheduler=scheduler) == scores(model, table, "cosine")
    model.lock = threading.Lock()
    with pytest.raises(LexprobeError, match="can't be sent to a worker"):
        scores(model, table, "cosine", scheduler=scheduler)


def test_a_models_error_fails_the_run_and_leaves_the_cluster_usable(plugin, task, scheduler):
    models, table = [plugin("a", "raise KeyError('broken')"), plugin("b")], task(**PAIRS)
    with pytest.raises(KeyError, match="broken"):
        scores(models, table, scheduler=scheduler)
    with pytest.raises(LexprobeError, match="can't run cosine"):
        scores(models[1], table, "cosine", scheduler=scheduler)


def test_another_version_on_the_cluster_is_refused(plugin, task, scheduler, monkeypatch):
    monkeypatch.setattr("lexprobe.cluster.pool._VERSION", "0.0.1")
    with pytest.raises(LexprobeError, match=r"Install lexprobe 0\.0\.1 there"):
        scores(plugin(), task(**PAIRS), scheduler=scheduler)


def test_a_scheduler_that_does_not_answer_gives_one_message(plugin, task, cli, monkeypatch):
    monkeypatch.setattr("lexprobe.cluster.connecting._CONNECT_SECONDS", 0.5)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        status, _, error = cli(
            "run", plugin(), "--trust-code", "--task", task(**PAIRS), "--scheduler", address
        )
    assert (status, error.count("\n")) == (2, 1)
    assert f"no Dask scheduler answered at {address}" in error


def test_a_missing_extra_gives_the_install_command(plugin, task, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(LexprobeError, match=r'pip install "lexprobe\[cluster\]"'):
        scores(plugin(), task(**PAIRS), workers=2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"workers": 2, "scheduler": "tcp://127.0.0.1:1"}, "one of the two"),
        ({"workers": 0}, "at least 1"),
        ({"workers": 100_000}, "swamp"),
        ({"scheduler": ""}, "is empty"),
    ],
)
def test_impossible_clusters_are_refused(plugin, task, options, message):
    with pytest.raises(LexprobeError, match=message):
        scores(plugin(), task(**PAIRS), **options)
