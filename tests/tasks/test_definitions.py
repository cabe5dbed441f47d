"""What holds for every one of lexprobe's own tasks."""

import re
from dataclasses import astuple
from typing import get_args

import lexprobe_tasks
import pytest
from lexprobe.files import digest
from lexprobe.methods.catalog import find_method
from lexprobe.methods.defaults import usual_methods
from lexprobe.records import ModelKind
from lexprobe.scoring.packs import package_folder, read_family

TASKS = {
    task.spec.name: task
    for path in package_folder(lexprobe_tasks.__name__).glob("*/task.yaml")
    for task in read_family(path)
}
FINGERPRINTS = {
    # name: (version, data hash, test items, fingerprint)
    "battig": (1, "624475b4f85e0544", 888, "4c4e862244e66e58"),
    "battig-56": (1, "624475b4f85e0544", 2082, "e7eafeeecbc55007"),
    "bless": (1, "0cec51b1cfb26a47", 1337, "85feaf6f9664435d"),
    "multisimlex-en": (1, "540449eacd952473", 1888, "f8aa76054e8bded5"),
    "negation": (1, "f7c58eeda329a2ab", 68, "1ea6968405f25469"),
    "semeval-1a": (1, "a6337bf21195166e", 1500, "9760b080be11dc0c"),
    "semeval-1b": (1, "108b5174ead68a15", 1000, "a1d72f49bc69f82a"),
    "semeval-1c": (1, "f8f1f6caa4df650c", 1000, "de0e6ebb87a6fc25"),
    "semeval-2a": (1, "84db640e4847988b", 500, "b384a23b67ebd261"),
    "semeval-2b": (1, "c3418ceb1971b77f", 500, "90b3435f8e6f4c61"),
    "simlex": (1, "05e4e98e290b1ed2", 999, "42edcc496ced856d"),
    "simverb": (1, "d7b161e39894ef3d", 3500, "60db6dd80a4edbba"),
    "systematicity": (1, "bdf11615f3dd622c", 1152, "8c36f925cec2fe98"),
    "wordnet-categories": (1, "33b74c9e50c9af9b", 743, "7246b01b5cfa23da"),
    "wordnet-hypernyms": (1, "4f236a2926dab601", 1500, "2df8b9fe18cd1148"),
    "wordnet-neighbours": (1, "038078943e23659d", 10305, "c1288a59a45049b7"),
    "wordsim": (1, "97481d0b4d904e41", 353, "66d614231ea25dc3"),
}


def fingerprint(spec, datasets):
    measures = {name: measure.model_dump(exclude_defaults=True) for name, measure in spec.measures.items()}
    content = [
        (
            [(e.id, e.query.term, e.query.bare, e.query.entity, e.query.other) for e in dataset.examples],
            [
                (e.gold, e.rating, e.unit, e.tags, list(map(astuple, e.query.options)))
                for e in dataset.examples
            ],
            dataset.candidates,
        )
        for dataset in datasets
    ]
    return digest(spec.depth, spec.candidates, spec.headline, measures, content)


@pytest.mark.parametrize("name", sorted(TASKS))
def test_a_task_does_not_change_under_its_committed_rows(load, name):
    """If only the fingerprint differs, raise the task's version before you update the table."""
    spec = TASKS[name].spec
    datasets = [load(name, split) for split in spec.splits]
    found = spec.version, TASKS[name].data_hash, len(datasets[0].examples), fingerprint(spec, datasets)
    assert found == FINGERPRINTS[name]


def test_the_core_suite():
    assert {name for name, task in TASKS.items() if task.spec.core} == {
        "battig",
        "semeval-1a",
        "wordnet-categories",
        "wordnet-hypernyms",
        "wordnet-neighbours",
    }


@pytest.mark.parametrize("name", sorted(TASKS))
def test_a_definition_names_real_methods_and_metrics_and_has_a_card(name):
    spec = TASKS[name].spec
    methods = {method for kind in get_args(ModelKind) for method in usual_methods(spec, kind)}
    for method in methods | {row.method for row in spec.published if row.method}:
        assert spec.kind in find_method(method, spec.prompts).kinds
    assert {metric for row in spec.published for metric in row.metrics} <= spec.measures.keys()
    assert "## Source and licence" in TASKS[name].card


@pytest.mark.parametrize("name", sorted(name for name, task in TASKS.items() if task.sources))
def test_stored_ids_hold_none_of_a_third_partys_text(load, name):
    word = "test|simple|natural|affirmative|negative|singular|plural"
    assert all(re.fullmatch(rf"({word}|[\d.-])+", example.id) for example in load(name).examples)
