"""lexprobe paper."""

from lexprobe.cli import options as o

_BATTIG = ["basic", "type-of", "kind-of", "category-of", "sort-of", "such-as", "favorite", "ensemble"]
_BATTIG += ["written-context", "semcor-context", "so-is", "either-or", "so-is-found", "either-or-found"]
_EXPERIMENTS = {"battig": _BATTIG, "semeval-1a": ["type-of", "favorite", "such-as"]}


def paper(
    model: o.Model,
    vectors: o.Vectors = None,
    limit: o.Limit = None,
    device: o.Device = None,
    precision: o.Precision = "float32",
    batch_size: o.BatchSize = None,
    no_cache: o.NoCache = False,
    trust_code: o.TrustCode = False,
) -> None:
    """Print the tables of Hanna and Mareček 2021 for a model, beside the published figures."""
    from lexprobe.errors import LexprobeError
    from lexprobe.evaluation.opening import Contender
    from lexprobe.evaluation.planning import plan, sittings
    from lexprobe.evaluation.running import run_trial
    from lexprobe.leaderboards.paper import paper_tables
    from lexprobe.options import Options
    from lexprobe.progress import notice
    from lexprobe.submissions.submission import Submission

    options = Options(device, precision, batch_size, not no_cache, trust_code)
    chosen = sittings(list(_EXPERIMENTS), "test", limit)
    contender = Contender.of(Submission.find(model, options.submissions).changed(vectors=vectors), options)
    plan(contender, chosen, ["type-of"], {})
    results = []
    for sitting in chosen:
        for method in _EXPERIMENTS[sitting.task.spec.name]:
            # An experiment that needs SemCor, vectors or a masked LM may be left out; the rest stand.
            try:
                results += [run_trial(trial).result for trial in plan(contender, [sitting], [method], {})]
            except LexprobeError as error:
                notice(f"Skipping {method} on {sitting.task.spec.name}: {error}")
    print(paper_tables(results, {sitting.task.spec.name: sitting.task.spec for sitting in chosen}))
