from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lexprobe.records import Items, Judgement, Measure
from lexprobe.stats.intervals import interval, paired_interval
from lexprobe.stats.scores import ItemArrays
from lexprobe.stats.significance import differ, holm, p_value, randomisation_test
from scipy import stats


def scores(right, units=None):
    judgement = Judgement(hits=[[1] if hit else [] for hit in right], gold=[1] * len(right))
    ids = [str(number) for number in range(len(right))]
    items = Items(ids=ids, answered=[True] * len(ids), units=units, judgements={"gold": judgement})
    return ItemArrays(items).scores(Measure(formula="precision", depth=1))


def groups(count, size):
    return [str(group) for group in range(count) for _ in range(size)]


def test_an_interval_over_items_is_the_binomial_one():
    ours = interval(scores([1] * 160 + [0] * 240))
    assert ours == pytest.approx(tuple(stats.binomtest(160, 400).proportion_ci(method="wilson")), abs=0.006)


def test_items_that_go_together_count_as_one_unit():
    grouped = interval(scores([1] * 200 + [0] * 200, groups(10, 40)))
    assert grouped == interval(scores([1] * 5 + [0] * 5)) == pytest.approx((0.2, 0.8), abs=0.01)


def test_too_few_groups_give_no_interval():
    assert interval(scores([1, 0] * 70, groups(7, 20))) is None


@pytest.mark.parametrize("right", [0, 1])
def test_a_perfect_or_zero_score_is_not_claimed_as_certain(right):
    ours = interval(scores([right] * 12))
    assert ours == pytest.approx(tuple(stats.binomtest(12 * right, 12).proportion_ci()), abs=1e-6)


def test_the_interval_of_a_correlation_is_scipys_bootstrap():
    random = np.random.default_rng(0)
    gold = random.integers(0, 10, 120)
    predicted = gold + random.integers(0, 12, 120)
    ids = [str(number) for number in range(120)]
    items = Items(ids=ids, answered=[True] * 120, predicted_ranks=predicted, gold_ranks=gold)

    def spearman(x, y, axis):
        return stats.pearsonr(stats.rankdata(x, axis=axis), stats.rankdata(y, axis=axis), axis=axis).statistic

    theirs = stats.bootstrap((predicted, gold), spearman, paired=True, method="percentile", random_state=0)
    ours = interval(ItemArrays(items).scores(Measure(formula="spearman")))
    assert ours == pytest.approx(tuple(theirs.confidence_interval), abs=0.015)


@given(st.lists(st.integers(-4, 4), min_size=1, max_size=11))
@settings(max_examples=40)
def test_the_randomisation_test_agrees_with_trying_every_swap(differences):
    totals = np.array(list(product((1, -1), repeat=len(differences)))) @ differences
    exact = np.mean(np.abs(totals) >= abs(sum(differences)))
    assert randomisation_test(np.array(differences) / 7) == pytest.approx(exact, abs=0.015)
    assert differ(np.array(differences) / 7) == (randomisation_test(np.array(differences) / 7) < 0.05)


@pytest.mark.parametrize(("rose", "fell"), [(30, 20), (520, 450), (60, 20), (400, 0)])
def test_on_right_or_wrong_it_is_mcnemars_exact_test_or_errs_on_the_safe_side(rose, fell):
    base, other = scores([0] * rose + [1] * fell + [1] * 9), scores([1] * rose + [0] * fell + [1] * 9)
    exact = stats.binomtest(rose, rose + fell).pvalue
    ours = p_value(base, [other])
    assert ours == pytest.approx(exact, abs=0.008)
    assert ours == p_value(other, [base]) >= 0.8 * exact


def test_a_gain_in_two_groups_of_ten_is_not_significant_however_large_they_are():
    base, other = (scores(right, groups(10, 50)) for right in ([0] * 500, [1] * 100 + [0] * 400))
    assert p_value(base, [other]) == pytest.approx(0.5, abs=0.02)
    assert paired_interval(base, [other])[0] < 0


def test_pairing_finds_a_gain_that_overlapping_intervals_hide():
    base, other = scores([1] * 100 + [0] * 100), scores([1] * 110 + [0] * 90)
    (_, base_high), (other_low, _) = interval(base), interval(other)
    assert other_low < base_high
    assert paired_interval(base, [other])[0] > 0
    assert p_value(base, [other]) < 0.01


def test_holms_correction_on_a_worked_case():
    assert holm([0.04, None, 0.01, 0.03, 0.9]) == pytest.approx([0.09, None, 0.04, 0.09, 0.9])
