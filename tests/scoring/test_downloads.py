"""Against a server of the test's own, on the loopback address."""

import hashlib
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest
from lexprobe.errors import LexprobeError, UnavailableError
from lexprobe.scoring import downloads
from lexprobe.scoring.downloads import Source, fetch, read_sources

CONTENT = b"robin\tbird\n" * 1000
SOURCE = Source(
    file="birds/pairs.tsv",
    repository="owner/name",
    commit="abc",
    path="some data/pairs.tsv",
    sha256=hashlib.sha256(CONTENT).hexdigest(),
)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.asked.append(self.path)
        self.send_response(server.status)
        self.send_header("Content-Length", str(len(server.body) + server.withheld))
        self.end_headers()
        self.wfile.write(server.body)
        server.released.wait()

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        vars(server).update(asked=[], status=200, body=CONTENT, withheld=0, released=Event())
        server.released.set()
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(downloads, "HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("LEXPROBE_DATA", raising=False)
        yield server
        server.released.set()
        server.shutdown()


@pytest.fixture
def no_network(server, monkeypatch):
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        monkeypatch.setattr(downloads, "HOST", f"http://127.0.0.1:{silent.getsockname()[1]}")
        yield


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_a_file_is_downloaded_once_from_its_pinned_commit(server, own_cache):
    assert fetch(SOURCE) == fetch(SOURCE) == own_cache / "data/birds/pairs.tsv"
    assert fetch(SOURCE).read_bytes() == CONTENT
    assert server.asked == ["/owner/name/abc/some%20data/pairs.tsv"]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"body": b"<html>Blocked</html>"}, "wrong SHA-256 hash"),
        ({"status": 404}, "HTTP status 404"),
        ({"body": CONTENT[:5000], "withheld": 6000}, "it broke off"),
    ],
)
def test_a_bad_download_leaves_nothing_and_the_next_try_works(server, own_cache, fault, message):
    vars(server).update(fault)
    with pytest.raises(UnavailableError, match=f"{message}.*birds/pairs.tsv.*LEXPROBE_DATA"):
        fetch(SOURCE)
    assert files_in(own_cache) == []
    vars(server).update(status=200, body=CONTENT, withheld=0)
    assert fetch(SOURCE).read_bytes() == CONTENT


def test_a_stalled_download_is_given_up(server, own_cache, monkeypatch):
    monkeypatch.setattr(downloads, "READ_SECONDS", 0.1)
    server.withheld = 1
    server.released.clear()
    with pytest.raises(UnavailableError, match="can't download"):
        fetch(SOURCE)
    assert files_in(own_cache) == []


def test_a_damaged_copy_is_downloaded_again():
    fetch(SOURCE).write_bytes(CONTENT[:5000])
    assert fetch(SOURCE).read_bytes() == CONTENT


def test_runs_that_share_a_cache_each_get_the_whole_file(own_cache):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: fetch(SOURCE).read_bytes(), range(4))) == {CONTENT}
    assert len(files_in(own_cache)) == 1


def test_supplied_data_is_checked_and_never_downloaded_or_changed(server, tmp_path, monkeypatch):
    monkeypatch.setenv("LEXPROBE_DATA", str(tmp_path))
    with pytest.raises(UnavailableError, match=r"pairs\.tsv is missing\. Save http"):
        fetch(SOURCE)
    path = tmp_path / SOURCE.file
    path.parent.mkdir()
    path.write_bytes(b"edited")
    with pytest.raises(LexprobeError, match="wrong SHA-256 hash") as raised:
        fetch(SOURCE)
    assert not isinstance(raised.value, UnavailableError)
    assert path.read_bytes() == b"edited"
    path.write_bytes(CONTENT)
    assert (fetch(SOURCE), server.asked) == (path, [])


def test_the_download_folder_can_serve_as_supplied_data(own_cache, monkeypatch):
    downloaded = fetch(SOURCE)
    monkeypatch.setenv("LEXPROBE_DATA", str(own_cache / "data"))
    assert fetch(SOURCE) == downloaded


@pytest.mark.parametrize("file", ["../outside", "/outside", "a/../../outside"])
def test_a_source_stays_inside_the_data_folder(tmp_path, file):
    path = tmp_path / "sources.tsv"
    path.write_text(f"file\trepository\tcommit\tpath\tsha256\n{file}\to/n\tabc\tp\t{SOURCE.sha256}\n")
    with pytest.raises(LexprobeError, match="line 2: file"):
        read_sources(path)


def test_with_no_network_a_named_task_is_one_clear_error(no_network, cli):
    status, output, errors = cli("run", "none", "--task", "semeval-1a")
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert all(part in errors for part in ("no connection", "LEXPROBE_DATA", "lexprobe tasks semeval-1a"))


def test_with_no_network_the_core_suite_visibly_skips_downloaded_tasks(no_network, cli):
    status, output, errors = cli("run", "none", "--method", "constant", "--limit", "5", "--json")
    assert status == 0
    assert {result["task"] for result in json.loads(output)} == {
        "wordnet-categories",
        "wordnet-hypernyms",
        "wordnet-neighbours",
    }
    assert "Skipping battig" in errors and "Skipping semeval-1a" in errors


def test_only_download_makes_the_tasks_command_fetch(server, cli):
    assert (cli("tasks", "battig")[0], cli("tasks", "wordnet-neighbours", "--download")[0]) == (0, 0)
    assert server.asked == []
    status, _, errors = cli("tasks", "battig", "--download")
    assert (status, len(server.asked)) == (2, 1)
    assert "wrong SHA-256 hash" in errors
