import csv
import json
from dataclasses import replace

import lexprobe
import pytest
import pytrec_eval
from hypothesis import example, given
from hypothesis import strategies as st
from lexprobe.results import store
from lexprobe.stats.packed import parse_hits


def stored(folder):
    return [store.read_evaluation(path) for path in store.result_paths(folder)]


def test_an_evaluation_comes_back_whole(evaluation, tmp_path):
    run = evaluation("a", 10, tags={"é": ["nan", "007"] * 20}, layers={3: {"p@1": None}})
    store.write_evaluation(tmp_path, run, predictions=True)
    assert stored(tmp_path) == [run]


def test_scoring_again_leaves_no_old_file_and_the_same_bytes(evaluation, tmp_path):
    def files(right):
        store.write_evaluation(tmp_path, evaluation("a", right))
        return {path.name: path.read_bytes() for path in tmp_path.glob("results/*/*")}

    first, second, third = files(10), files(20), files(10)
    assert (len(second), first) == (2, third)


@pytest.mark.parametrize("failing", [".gz", ".json"])
def test_a_full_disk_leaves_the_earlier_result_whole(evaluation, tmp_path, monkeypatch, failing):
    earlier, write = replace(evaluation("a", 10), predictions=()), store.write_atomically
    store.write_evaluation(tmp_path, earlier)

    def full(path, content):
        if path.suffix == failing:
            raise OSError("No space left on device")
        write(path, content)

    monkeypatch.setattr(store, "write_atomically", full)
    with pytest.raises(OSError, match="No space"):
        store.write_evaluation(tmp_path, evaluation("a", 20))
    assert (stored(tmp_path), len(list(tmp_path.glob("results/*/*")))) == ([earlier], 2)


@pytest.mark.parametrize("name", ["..", "../up", "/root", "a" * 300, "a.b"])
def test_a_name_cannot_leave_the_folder(evaluation, tmp_path, name):
    store.write_evaluation(tmp_path / "out", evaluation("a", 10, name, method=name), predictions=True)
    assert [result.task for result in store.read_results(tmp_path / "out")] == [name]
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_exported_rankings_give_other_scorers_the_same_figures(tmp_path, vectors, task):
    pairs = task(robin="song bird", oak="tree", trout="fish", dodo="song bird")
    # "fish" and "tree" tie for trout: trec_eval would break that the other way.
    model = vectors(
        robin=(1, 0), song=(1, 0), bird=(1, 0), oak=(1, 0.1), tree=(0, 1), fish=(0, 1), trout=(0, 1)
    )
    [result] = lexprobe.evaluate(model, pairs, out=tmp_path / "out")
    folder = tmp_path / "out/rankings/pairs/cosine"
    run, qrels = ((folder / name).read_text().splitlines() for name in ("run.trec", "qrels.trec"))
    scores = pytrec_eval.RelevanceEvaluator(pytrec_eval.parse_qrel(qrels), {"map"}).evaluate(
        pytrec_eval.parse_run(run)
    )
    assert sum(run["map"] for run in scores.values()) / 4 == pytest.approx(result.metrics["map"])
    assert lexprobe.score(pairs, folder / "semeval.txt").metrics == result.metrics
    with (folder / "answers.csv").open(encoding="utf-8-sig") as file:
        verdicts = [(row["term"], row["verdict"]) for row in csv.DictReader(file)]
    assert verdicts == [("robin", "right"), ("oak", "lower down"), ("trout", "right"), ("dodo", "no answer")]


def test_a_result_that_was_read_is_written_with_the_same_bytes(evaluation, tmp_path):
    store.write_evaluation(tmp_path / "a", evaluation("a", 10))
    store.write_evaluation(tmp_path / "b", stored(tmp_path / "a")[0])
    first, second = ({p.name: p.read_bytes() for p in tmp_path.glob(f"{name}/*/*/*")} for name in "ab")
    assert first == second


@given(st.lists(st.lists(st.integers(0, 1200) | st.integers())), st.sampled_from([",", ", "]))
@example([[100, 1], [], [7]], ",")
def test_hits_are_parsed_as_json_would_parse_them(hits, separator):
    parsed = parse_hits(json.dumps(hits, separators=(separator, ":")).encode())
    assert list(map(list, parsed)) == hits


@pytest.mark.parametrize("text", ["[1,[2]]", "[[1],2]", "[[1],2,[3]]", "[[[1]]]", "[[1.5]]", "[[true]]", "7"])
def test_hits_of_another_shape_are_refused(text):
    with pytest.raises(ValueError, match="Expected"):
        parse_hits(text.encode())
