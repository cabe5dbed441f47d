import pytest
from lexprobe.errors import LexprobeError
from lexprobe.inputs.predictions import read_predictions

TERMS = ["robin", "dodo", "café"]
ANSWERS = [["bird", "small animal"], [], ["établissement", "place"]]


def answers(path, terms=TERMS, **options):
    return [[word for word, _ in ranking] for ranking in read_predictions(path, terms, **options)]


@pytest.mark.parametrize(
    "content",
    [
        "bird\tsmall animal\n\nétablissement\tplace\n",
        "\ufeffbird\tsmall animal\t\r\n\t\t\r\ne\u0301tablissement\t place",
        '"bird"\t"small animal"\n""\n"établissement"\t"place"\n',
        "bird, small animal\n,\nétablissement,place\n",
        'bird;"small animal"\n\nétablissement;place\n',
        "['bird', 'small animal']\n[]\n" + '["\\u00e9tablissement", "place"]\n',
    ],
)
def test_every_way_of_saving_gives_the_same_answers(file, content):
    assert answers(file(content, "run.txt")) == ANSWERS


def test_a_workbook_has_a_row_per_query(workbook):
    assert answers(workbook(ANSWERS)) == ANSWERS


def test_answers_are_scored_in_their_order(file):
    assert read_predictions(file("b\ta\n", "run.txt"), ["x"]) == [[("b", -1), ("a", -2)]]


def test_commas_and_quotes_inside_an_answer_stay(file):
    path = file('Washington, D.C.\t"a ""b"""\n"inch\tunit\n\n', "run.txt")
    assert answers(path) == [["Washington, D.C.", 'a "b"'], ['"inch', "unit"], []]


def test_a_rare_comma_divides_answers_only_in_a_csv_file(file, capsys):
    assert answers(file("a,b\nc\nd\n", "run.csv"))[0] == ["a", "b"]
    assert answers(file("a,b\nc\nd\n", "run.txt"))[0] == ["a,b"]
    assert "line 1: 'a,b' is one answer" in capsys.readouterr().err


@pytest.mark.parametrize(("content", "lines"), [("", 0), ("a\nb\n", 2), ("a\nb\nc\n\n", 4)])
def test_a_wrong_line_count_is_an_error(file, content, lines):
    with pytest.raises(LexprobeError, match=f"has {lines} lines, but the task has 3 queries"):
        answers(file(content, "run.txt"))


def test_a_first_column_of_the_terms_is_not_taken_for_answers(file):
    path = file("dodo\tbird\nRobin\tbird\ncafé\tplace\n", "run.txt")
    with pytest.raises(LexprobeError, match="start with the queries themselves"):
        answers(path)
    assert answers(path, terms_may_answer=True)[0] == ["dodo", "bird"]
