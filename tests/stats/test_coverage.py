"""Seeded simulations: a 95% interval holds the true value at least 93% of the time, and is not too wide."""

import numpy as np
import pytest
from lexprobe.records import Items, Judgement, Measure
from lexprobe.stats.intervals import interval, mean_interval, paired_interval
from lexprobe.stats.scores import ItemArrays
from scipy.special import expit

TRIALS = 600


@pytest.fixture
def random():
    return np.random.default_rng(0)


def scores(ranks, sizes=None, formula="success"):
    """From each item's rank of its one hit, or 0 for none."""
    ids = list(map(str, range(len(ranks))))
    units = None if sizes is None else np.repeat(ids[: len(sizes)], sizes).tolist()
    judgement = Judgement(hits=[(rank,) if rank else () for rank in map(int, ranks)], gold=[1] * len(ids))
    items = Items(ids=ids, answered=[], units=units, judgements={"gold": judgement})
    return ItemArrays(items).scores(Measure(formula=formula))


def uneven_sizes(random, groups):
    return np.ceil(random.lognormal(2.3, 0.7, groups)).astype(int)


def answered(random, skills, sizes):
    return random.random(sizes.sum()) < np.repeat(skills, sizes)


def assert_covers(trial, truth, widest=1.5):
    """`widest` is in units of the interval that a known variance would give."""
    values, bounds = zip(*(trial() for _ in range(TRIALS)), strict=True)
    low, high = np.transpose(bounds)
    assert np.mean((low <= truth) & (truth <= high)) >= 0.93
    assert np.mean(high - low) <= widest * 3.92 * np.std(values)


@pytest.mark.parametrize("truth", [0.1, 0.4, 0.8])
@pytest.mark.parametrize("groups", [8, 25])
def test_groups_of_uneven_skill_and_size(random, groups, truth):
    def trial():
        sizes = uneven_sizes(random, groups)
        found = scores(answered(random, random.beta(2 * truth, 2 - 2 * truth, groups), sizes), sizes)
        return found.value, interval(found)

    assert_covers(trial, truth)


@pytest.mark.parametrize("groups", [8, 25])
def test_a_change_that_differs_by_group(random, groups):
    def skills(count):
        before = random.normal(-0.5, 1.5, count)
        return expit(before), expit(before + random.normal(0.5, 1, count))

    def trial():
        sizes = uneven_sizes(random, groups)
        base, run = (scores(answered(random, skill, sizes), sizes) for skill in skills(groups))
        return run.value - base.value, paired_interval(base, [run])

    assert_covers(trial, np.diff(skills(200_000), axis=0).mean())


@pytest.mark.parametrize("items", [8, 20])
def test_a_skewed_metric_on_few_items(random, items):
    def trial():
        found = scores(random.integers(1, 21, items), formula="reciprocal-rank")
        return found.value, interval(found)

    assert_covers(trial, np.mean(1 / np.arange(1, 21)))


def test_a_rare_change_on_few_items(random):
    def trial():
        run = scores(random.random(30) < 0.05)
        return run.value, paired_interval(scores([0] * 30), [run])

    assert_covers(trial, 0.05)


@pytest.mark.parametrize("items", [10, 40])
def test_a_correlation_on_few_items(random, items):
    def trial():
        gold, noise = random.normal(size=(2, items))
        pairs = Items(
            ids=list(map(str, range(items))), answered=[], predicted_ranks=gold + noise, gold_ranks=gold
        )
        found = ItemArrays(pairs).scores(Measure(formula="spearman"))
        return found.value, interval(found)

    assert_covers(trial, 6 / np.pi * np.arcsin(0.5**0.5 / 2))


@pytest.mark.parametrize("shared", [True, False])
def test_the_mean_of_two_tasks(random, shared):
    def trial():
        skills = random.beta(0.6, 1.4, (2, 12))
        tasks, groups = [], []
        for task in (0, 0) if shared else (0, 1):
            sizes = uneven_sizes(random, 12)
            tasks.append(found := scores(answered(random, skills[task], sizes), sizes))
            groups.append({f"{task}-{n}": value for n, value in enumerate(found.jackknife)})
        values = [task.value for task in tasks]
        return np.mean(values), mean_interval(values, list(map(interval, tasks)), groups)

    assert_covers(trial, 0.3)
