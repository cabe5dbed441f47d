import pytest
from lexprobe.errors import LexprobeError
from lexprobe.inputs.word_lists import read_words

WORDS = ["bird", "label", "Washington, D.C.", "café"]
QUOTED = 'bird\nlabel\n"Washington, D.C."\ncafé\n'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\ufeff# labels\r\n bird\r\n\r\nlabel\t\r\nWashington,\u00a0D.C.\r\ncafe\u0301"),
        ("a.csv", QUOTED),
        ("a.csv", "Candidates\n" + QUOTED),
        ("a.csv", 'My list\n""\ncandidate\n' + QUOTED),
        ("a.csv", "sep=,\ncandidate\n" + QUOTED),
        ("a.csv", "# exported today\nword\n" + QUOTED),
        ("a.csv", "id;Label\n1;bird\n2;label\n3;Washington, D.C.\n4;café\n"),
        ("a.tsv", "word\tcount\nbird\t9\nlabel\t7\nWashington, D.C.\t2\ncafé\t1\n"),
    ],
)
def test_every_way_of_saving_gives_the_same_words(file, name, content):
    assert read_words(file(content, name)) == WORDS


def test_a_text_file_has_no_header(file):
    assert read_words(file("word\n#tag\n", "a.txt")) == ["word", "#tag"]


def test_candidates_may_share_a_workbook_with_the_pairs(workbook):
    path = workbook([["term", "answer"], ["oak", "tree"]], [["candidate"], ["tree"], ["bird"]])
    assert read_words(path) == ["tree", "bird"]


def test_a_repeated_word_is_reported_and_counts_once(file, capsys):
    assert read_words(file("oak\nelm\noak\n", "a.txt")) == ["oak", "elm"]
    assert "line 3: 'oak' repeats line 1" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "\n\n", "has no words"),
        ("a.txt", "bird\t12\n", "line 1: '12' is in a second column"),
        ("a.csv", "candidate\nWashington, D.C.\n", "line 2: 'D.C.' is in a second column"),
        ("a.txt", "bird\n\x1b[0m\n", "line 2: .* control character"),
    ],
)
def test_a_faulty_list_is_refused(file, name, content, message):
    with pytest.raises(LexprobeError, match=message):
        read_words(file(content, name))


@pytest.mark.parametrize(
    ("text", "name"),
    [("oak\nelm\nTotal: 2\n", "words.txt"), ("n,word\n3,oak\n4,elm\nTotal,2\n", "words.csv")],
)
def test_a_total_is_no_word(file, capsys, text, name):
    assert read_words(file(text, name)) == ["oak", "elm"]
    assert "this row is a total" in capsys.readouterr().err
