"""A race as the rows of a table."""

from collections.abc import Sequence
from statistics import median

from tabulate import tabulate

from benchmarks.versus.job import Agreement, Job, Side
from benchmarks.versus.rounds import Race


def verdicts(job: Job, sides: Sequence[Side], race: Race) -> dict[str, Agreement]:
    """By side. One that failed, or that should give lexprobe's answers and doesn't, fails the run."""
    found = {name: Agreement(False, f"failed: {error}") for name, error in race.failures.items()}
    ours, *peers = sides
    for peer in peers:
        if job.agreement and not {ours.name, peer.name} & race.failures.keys():
            holds, evidence = job.agreement(race.laps[ours.name][0].answers, race.laps[peer.name][0].answers)
            holds |= peer.approximate
            found[peer.name] = Agreement(holds, evidence if holds else f"DISAGREES: {evidence}")
    return found


def table(job: Job, race: Race, agreements: dict[str, Agreement], rate: float) -> str:
    """Seconds are the median of the rounds, with their range."""
    rows = []
    ours = next(iter(race.laps.values()))
    for name, laps in race.laps.items():
        row = {"side": name}
        if laps:
            times = sorted(lap.seconds for lap in laps)
            seconds = median(times)
            row["seconds"] = f"{seconds:.2f}" + f" ({times[0]:.2f} to {times[-1]:.2f})" * (len(times) > 1)
            row[f"{job.unit}/s"] = f"{race.size / seconds:,.1f}"
            row["peak GB"] = f"{laps[-1].peak_bytes / 1e9:.2f}"
            if laps is ours and job.operations:
                row["of product rate"] = f"{job.operations(laps[0].answers) / seconds / rate:.0%}"
            if laps is not ours and ours and job.agreement:
                row["lexprobe is"] = f"{seconds / median(lap.seconds for lap in ours):.2f}x"
        if name in agreements:
            row["answers"] = agreements[name].evidence
        rows.append(row)
    return tabulate(rows, "keys", "github", disable_numparse=True)
