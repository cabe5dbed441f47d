import pytest
from lexprobe.errors import LexprobeError
from lexprobe.inputs.yaml_files import MAX_BYTES, read_yaml
from lexprobe.records import Recipe, SubmissionConfig

CLEAN = """model: bert
layer: 8
pooling: cls
prefix: "query: "
inject:
  relations: r.tsv
  learning_rate: 1e-5
"""


@pytest.fixture
def submission(file):
    return lambda content: read_yaml(file(content, "submission.yaml"), SubmissionConfig)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("model: ", "model:\u00a0"),
        CLEAN.replace("8", '"8"').replace("cls", "CLS"),
        f"---\n# mine\n{CLEAN}baseline:\ntrack: null\n",
    ],
)
def test_every_way_of_typing_gives_the_same_record(submission, content):
    recipe = Recipe(relations="r.tsv", learning_rate=1e-5)
    expected = SubmissionConfig(model="bert", layer=8, pooling="cls", prefix="query: ", inject=recipe)
    assert submission(content) == expected


@pytest.mark.parametrize("word", ["nan", "null", "None", "NA", "no", "007", "1e5", "2024-01-01", "CLS"])
def test_words_stay_as_written(submission, word):
    assert submission(f"model: {word}\n").model == word


def test_a_tag_builds_no_object(submission):
    assert submission("model: !!python/name:os.getcwd bert\n").model == "bert"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "must hold lines of the form"),
        ("model:bert\n", "must hold lines of the form"),
        ("layer: 8\n", "'model' is missing"),
        ("layer: 8\nmodle: bert\n", "line 2: unknown key 'modle'. Did you mean model"),
        (CLEAN + "  epoch: 3\n", "line 8: unknown key 'epoch'. Did you mean epochs"),
        (CLEAN + "layer: 9\n", "line 8: the key 'layer' is also on line 2"),
        ("model: bert\nlayer: -1\n", "line 2: layer can't be '-1'"),
        ("model: bert\npooling: max\n", "line 2: .*'word', 'mean' or 'cls'"),
        ("model: bert\nbaseline: ../other\n", "line 2: .*only letters, digits"),
        ("model: bert\nprefix: query: x\n", "line 2: not valid YAML.*quotes"),
        ("model: bert\ninject:\n\trelations: r.tsv\n", "line 3: not valid YAML.*not tabs"),
        ("model: bert\n\x07", "line 2: YAML allows no control characters"),
    ],
)
def test_a_mistake_is_named_with_its_line(submission, content, message):
    with pytest.raises(LexprobeError, match=message):
        submission(content)


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("model: " + "[" * 100_000, "limit of 20 levels|maximum nesting depth"),
        ("model: &self [*self]\n", "limit of 20 levels|maximum nesting depth"),
        (LAUGHS, "limit of 20,000 values"),
        ("#" * (MAX_BYTES + 1), "limit of 262,144 bytes"),
    ],
    ids=["deep", "circular", "aliases", "large"],
)
def test_files_past_the_limits_are_refused(submission, content, message):
    with pytest.raises(LexprobeError, match=message):
        submission(content)
