import pytest
from hypothesis import given
from hypothesis import strategies as st
from lexprobe.errors import LexprobeError
from lexprobe.methods.defaults import usual_methods
from lexprobe.scoring.judging import judge
from lexprobe.scoring.task import TableOptions
from lexprobe.scoring.user_tasks import read_task

RATINGS = "word1;word2;score\ncat;dog;7,5\ncat;oak;1\n"


@pytest.fixture
def own(tmp_path):
    """The task of a table: alone, or through a task.yaml with these further lines."""

    def make(table, yaml=None, labels="", columns=None):
        for name, text in {
            "pairs.csv": table,
            "labels.txt": labels,
            "task.yaml": f"data: pairs.csv\n{yaml}",
        }.items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        return read_task(tmp_path / ("pairs.csv" if yaml is None else "task.yaml"), TableOptions(columns))

    return make


def gold(task):
    return {example.query.term: example.gold for example in task.load("test").examples}


def test_a_table_alone_is_a_hypernyms_task_over_its_own_answers(own):
    task = own("term,answer\nrobin,bird\noak,tree\nrobin,animal\n")
    assert (task.spec.name, task.spec.kind) == ("pairs", "hypernyms")
    assert list(task.spec.measures) == ["p@1", "p@5", "mrr", "map"]
    assert gold(task) == {"oak": ("tree",), "robin": ("animal", "bird")}
    assert task.load("test").candidates == ["animal", "bird", "tree"]


@pytest.mark.parametrize(
    "cell",
    [
        "bird; small animal;",
        "bird|small animal",
        "bird / small animal",
        "bird、small animal",
        '"bird, small animal"',
        '"bird\nsmall animal"',
        "\"['bird', 'small animal']\"",
        "['bird' 'small animal']",
        '"[""bird"", ""small animal""]"',
    ],
)
def test_a_cell_may_hold_several_answers(own, cell):
    assert gold(own(f"term,answer\nrobin,{cell}\n")) == {"robin": ("bird", "small animal")}


def test_marks_that_belong_to_an_answer_do_not_divide_it(own):
    table = "term\tanswer\nx\t1,2-diol; km/h; Washington, D.C.\n"
    expected = {"x": ("1,2-diol", "Washington, D.C.", "km/h")}
    assert gold(own(table, "separator: ;")) == expected
    assert gold(own(table, "candidates: labels.txt", "Washington, D.C.\n")) == expected


def test_words_are_never_read_as_missing_values(own):
    words = ["nan", "null", "None", "NA", "no", "007"]
    table = "term,answer\n" + "".join(f"{word},{word}\n" for word in words)
    task = own(table, "candidates: labels.txt", "\n".join(words))
    assert gold(task) == {word: (word,) for word in words}
    assert task.load("test").candidates == sorted(words)


@given(st.permutations(["robin,bird,A", "robin,animal,B", "oak,tree,b", "elm,tree,", "oak,tree,b"]))
def test_the_order_of_rows_changes_nothing(tmp_path_factory, rows):
    def read(rows):
        path = tmp_path_factory.getbasetemp() / "ordered.csv"
        path.write_text("\n".join(["term,answer,group", *rows]))
        task = read_task(path)
        return task.data_hash, [(e.id, e.gold, e.unit, e.tags) for e in task.load("test").examples]

    assert read(rows) == read(sorted(rows))


def test_the_data_hash_follows_everything_that_bears_on_a_score(own):
    table = "term,answer\noak,tree\n"
    tasks = [
        own(table),
        own(table.replace("oak", "Oak")),
        own(table.replace("tree", "plant")),
        own("term,answer,group\noak,tree,flora\n"),
        own(table, "kind: neighbours"),
        own(table, "candidates: open"),
        own(table, "candidates: labels.txt", "tree\nbird\n"),
        own(RATINGS),
        own(RATINGS.replace("7,5", "0")),
    ]
    assert len({task.data_hash for task in tasks}) == len(tasks)


def test_an_answer_that_is_no_candidate_stays_gold_and_is_reported(own, capsys):
    task = own("term,answer\noak,tree\nrobin,Bird\n", "candidates: labels.txt", "tree\nbird\n")
    assert gold(task)["robin"] == ("Bird",)
    assert "line 3: the answer 'Bird' is not in labels.txt (it has 'bird')" in capsys.readouterr().err


def test_terms_that_differ_in_case_stay_apart_and_are_reported(own, capsys):
    [name, noun] = own("term,answer\nturkey,bird\nTurkey,country\n").load("test").examples
    assert (name.query.bare, noun.query.bare) == (True, False)
    assert "line 3: 'Turkey' is kept apart from 'turkey' on line 2" in capsys.readouterr().err


def test_groups_are_the_units_of_resampling_however_they_are_typed(own, capsys):
    table = "term,answer,group\na,x,Birds\nb,x,birds.\nc,x,Birds\nd,x,\ne,x,\n"
    units = [example.unit for example in own(table).load("test").examples]
    assert units == ["Birds", "Birds", "Birds", "(none) d", "(none) e"]
    assert "line 5: the group cell is empty" in capsys.readouterr().err


@pytest.mark.parametrize(
    "how",
    [
        {},
        {"yaml": "kind: Similarity"},
        {"yaml": "kind: similarity\ncolumns: 1,2,3"},
        {"columns": ["word1", "word2", "score"]},
    ],
)
def test_ratings_make_a_similarity_task(own, how):
    task = own(RATINGS, **how)
    assert (task.spec.kind, task.spec.headline) == ("similarity", "spearman")
    rated = [(e.query.term, e.query.other, e.rating) for e in task.load("test").examples]
    assert rated == [("cat", "dog", 7.5), ("cat", "oak", 1)]


def test_ratings_are_not_taken_for_groups(own):
    table, columns = "a,b,c\ncat,dog,7\n", ["a", "b", "c"]
    with pytest.raises(LexprobeError, match="may be ratings or groups"):
        own(table, columns=columns)
    assert own(table, "kind: hypernyms", columns=columns).load("test").examples[0].unit == "7"


def test_a_task_file_sets_the_name_kind_columns_and_candidates(own):
    task = own(
        "Word,Synonym\ncar,auto\n", "name: mine\nkind: neighbors\ncolumns: [word, synonym]\ncandidates: open"
    )
    assert (task.spec.name, task.spec.kind, task.spec.candidates) == ("mine", "neighbours", "none")
    assert gold(task) == {"car": ("auto",)}


def test_a_task_files_prompts_run_by_default_on_the_models_that_can_read_them(own):
    prompts = "prompts:\n  kind: '{A x} is a kind of [MASK].'\n  like: '[MASK] like {x}'"
    spec = own("term,answer\noak,tree\n", prompts).spec
    assert usual_methods(spec, "masked-lm")[:2] == ["kind", "like"]
    assert usual_methods(spec, "causal-lm") == ["kind", "type-of"]


def test_paths_are_relative_to_the_task_file_even_as_windows_writes_them(tmp_path):
    (tmp_path / "My terms" / "data").mkdir(parents=True)
    (tmp_path / "My terms" / "data" / "pairs.csv").write_text("term,answer\noak,tree\n")
    (tmp_path / "My terms" / "task.yaml").write_text("data: data\\pairs.csv\n")
    task = read_task(tmp_path / "My terms" / "task.yaml")
    assert (task.spec.name, gold(task)) == ("My-terms", {"oak": ("tree",)})


@pytest.mark.parametrize(
    ("table", "yaml", "message"),
    [
        ("a,b\noak,tree\n", None, "no header with the columns term, answer"),
        ("oak,tree,n/a\ncat,pet,2.5\nelm,ash,3.5\n", None, "line 1: the score 'n/a'"),
        ("term,answer\noak,;\n", None, "has no answers"),
        (f"term,answer\n{'x' * 201},tree\n", None, "line 2: .* limit of 200 characters"),
        ("term,answer\noak,tree\n", "candidates: labels.txt", "line 2: .* and nor is any other"),
        ("term,answer\noak,tree\n", "candidates: absent.txt", "absent.txt: no such file"),
        ("term,answer\noak,tree\n", "prompts:\n  mine: A thing.", r"line 3: .* one \[MASK\]"),
        (RATINGS, "kind: similarity\ncandidates: open", "has no `candidates`"),
        (RATINGS, "kind: hypernyms", "no header with the columns term, answer"),
    ],
)
def test_a_faulty_task_is_refused_with_its_cause(own, table, yaml, message):
    with pytest.raises(LexprobeError, match=message):
        own(table, yaml, "bird\n")


def test_both_ratings_of_a_pair_count(own, capsys):
    examples = own(RATINGS + "cat;dog;2\n").load("test").examples
    assert {e.id: e.rating for e in examples} == {"cat / dog": 2, "cat / dog / 2": 7.5, "cat / oak": 1}
    assert "line 4: this pair has another score on line 2. Both rows count" in capsys.readouterr().err


def test_slashes_divide_answers_where_many_rows_have_them(own):
    task = own("term,answer\nrobin,bird/living_thing/\noak,tree\n")
    assert gold(task) == {"oak": ("tree",), "robin": ("bird", "living thing")}
    answers = [[("tree", 0.0)], [("living_thing", 0.0), ("bird", 0.0)]]
    assert judge(task.spec, task.load("test"), answers).judgements["gold"].hits == [(1,), (1, 2)]


def test_a_rare_slash_is_part_of_a_name_and_a_doubtful_one_is_refused(own):
    def table(others):
        return "term,answer\nx,HIV/AIDS\n" + "".join(f"term{number},km/h\n" for number in range(others))

    assert gold(own(table(200)))["x"] == gold(own(table(9), "separator: ;"))["x"] == ("HIV/AIDS",)
    with pytest.raises(LexprobeError, match="line 2: 'HIV/AIDS' may be one answer or several"):
        own(table(9))


def test_plurals_and_mass_nouns_get_no_article(own):
    bare = ["power drills", "cookware", "mice", "olive oil", "pairs of tongs", "physics"]
    others = ["drill", "bus", "glass", "lens", "iris", "box of nails", "water glass"]
    examples = (
        own("term,answer\n" + "".join(f"{term},thing\n" for term in bare + others)).load("test").examples
    )
    assert {example.id for example in examples if example.query.bare} == set(bare)


@pytest.mark.parametrize(("typed", "code"), [("de", "de"), ("DE", "de"), ("de-DE", "de"), ("pt_BR", "pt")])
def test_a_language_is_taken_as_people_type_it(own, tmp_path, typed, code):
    from_file = own("term,answer\nHaus,Bau\n", f"language: {typed}")
    from_option = read_task(tmp_path / "pairs.csv", TableOptions(language=typed))
    assert (from_file.spec.language, from_option.data_hash) == (code, from_file.data_hash)


@pytest.mark.parametrize("where", ["where: fold=a", "where: {fold: a}"])
def test_a_task_file_chooses_rows_unless_the_option_does(own, tmp_path, where):
    assert gold(own("term,answer,fold\noak,tree,a\ncat,pet,b\n", where)) == {"oak": ("tree",)}
    assert gold(read_task(tmp_path / "task.yaml", TableOptions(where={"fold": "b"}))) == {"cat": ("pet",)}


def test_a_task_file_that_is_named_by_its_path_runs_no_reader(own):
    with pytest.raises(LexprobeError, match="`reader` is only for the tasks of a pack"):
        own("term,answer\noak,tree\n", "reader: os:abort")
