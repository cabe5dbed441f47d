"""What a table is, and which of its rows count."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lexprobe.errors import LexprobeError
from lexprobe.inputs.task_tables import read_task_table

PAIRS = "pairs", [("oak", "tree", ""), ("cat", "pet", "")]
RATINGS = "ratings", [("oak", "tree", "7.5", ""), ("cat", "pet", "2", "")]
RELATIONS = "term,answer,relation,fold\noak,tree,hyper,1\ncat,pet,hyper,2\noak,leaf,mero,2\n"


@pytest.fixture
def read(file):
    def make(text, columns=None, name="table.csv", **where):
        content, rows = read_task_table(file(text, name), None, columns and columns.split(","), where)
        return content, [row.cells for row in rows]

    return make


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("oak,tree,7.5\ncat,pet,2\n", None),
        ("oak,tree,7.5\ncat,pet,2\n", "1,2"),
        ("oak,tree,N,7.5,hyper\ncat,pet,N,2,synonym\n", None),
        ("word1,word2,similarity\noak,tree,7.5\ncat,pet,2\n", None),
        ("id,Word 1,Word 2,Human (mean),SD\n1,oak,tree,7.5,0.1\n2,cat,pet,2,0.3\n", None),
        ("a,b,rating\noak,tree,7.5\ncat,pet,2\n", "a,b"),
        ("Title\na,b,c,d\noak,tree,1.5,7.5\ncat,pet,2.5,2\n", "1,2,4"),
        ("WORD1 WORD2 AVG_SCORE ALL..\noak tree 7.5 7 8\ncat pet 2 1 2 3\n", None),
        ("0,1,2,3\noak,tree,7.5,N\ncat,pet,2,N\n", "0,1,2"),
        ("word1,word2,score\noak,tree,7.5\ncat,pet,2\nTotal,2,9.5\n", None),
    ],
)
def test_ratings_are_recognised(read, text, columns):
    assert read(text, columns) == RATINGS


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("word,category,weight\noak,tree,7.5\ncat,pet,2\n", "word,category"),
        ("term,answer,score\noak,tree,0.9\ncat,pet,0.8\n", None),
        ("word1,word2,count\noak,tree,70\ncat,pet,2\n", "word1,word2"),
        ("word,synonym,similarity\noak,tree,0.9\ncat,pet,0.8\n", "word,synonym"),
        ("term,answer,split,count\noak,tree,0,1\ncat,pet,1,0\n", None),
        ("oak,tree,7000\ncat,pet,20\n", "1,2"),
        ("0,oak,tree\n1,cat,pet\n", "2,3"),
        (",0,1\n0,oak,tree\n1,cat,pet\n", "0,1"),
        ("oak,tree,N\ncat,pet,N\n", "1,2"),
        ("hyponym,hypernym\noak,tree\ncat,pet\n", "1,2"),
        ("word,class,hypernym,type\noak,tree,plant,event\ncat,pet,animal,thing\n", "word,class"),
        ("note,term,answer\n# 2 in survey,oak,tree\n# a comment\n,cat,pet\n", None),
        ("term,answer\noak,tree\ncat,pet\nTotal,2\n", None),
        ("term,answer\noak,tree\nSubtotal,1\ncat,pet\nTotal:,2 rows\n", None),
    ],
)
def test_pairs_are_recognised(read, text, columns):
    assert read(text, columns) == PAIRS


def test_a_third_column_of_groups_does_not_hide_the_ratings(read):
    assert read("oak,tree,N,7.5\n", "1,2,3") == ("ratings", [("oak", "tree", "7.5", "N")])


def test_a_label_column_may_be_named_as_the_groups(read):
    text = "term,answer,label\noak,tree,flora\nelm,tree,flora\ncat,pet,fauna\ndog,pet,fauna\n"
    assert read(text, "term,answer,label")[1][0] == ("oak", "tree", "flora")


def test_total_may_be_a_word(read):
    assert read("term,answer\nMean,1st moment\nSum,2-ary operation\n")[1][1][0] == "Sum"
    assert read("term,answer\noak,tree\ntotal,amount\n")[1][-1] == ("total", "amount", "")
    assert read("word1,score,word2\ntotal,9,sum\n")[1] == [("total", "sum", "9", "")]


@pytest.mark.parametrize("name", ["places.tsv", "places.txt"])
def test_tabs_divide_a_table_that_has_them(read, name):
    assert read("Paris, Texas\tcity\nRome, Ohio\ttown\n", "1,2", name)[1][0] == ("Paris, Texas", "city", "")


@pytest.mark.parametrize(("true", "false"), [("True", "False"), ("1", "0"), ("1", "-1"), ("YES", "no")])
@pytest.mark.parametrize(
    ("header", "columns"),
    [("term,answer,is_hypernym\n", None), ("a,b,label\n", "a,b,label"), ("a,b,label\n", "1,2"), ("", "1,2")],
)
def test_rows_marked_false_are_left_out(read, capsys, header, columns, true, false):
    assert read(f"{header}oak,fish,{false}\noak,tree,{true}\ncat,pet,{true}\n", columns) == PAIRS
    assert "leaving out 1 rows that are false" in capsys.readouterr().err


@pytest.mark.parametrize("where", [{}, {"label": "true"}])
def test_a_column_of_truth_values_settles_a_mix_of_relations(read, where):
    text = "term,answer,label,relation\noak,tree,True,hyper\ncat,pet,True,entails\noak,elm,False,coord\n"
    assert read(text, **where) == PAIRS


def test_rows_are_chosen_by_their_values(read):
    assert read(RELATIONS, relation="Hyper") == PAIRS
    assert read(RELATIONS, relation="*", fold="2")[1] == [("cat", "pet", ""), ("oak", "leaf", "")]
    assert len(read(RELATIONS, relation="hyper|mero")[1]) == 3
    assert read("a,b,score,pos\noak,tree,7.5,N\ngo,run,1,V\ncat,pet,2,N\n", "a,b,score", pos="N") == RATINGS


@pytest.mark.parametrize(
    ("text", "columns", "where", "message"),
    [
        (RELATIONS, None, {}, "'hyper, mero'.*--where relation=VALUE"),
        (RELATIONS, "term,answer,relation", {}, "--where relation=VALUE"),
        (RELATIONS, None, {"fold": "2"}, "--where relation=VALUE"),
        (RELATIONS, None, {"relaton": "hyper"}, "Did you mean relation"),
        (RELATIONS, None, {"relation": "hypo"}, "no row has relation=hypo.*'hyper, mero'"),
        ("term,answer,split\noak,tree,hyper\noak,elm,coord\n", None, {}, "--where split=VALUE"),
        ("oak,tree,hyper\noak,elm,coord\n", "1,2", {}, "--where 3=VALUE"),
        ("term,answer,holds\noak,tree,yes\noak,fish,no\n", None, {}, "--where holds=VALUE"),
        ("term,answer,correct\noak,tree,x\noak,fish,\n", None, {}, "--where correct=VALUE"),
        ("term,answer,label\noak,tree,True\noak,fish,unsure\n", None, {}, "--where label=VALUE"),
        ("term,answer,label\noak,fish,False\n", None, {}, "marks every row as false"),
        ("word1,word2,x,y\noak,tree,7.5,1.5\n", None, {}, "--columns word1,word2,x"),
        ("0,oak,tree\n1,cat,pet\n2,elm,tree\n", "1,2", {}, "column 1 numbers the rows"),
        ("oak,tree,7\ncat,pet,2\n", "1,2", {}, "may be ratings or groups"),
        ("word1,word2,score,n\noak,tree,7,5,3\n", None, {}, "line 2: this row has more cells"),
    ],
)
def test_a_table_that_could_mean_two_things_is_refused(read, text, columns, where, message):
    with pytest.raises(LexprobeError, match=message):
        read(text, columns, **where)


@given(st.lists(st.booleans(), min_size=2, max_size=80).filter(any), st.sampled_from(",;\t"), st.booleans())
def test_no_false_row_is_gold_wherever_it_stands(tmp_path_factory, marks, delimiter, has_header):
    rows = [(f"term{number}x", "answer", str(mark)) for number, mark in enumerate(marks)]
    header = [("word1", "word2", "label")] if has_header else []
    path = tmp_path_factory.getbasetemp() / "marked.txt"
    path.write_text("\n".join(map(delimiter.join, header + rows)))
    _, read = read_task_table(path, None, ["1", "2"], {})
    assert [row.cells[0] for row in read] == [term for term, _, mark in rows if mark == "True"]
