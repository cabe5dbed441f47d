import csv
import io
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lexprobe.errors import LexprobeError
from lexprobe.inputs import text
from lexprobe.inputs.task_tables import read_task_table

CLEAN = "term,answer\ncafé,place\nice cream,dessert\n"
ROWS = [("café", "place"), ("ice cream", "dessert")]

SAVED = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "spaces": 'term answer\ncafé place\n"ice cream" dessert\n',
    "byte-order mark": "\ufeff" + CLEAN,
    "Excel's Unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "header case and spaces": CLEAN.replace("term,answer", " TERM , Answers"),
    "commented header": "# " + CLEAN,
    "empty rows": "\n" + CLEAN.replace("\nice", "\n,\n  \nice") + ",\n\n",
    "title": "My terms, 2024\n\n" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "comments": "# source: me\n" + CLEAN + "# the end\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "quotes and spaces": '"term", "answer"\n"café" , "place" \n"ice cream","dessert"\n',
    "pasted spaces": CLEAN.replace("ice cream", "\u200bice\u00a0 cream "),
    "pandas' index": ",term,answer\n0,café,place\n1,ice cream,dessert\n",
    "other columns": 'note,answer,term\n"long,\nnote",place,café\n,dessert,ice cream\n',
    "trailing delimiters": CLEAN.replace("\n", ",,\n"),
    "two files joined": "term,answer\ncafé,place\nterm,answer\nice cream,dessert\n",
}


def pairs(path, columns=None):
    return [row.cells[:2] for row in read_task_table(path, "pairs", columns, {})[1]]


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_rows(file, way):
    assert pairs(file(SAVED[way])) == ROWS


words = st.text("ab é,;|\"'#", min_size=1, max_size=6).map(text.tidy).filter(lambda w: w and w[:2] != "# ")


@given(
    st.lists(st.tuples(words, words), min_size=1, max_size=5, unique=True),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_what_a_csv_writer_wrote_is_read_back(tmp_path_factory, rows, delimiter, end, quoting, encoding):
    content = io.StringIO()
    writer = csv.writer(content, delimiter=delimiter, lineterminator=end, quoting=quoting)
    writer.writerows([("term", "answer"), *rows])
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(content.getvalue().encode(encoding))
    assert pairs(path) == rows


def test_columns_are_found_by_other_headers_or_by_number(file):
    assert pairs(file("Class,My word\nplace,café\n"), ["my_word", "class"]) == [("café", "place")]
    assert pairs(file("place;café\n"), ["2", "1"]) == [("café", "place")]
    assert pairs(file(CLEAN), ["1", "2"]) == ROWS


@pytest.mark.parametrize(("delimiter", "answers"), [("\t", "a, b, c"), (",", "a;b;c"), (";", "a,b")])
def test_without_a_header_lists_of_answers_do_not_pass_for_columns(file, delimiter, answers):
    path = file(f"robin{delimiter}{answers}\noak{delimiter}{answers}\n")
    assert pairs(path, ["1", "2"]) == [("robin", answers), ("oak", answers)]


@pytest.mark.parametrize("headers", ["answer 1,answer 2", "answer,answer", "Answer,answer.1"])
def test_answers_may_fill_several_columns(file, headers):
    path = file(f"term,{headers}\nrobin,bird,animal\noak,,tree\n")
    assert pairs(path) == [("robin", "bird\nanimal"), ("oak", "tree")]


def test_one_of_several_answer_columns_can_be_named(file):
    assert pairs(file("term,answer1,answer12\nrobin,bird,animal\n"), ["term", "answer1"]) == [
        ("robin", "bird")
    ]


def test_empty_cells_repeats_and_stray_cells_are_reported_with_their_lines(file, capsys):
    path = file('Title\n\nterm,answer,\n"robin","bird\nanimal"\noak,\nrobin,"bird\nanimal"\ncat,pet,feline\n')
    assert pairs(path) == [("robin", "bird\nanimal"), ("cat", "pet")]
    assert capsys.readouterr().err.replace(str(path), "").splitlines() == [
        ", line 6: the answer cell is empty, so the row is left out.",
        ", line 7: this row repeats line 4, and counts once.",
        ", line 9: 'feline' is in a column with no header, and is not read.",
    ]


def test_a_long_list_of_findings_is_cut_short_and_counted(file, capsys):
    pairs(file("term,answer\n" + "oak,tree\n" * 26))
    assert capsys.readouterr().err.splitlines()[-1].endswith("15 more like that.")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header with the columns term, answer"),
        ("Title,,\nword,class,note\nrobin,bird\n", "seems to be 'word, class, note'.*--columns"),
        ("term,answer\n", "no complete row"),
        ("term,answer,term\na,b,c\n", "more than one column headed 'term'"),
        ("term,answer\nrobin,bird\n,animal\n", "line 3: the term cell is empty"),
        ("term,answer\nrobin,bird,animal\n", "line 2: this row has more cells"),
        ('term,answer\noak,tree\n"robin,bird\ncat,pet\n', "line 3: a cell's quotes don't pair up"),
        ('term,answer\n",bird\n",tree\n', "line 2: .* runs on over the next rows"),
        ('term\tanswer\ninch\t"\nditto\t"\n', "line 2: .* runs on over the next rows"),
        ("term,answer\n\x1b[32moak,tree\n", "line 2: .* control character"),
        (CLEAN.encode("cp1252"), "line 2: this is not UTF-8 text.*CSV UTF-8"),
        (b"\x89PNG\0\0", "not UTF-8 text"),
    ],
)
def test_a_faulty_or_ambiguous_table_is_refused_with_its_cause(file, content, message):
    with pytest.raises(LexprobeError, match=message):
        pairs(file(content))


@pytest.mark.parametrize(
    ("columns", "message"),
    [(["term"], "different names"), (["term", "Term"], "different names"), (["1", "3"], "no column 3")],
)
def test_wrong_columns_are_refused(file, columns, message):
    with pytest.raises(LexprobeError, match=message):
        pairs(file(CLEAN), columns)


@given(st.text('term,answer;\t\n\r" #é\0', max_size=30), st.sampled_from([None, ["1", "2"]]))
def test_any_text_gives_whole_rows_or_a_message(tmp_path_factory, body, columns):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(f"term,answer\n{body}".encode())
    try:
        rows = pairs(path, columns)
    except LexprobeError as error:
        assert str(path) in str(error)
    else:
        assert rows and all(term and answer for term, answer in rows)


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(LexprobeError, match="no such file"):
        pairs(tmp_path / "absent.csv")
    with pytest.raises(LexprobeError, match="is a folder"):
        pairs(tmp_path)


def test_files_past_the_limits_are_refused(file):
    with pytest.raises(LexprobeError, match="limit of 5,000,000 lines"):
        pairs(file(CLEAN + "\n" * text.MAX_LINES))
    path = file(CLEAN)
    with path.open("ab") as sparse:
        sparse.truncate(text.MAX_BYTES + 1)
    with pytest.raises(LexprobeError, match="limit of 134,217,728 bytes"):
        pairs(path)
