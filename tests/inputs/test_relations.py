from lexprobe.inputs.relations import Relation, read_relations


def test_pairs_are_sorted_and_a_repeat_keeps_its_highest_score(file, capsys):
    path = file("Word 1;Word 2;Score\noak;elm;0,5\ncat;dog;0,25\noak;elm;0,75\nelm;oak;\n")
    expected = [Relation("cat", "dog", 0.25), Relation("elm", "oak"), Relation("oak", "elm", 0.75)]
    assert read_relations(path) == expected
    notices = capsys.readouterr().err
    assert "line 4: this pair is also on line 2" in notices
    assert "line 5: the score cell is empty" in notices


def test_scores_are_optional_and_columns_can_be_named(file):
    assert read_relations(file("b\ta\nnull\t007\n"), ["a", "b"]) == [Relation("007", "null")]
