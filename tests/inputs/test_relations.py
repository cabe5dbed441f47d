import csv

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from lexprobe.errors import LexprobeError
from lexprobe.inputs.relations import Relation, read_relations, write_relations
from lexprobe.inputs.text import tidy


def test_pairs_are_sorted_and_a_repeat_keeps_its_highest_score(file, capsys):
    path = file("Word 1;Word 2;Score\noak;elm;0,5\ncat;dog;0,25\noak;elm;0,75\nelm;oak;\n")
    expected = [Relation("cat", "dog", 0.25), Relation("elm", "oak"), Relation("oak", "elm", 0.75)]
    assert read_relations(path) == expected
    notices = capsys.readouterr().err
    assert "line 4: this pair is also on line 2" in notices
    assert "line 5: the score cell is empty" in notices


def test_scores_are_optional_and_columns_can_be_named(file):
    assert read_relations(file("b\ta\nnull\t007\n"), ["a", "b"]) == [Relation("007", "null")]


@pytest.mark.parametrize("columns", [None, ["word1", "word2", "label"]])
def test_pairs_that_are_marked_false_are_not_trained_on(file, columns):
    path = file("word1,word2,label\noak,tree,1\noak,fish,0\ntree,oak,-1\n")
    assert read_relations(path, columns) == [Relation("oak", "tree")]


def test_a_mix_with_another_relation_is_refused(file):
    with pytest.raises(LexprobeError, match=r"line 3: the relation .?antonym.? can't be taught"):
        read_relations(file("word1,word2,relation\nbig,large,synonym\nbig,small,antonym\n"))
    with pytest.raises(LexprobeError, match="head it `relation`"):
        read_relations(file("word1,word2,rel\nbig,large,synonym\noak,tree,hyper\n"))


def test_a_row_can_say_which_relation_it_is(file, tmp_path):
    text = "Relation,word1,word2\nIS-A,oak,tree\nSynonyms,oak,tree\nhyponym,bird,robin\n,cat,dog\n"
    relations = read_relations(file(text))
    assert [(r.kind, *r.upwards) for r in relations] == [
        ("hypernym", "oak", "tree"),
        ("hyponym", "robin", "bird"),
        ("neighbour", "cat", "dog"),
        ("neighbour", "oak", "tree"),
    ]
    write_relations(tmp_path / "again.tsv", relations)
    assert read_relations(tmp_path / "again.tsv") == relations


@pytest.mark.parametrize(
    ("text", "columns", "kind"),
    [
        ("Term,Hypernym\noak,tree\n", None, None),
        ("parent;child\ntree;oak\n", None, None),
        ("sku,Parents\noak,tree\n", ["sku", "parents"], None),
        ("7\toak\ttree\n", ["2", "3"], "hypernym"),
    ],
)
def test_a_taxonomy_is_read_as_hypernyms(file, text, columns, kind):
    assert read_relations(file(text), columns, kind) == [Relation("oak", "tree", None, "hypernym")]


def test_a_table_of_one_other_relation_is_taken_as_neighbours(file):
    assert read_relations(file("word1,word2,relation\ndog,chien,translation\n")) == [Relation("dog", "chien")]


words = st.text("=+-@'\"# a1.,", min_size=1, max_size=4).map(tidy).filter(bool)


@given(st.lists(st.tuples(words, words), min_size=1, max_size=4, unique=True))
@example([("=1+1", "@SUM(A1)"), ("# a", "'=x"), ("-ing", "+a")])
def test_written_words_are_no_formulas_and_are_read_back(tmp_path_factory, pairs):
    path = tmp_path_factory.getbasetemp() / "relations.tsv"
    relations = [Relation(*pair, -0.5) for pair in sorted(pairs)]
    write_relations(path, relations)
    assert read_relations(path) == relations
    cells = [cell for row in csv.reader(path.read_text().splitlines(), delimiter="\t") for cell in row]
    assert not [cell for cell in cells if cell[0] in "=+-@" and cell[1:].strip("0123456789.")]
    assert "-0.5" in cells
