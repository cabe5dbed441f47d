import pytest
from lexprobe.errors import LexprobeError
from lexprobe.scoring.catalog import _tasks_of, find_task
from lexprobe.scoring.packs import read_family

DEFINITION = """\
name: own
kind: hypernyms
reader: {package}.reader:read
bundled: [words.txt]
headline: p@1
measures: {{p@1: {{formula: precision, depth: 1}}}}
methods: {{none: [overlap]}}
"""
READER = """\
from lexprobe.protocols import Query
from lexprobe.scoring.task import Dataset, Example

def read(data):
    words = data.lines("words.txt")
    return Dataset([Example(word, Query(word)) for word in words if word], [*words, *words])
"""


@pytest.fixture
def pack(tmp_path, monkeypatch):
    """The task.yaml of an importable pack, with one text replaced by another."""
    monkeypatch.syspath_prepend(tmp_path)
    folder = tmp_path / f"pack_{tmp_path.name}"
    folder.mkdir()

    def make(old="", new="", words="oak\nelm\n"):
        (folder / "task.yaml").write_text(DEFINITION.format(package=folder.name).replace(old, new, 1))
        (folder / "reader.py").write_text(READER)
        (folder / "words.txt").write_text(words)
        return folder / "task.yaml"

    return make


def test_the_order_of_a_readers_candidates_does_not_matter(pack):
    [task] = read_family(pack())
    assert task.load("test").candidates == ["elm", "oak"]


def test_the_data_hash_follows_the_files_and_not_the_wording(pack):
    def data_hash(*change, **words):
        return read_family(pack(*change, **words))[0].data_hash

    assert data_hash() == data_hash("kind", "summary: Reworded\nkind") != data_hash(words="oak\n")


def test_a_tasks_keys_override_its_familys_and_those_its_protocols(pack):
    family = "protocol: lexprobe_tasks.protocols:semeval.yaml\ncolumns: [p@1]\nlanguage: it\n"
    first, second = read_family(pack("name: own", family + "tasks: [{name: a}, {name: b, language: es}]"))
    assert (first.spec.language, second.spec.language) == ("it", "es")
    assert (first.spec.depth, first.spec.headline) == (15, "p@1")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("headline", "headlien", "unknown key 'headlien'. Did you mean headline?"),
        ("headline: p@1", "headline: p@2", "unknown metric 'p@2'"),
        ("kind: hypernyms", "kind: synonyms", "line 2: kind .*'hypernyms'"),
        ("precision", "recall", r"measures\.p@1\.formula"),
        ("words.txt", "absent.txt", "absent.txt is missing"),
        ("name: own", "name: own\ndownloads: [x]", "sources.tsv"),
        ("name: own", "name: own\nprotocol: not_installed:x.yaml", "not_installed is no installed package"),
        ("reader:read", "reader:absent", "can't import the reader"),
        ("bundled: [words.txt]", "", "matches 0 of its files"),
        ("name: own", "name: own\nsplits: [dev]", "unknown split of own 'test'"),
    ],
)
def test_a_mistake_in_a_definition_is_named(pack, old, new, message):
    with pytest.raises(LexprobeError, match=message):
        read_family(pack(old, new))[0].load("test")


@pytest.mark.parametrize(
    ("words", "message"), [("oak\noak\n", "2 examples the id 'oak'"), ("", "at least one example")]
)
def test_a_mistake_in_a_readers_examples_is_named(pack, words, message):
    with pytest.raises(LexprobeError, match=message):
        read_family(pack(words=words))[0].load("test")


def test_a_task_that_ranks_candidates_must_have_some(pack):
    path = pack()
    path.with_name("reader.py").write_text(READER.replace("[*words, *words]", "[]"))
    with pytest.raises(LexprobeError, match="gives no candidates"):
        read_family(path)[0].load("test")


def test_a_pack_can_not_take_over_an_installed_name(pack):
    package = pack("name: own", "name: battig").parent.name
    with pytest.raises(LexprobeError, match="both define the task battig"):
        _tasks_of(("lexprobe_tasks", package))


def test_a_folder_of_the_same_name_does_not_hide_a_task(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "battig").mkdir()
    assert find_task("battig").spec.core
    with pytest.raises(LexprobeError, match="Did you mean battig"):
        find_task("batig")
