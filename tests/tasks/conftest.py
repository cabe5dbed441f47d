import os

import pytest
from lexprobe.scoring.catalog import all_tasks
from lexprobe.scoring.judging import judge
from lexprobe.scoring.packs import TaskData
from lexprobe.stats.scores import metric


@pytest.fixture(scope="session")
def load(tmp_path_factory):
    """A real split. A downloaded task's needs LEXPROBE_DATA, or LEXPROBE_TEST_DOWNLOADS=1 to fetch it."""
    loaded = {}
    downloads = tmp_path_factory.mktemp("downloads")

    def split_of(name, split="test"):
        task = all_tasks()[name]
        if task.sources and not (
            os.environ.get("LEXPROBE_DATA") or os.environ.get("LEXPROBE_TEST_DOWNLOADS")
        ):
            pytest.skip("needs LEXPROBE_DATA or LEXPROBE_TEST_DOWNLOADS")
        if (name, split) not in loaded:
            with pytest.MonkeyPatch.context() as patch:  # One cache for the session fetches each file once.
                patch.setenv("LEXPROBE_CACHE", str(downloads))
                loaded[name, split] = task.load(split)
        return loaded[name, split]

    return split_of


@pytest.fixture
def files(tmp_path):
    """What a reader gets, made of texts by file name."""

    def make(texts, name="task", split="test"):
        paths = {file: tmp_path / str(number) for number, file in enumerate(texts)}
        for file, text in texts.items():
            paths[file].write_text(text, encoding="utf-8")
        return TaskData(name, split, paths)

    return make


@pytest.fixture
def scores():
    """A task's metrics for a list of words per example."""

    def of(name, dataset, rankings):
        spec = all_tasks()[name].spec
        items = judge(spec, dataset, [[(word, 0.0) for word in ranking] for ranking in rankings])
        return {name: metric(items, measure) for name, measure in spec.measures.items()}

    return of
