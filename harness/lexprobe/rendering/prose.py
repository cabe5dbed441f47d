"""The parts that verdicts are written from."""

from collections.abc import Sequence
from dataclasses import dataclass

from lexprobe.rendering.tables import wrapped


@dataclass(frozen=True)
class Finding:
    """One point of a verdict. Its topic is set in bold where the format allows."""

    topic: str
    text: str


def findings_text(findings: Sequence[Finding]) -> str:
    return "\n".join(wrapped(f"{finding.topic}: {finding.text}") for finding in findings)


def listed(names: Sequence[str], most: int = 4) -> str:
    """As in "a, b and c", or "a, b and 5 more"."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def not_trained(models: Sequence[str]) -> str:
    return f"No test word is known to have been in training: no pairs are declared for {listed(models, 3)}."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
