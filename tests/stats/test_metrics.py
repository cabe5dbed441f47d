import numpy as np
import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st
from lexprobe.records import Items, Judgement, Measure
from lexprobe.scoring.judging import judgement
from lexprobe.stats.scores import metric
from lexprobe.stats.summary import summarise
from scipy.stats import spearmanr

WORDS = st.sampled_from("abcdefghijklmnop")
QUERIES = st.lists(
    st.tuples(st.lists(WORDS, unique=True, max_size=14), st.sets(WORDS, min_size=1)), min_size=1, max_size=8
)
TREC = {
    "P_1": Measure(formula="precision", depth=1),
    "P_5": Measure(formula="precision", depth=5),
    "P_10": Measure(formula="precision", depth=10),
    "map": Measure(formula="average-precision"),
    "map_cut_5": Measure(formula="average-precision", depth=5),
    "Rprec": Measure(formula="r-precision"),
    "recip_rank": Measure(formula="reciprocal-rank"),
    "success_5": Measure(formula="success", depth=5),
}


def items_of(queries, **fields):
    rankings, golds = zip(*queries, strict=True)
    ids = fields.pop("ids", [str(number) for number in range(len(queries))])
    judgements = {"gold": judgement(rankings, golds)}
    return Items(ids=ids, answered=list(map(bool, rankings)), judgements=judgements, **fields)


def rated(predicted, gold, **fields):
    ids = [str(number) for number in range(len(gold))]
    return Items(ids=ids, answered=[True] * len(ids), predicted_ranks=predicted, gold_ranks=gold, **fields)


@given(QUERIES)
def test_ranking_metrics_agree_with_trec_eval(queries):
    qrels = {str(n): dict.fromkeys(gold, 1) for n, (_, gold) in enumerate(queries)}
    run = {
        str(n): {w: -float(rank) for rank, w in enumerate(own)} for n, (own, _) in enumerate(queries) if own
    }
    theirs = pytrec_eval.RelevanceEvaluator(qrels, set(TREC))
    scores = theirs.evaluate(run).values()
    for name, measure in TREC.items():
        # trec_eval skips a query without an answer; here it stays in the denominator.
        expected = sum(own[name] for own in scores) / len(queries)
        assert metric(items_of(queries), measure) == pytest.approx(expected), name


@pytest.mark.parametrize(
    ("formula", "depth", "corrected", "first"),
    [
        ("capped-precision", 1, 0, 0),
        ("capped-precision", 3, 1 / 2, 1 / 2),
        ("capped-precision", 5, 1, 1 / 2),
        ("reciprocal-rank", 15, 1 / 2, 1 / 2),
        ("mean-capped-precision", 15, (0 + 2 * 1 / 2 + 12) / 15, (0 + 14 * 1 / 2) / 15),
    ],
)
def test_semeval_on_two_gold_answers_at_ranks_two_and_four(formula, depth, corrected, first):
    items = items_of([(["pet", "animal", "thing", "mammal"], {"animal", "mammal"})])
    assert metric(items, Measure(formula=formula, depth=depth)) == pytest.approx(corrected)
    assert metric(items, Measure(formula=formula, depth=depth, within_gold=True)) == pytest.approx(first)


def test_semevals_first_scorer_misses_a_lone_gold_answer_at_rank_two():
    items = items_of([(["pet", "animal"], {"animal"})])
    for formula, corrected in (("reciprocal-rank", 1 / 2), ("mean-capped-precision", 14 / 15)):
        assert metric(items, Measure(formula=formula, depth=15)) == pytest.approx(corrected)
        assert metric(items, Measure(formula=formula, depth=15, within_gold=True)) == 0


def test_queries_without_an_answer_are_misses_and_lower_coverage():
    items = items_of([(["bird"], {"bird"}), (["tree"], {"tree"}), ([], {"bird"}), ([], {"tree"})])
    summary = summarise(items, {"mrr": TREC["recip_rank"]}, "mrr")
    assert (summary.metrics["mrr"], summary.coverage) == (0.5, 0.5)


@given(QUERIES, QUERIES, st.randoms())
def test_the_order_of_items_changes_no_figure(some, more, random):
    queries = list(enumerate(some + more))
    shuffled = random.sample(queries, len(queries))
    first, second = (
        summarise(items_of([q for _, q in own], ids=[str(n) for n, _ in own]), TREC, "map")
        for own in (queries, shuffled)
    )
    assert first == second


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=2, max_size=20))
@pytest.mark.filterwarnings("ignore:An input array is constant")
def test_spearman_agrees_with_scipy_and_is_null_where_undefined(pairs):
    predicted, gold = map(list, zip(*pairs, strict=True))
    expected = spearmanr(predicted, gold).statistic
    ours = metric(rated(predicted, gold), Measure(formula="spearman"))
    assert ours == (None if np.isnan(expected) else pytest.approx(expected, abs=1e-9))


def test_a_correlation_is_ranked_anew_within_each_part():
    items = rated([1, 2, 3, 6, 5, 4], [1, 2, 3, 4, 5, 6], tags={"class": ["noun"] * 3 + ["verb"] * 3})
    summary = summarise(items, {"spearman": Measure(formula="spearman")}, "spearman")
    assert summary.breakdowns["class"] == pytest.approx({"noun": 1, "verb": -1})


def test_a_metric_counts_only_the_items_with_its_tags():
    judgements = {"gold": Judgement(hits=[[1], [], [1]], gold=[1, 1, 1])}
    items = Items(ids=[*"abc"], answered=[True] * 3, judgements=judgements, tags={"n": ["sg", "pl", "pl"]})
    values = [metric(items, Measure(formula="success", where={"n": n})) for n in ("sg", "pl", "dual")]
    assert values == [1, 0.5, None]
