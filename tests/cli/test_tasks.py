import json
import subprocess
import sys


def test_the_list_starts_with_the_core_suite_and_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "lexprobe", "tasks"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert [line.split()[0] for line in done.stdout.splitlines()[2:4]] == ["battig", "semeval-1a"]
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "lexprobe.scoring.catalog" in imported
    assert imported.isdisjoint({"torch", "transformers", "nltk", "scipy", "pooch", "inflect"})


def test_a_task_shows_its_definition_card_and_files(cli):
    status, output, _ = cli("tasks", "semeval-1b")
    assert status == 0
    for part in ("un [MASK], come {x}.", "## Source and licence", "vocabulary/1B.italian.vocabulary.txt"):
        assert part in output


def test_json_is_a_list_of_definitions(cli):
    [battig] = json.loads(cli("tasks", "battig", "--json")[1])
    assert (battig["headline"], battig["sources"][0]["file"]) == ("p@1", "battig/battig.csv")
    assert battig in json.loads(cli("tasks", "--json")[1])


def test_a_users_table_is_described_too(cli, task):
    status, output, _ = cli("tasks", task("birds", robin="bird"))
    assert status == 0
    assert "birds (version 1" in output


def test_an_unknown_task_gets_a_guess(cli):
    status, output, errors = cli("tasks", "simlex999")
    assert (status, output) == (2, "")
    assert "Did you mean simlex?" in errors
