import json
import subprocess
import sys
from dataclasses import replace

import lexprobe
import pytest
from lexprobe import LexprobeError, compare
from lexprobe.records import Judgement
from lexprobe.rendering.tables import WIDTH
from lexprobe.results.store import write_evaluation
from lexprobe.scoring.catalog import find_task


def test_a_gain_comes_with_its_interval_and_corrected_p_value(evaluation):
    comparison = compare([evaluation("base", 10)], [evaluation("tuned", 16)])
    change = comparison.contrasts[0].metrics["p@1"]
    assert (change.base, change.score, change.difference) == pytest.approx((0.25, 0.4, 0.15))
    assert 0 < change.interval[0] < 0.15 < change.interval[1] < 0.3
    assert change.p == pytest.approx(2 / 2**6, abs=0.005)
    mrr = comparison.contrasts[0].metrics["mrr"]
    assert (change.p_holm, mrr.p_holm) == (change.p, 2 * mrr.p)
    assert "+15.0†" in str(comparison)
    assert max(map(len, str(comparison).splitlines())) <= WIDTH


def test_a_run_does_not_differ_from_itself(evaluation):
    [contrast] = compare([evaluation("same", 10)], [evaluation("same", 10)]).contrasts
    change = contrast.metrics["p@1"]
    assert (change.difference, change.interval, change.p_holm, contrast.rose) == (0, (0, 0), 1, [])


def test_items_are_paired_by_id_and_the_furthest_moves_are_named(evaluation):
    base = evaluation("base", [3, 1, 0, 1], terms=["oak", "robin", "trout", "cat"])
    other = evaluation("tuned", [1, 1, 2, 1], terms=["cat", "trout", "robin", "oak"])
    [contrast] = compare([base], [other]).contrasts
    assert [(m.term, m.before, m.after) for m in contrast.rose] == [("trout", None, [1]), ("oak", 3, [1])]
    assert [(m.term, m.before, m.after) for m in contrast.fell] == [("robin", 1, [2])]


def test_recipes_that_differ_only_in_seed_are_grouped(evaluation, submit, root):
    submit(evaluation("base", 10), evaluation("base", 10, "second"))
    for seed, right in enumerate((20, 24, 28)):
        submit(
            evaluation(f"fused-{seed}", right), model="m", inject={"relations": "../pairs.tsv", "seed": seed}
        )
    submit(evaluation("fused-0", 20, "second"), model="m", inject={"relations": "../pairs.tsv"})
    submit(evaluation("fused-3", 30), model="m", inject={"relations": "../pairs.tsv", "seed": 3, "epochs": 9})
    names = [f"fused-{number}" for number in (0, 1, 2, 3, 1)]
    grouped, alone, one_seed = compare("base", *names, submissions=root).contrasts
    assert [c.label for c in (grouped, alone, one_seed)] == ["fused (3 seeds)", "fused-3", "fused-0"]
    assert (grouped.metrics["p@1"].score, grouped.metrics["p@1"].spread) == pytest.approx((0.6, 0.1))


def test_runs_without_a_recipe_are_grouped_only_if_their_names_say_seed(evaluation):
    runs = [[evaluation(name, 20)] for name in ("run-seed1", "run-seed2", "step-100", "step-200")]
    labels = [contrast.label for contrast in compare([evaluation("base", 10)], *runs).contrasts]
    assert labels == ["run (2 seeds)", "step-100", "step-200"]


def test_memorising_shows_as_a_gain_on_seen_words_alone(evaluation):
    tags = {"training": ["seen"] * 20 + ["unseen"] * 20}
    comparison = compare([evaluation("base", 0)], [evaluation("tuned", 20, tags=tags, gold_in_training=0.5)])
    parts = comparison.contrasts[0].parts["training"]
    assert {name: (part.items, part.difference) for name, part in parts.items()} == {
        "seen": (20, 1),
        "unseen": (20, 0),
    }
    assert "among the training pairs: 50.0%" in comparison.details()
    assert "not in training, the change is +0.0 on first" in " ".join(str(comparison).split())


def test_the_gain_is_split_by_relation_and_by_layer(evaluation):
    def run(name, synonyms, top, **fields):
        run = evaluation(name, 10, "wordnet-neighbours", layers={0: {"p@1": 0.2}, 1: {"p@1": top}}, **fields)
        run.items.judgements["synonym"] = Judgement(
            hits=[[1]] * synonyms + [[]] * (40 - synonyms), gold=[1] * 40
        )
        return [run]

    [contrast] = compare(run("base", 2, 0.1), run("tuned", 10, 0.4)).contrasts
    assert contrast.parts["relation"]["synonym"].difference == pytest.approx(0.2)
    assert [change.difference for change in contrast.layers.values()] == pytest.approx([0, 0.3])
    assert compare(run("base", 2, 0.1), run("tuned", 10, 0.4, layer_words=500)).contrasts[0].layers == {}


@pytest.mark.parametrize(
    ("other", "complaint"),
    [
        ({"provenance": {"task_version": 2}}, "different versions of first"),
        ({"provenance": {"data_hash": "1"}}, "different versions of first"),
        ({"terms": [f"other{number}" for number in range(40)]}, "different items"),
        ({"split": "dev"}, "share no task and method"),
        ({"method": "such-as"}, "share no task and method"),
    ],
)
def test_results_that_cannot_be_paired_are_refused(evaluation, other, complaint):
    with pytest.raises(LexprobeError, match=complaint):
        compare([evaluation("base", 10)], [evaluation("tuned", 20, **other)])


def test_another_layer_pooling_or_prefix_is_pointed_out(evaluation):
    base = evaluation("base", 10, provenance={"reading": {"layer": 0, "pooling": "word"}})
    other = evaluation("tuned", 20, provenance={"reading": {"layer": 12, "pooling": "mean", "prefix": "q: "}})
    assert compare([base], [other]).notes == [
        "tuned differs from base in layer (12 against 0), pooling (mean against word), "
        "prefix ('q: ' against '')."
    ]


def test_the_verdict_is_corrected_over_headline_scores_alone(evaluation):
    base, tuned = (
        [evaluation(name, n, task) for task in ("first", "second")] for name, n in (("a", 10), ("b", 17))
    )
    changes = [contrast.metrics["p@1"] for contrast in compare(base, tuned).contrasts]
    assert [(change.p_holm, change.significant) for change in changes] == [(2 * changes[0].p, True)] * 2


@pytest.mark.parametrize(("groups", "tasks"), [(5, ["first"]), (6, ["first", "second"])])
def test_too_few_groups_for_a_verdict_are_pointed_out(evaluation, groups, tasks):
    units = [str(number % groups) for number in range(40)]
    base, tuned = ([evaluation(f"m{n}", n, task, units=units) for task in tasks] for n in (0, 40))
    [note, *_] = compare(base, tuned).notes
    assert ("can't be tested" in note, f"only {groups} groups" in note) == (True, True)


@pytest.mark.parametrize(
    "second", [{"submission": "b"}, {"submission": "a", "provenance": {"revision": "2"}}]
)
def test_a_folder_that_two_models_wrote_to_is_not_taken_for_one(evaluation, tmp_path, second):
    write_evaluation(tmp_path, evaluation("a", 9))
    write_evaluation(tmp_path, evaluation(right=9, task="second", **second))
    with pytest.raises(LexprobeError, match=r"holds several models: a has first by cosine; . has second"):
        compare([evaluation("c", 9)], tmp_path)
    assert compare([evaluation("c", 9)], tmp_path, tasks=["first"]).contrasts[0].task == "first"


def test_a_folder_with_a_folder_per_model_is_refused_with_their_names(evaluation, tmp_path):
    base = [evaluation("base", 10)]
    for name in ("new", "other"):
        write_evaluation(tmp_path / name, evaluation(name, 30))
    with pytest.raises(LexprobeError, match=r"holds several models.*new, .*other"):
        compare(base, tmp_path)
    write_evaluation(tmp_path, evaluation("old", 20))
    with pytest.raises(LexprobeError, match=r"holds several models.*results \(old\), .*new, .*other"):
        compare(base, tmp_path)
    contrasts = compare(base, tmp_path / "results", tmp_path / "new").contrasts
    assert [(contrast.label, contrast.verdict.score) for contrast in contrasts] == [
        ("old", 0.5),
        ("new", 0.75),
    ]


def test_the_same_items_in_other_groups_are_refused(evaluation):
    with pytest.raises(LexprobeError, match="different items"):
        compare([evaluation("a", 10)], [evaluation("b", 20, units=["x", "y"] * 20)])


def test_two_methods_of_one_model_can_be_compared(evaluation, submit, root):
    submit(evaluation("bert", 10, method="basic"), evaluation("bert", 30, method="such-as"))
    [contrast] = compare("bert:basic", "bert:such-as", submissions=root).contrasts
    assert contrast.metrics["p@1"].difference == 0.5


def test_numbered_items_get_their_words_only_where_that_needs_no_download(evaluation, monkeypatch):
    monkeypatch.delenv("LEXPROBE_DATA", raising=False)
    monkeypatch.setattr("lexprobe.scoring.downloads._download", lambda *_: pytest.fail("it downloaded"))
    fields = {"terms": ["1"], "provenance": {"data_hash": find_task("simlex").data_hash}}
    base, other = ([replace(evaluation(f"m{n}", [n], "simlex", **fields), predictions=())] for n in (2, 1))
    assert [mover.term for mover in compare(base, other).contrasts[0].rose] == ["1"]


def test_evaluated_models_and_out_folders_compare_alike(vectors, task, tmp_path, cli):
    pairs = task(robin="bird", oak="tree")
    models = {"bad": {"robin": (0, 1), "oak": (1, 0)}, "good": {"robin": (1, 0), "oak": (0, 1)}}
    results = [
        lexprobe.evaluate(vectors(name, bird=(1, 0), tree=(0, 1), **rows), pairs, out=tmp_path / name)
        for name, rows in models.items()
    ]
    written = ["--csv", tmp_path / "c.csv", "--latex", tmp_path / "c.tex", "--html", tmp_path / "page"]
    _, out, _ = cli("compare", tmp_path / "bad", tmp_path / "good", "--json", *written)
    assert json.loads(out) == compare(*results).model_dump(mode="json")
    assert json.loads(out)["contrasts"][0]["metrics"]["p@1"]["difference"] == 1
    assert "pairs,cosine,bad,good,p@1,,,0.0,1.0" in (tmp_path / "c.csv").read_text(encoding="utf-8")
    assert "pairs P@1 by cosine & 0.0 & 100.0 & +100.0" in (tmp_path / "c.tex").read_text(encoding="utf-8")
    assert '"robin","rose",2,1' in (tmp_path / "page/comparison.html").read_text(encoding="utf-8")


def test_a_misspelt_name_gets_one_message(evaluation, submit, root, cli):
    submit(evaluation("base", 10), evaluation("tuned", 20))
    status, _, error = cli("compare", "base", "tunde", "--submissions", root)
    assert (status, "Did you mean tuned?" in error) == (2, True)


def test_leaderboard_and_compare_import_no_heavy_library(evaluation, submit, tmp_path):
    submit(evaluation("base", 10), evaluation("tuned", 20))
    script = """if True:
        import sys
        from lexprobe.cli import app
        for command in ("leaderboard", "leaderboard --check", "compare base tuned"):
            assert not app(command.split(), standalone_mode=False)
        print(sorted({"torch", "transformers", "scipy"} & sys.modules.keys()))
    """
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, check=True)
    assert run.stdout.splitlines()[-1] == b"[]"
