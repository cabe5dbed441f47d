"""`compare --fail-if-worse`: whether any headline score is worse than the base's."""

import math
from collections.abc import Sequence

from lexprobe.comparison.contrasts import Contrast
from lexprobe.errors import LexprobeError
from lexprobe.stats.significance import testable

_ROUNDING = 1e-9


def losses(contrasts: Sequence[Contrast], margin: float) -> list[Contrast]:
    """A gate that could never fail must not pass, so a loss that no test could confirm is an error."""
    if not 0 <= margin < math.inf:
        raise LexprobeError("the margin must be a number of 0 or more.")
    fallen = [c for c in contrasts if _loss(c) > margin + _ROUNDING]
    if real := [c for c in fallen if c.verdict.significant]:
        return real
    tests = sum(c.verdict.p_holm is not None for c in contrasts)
    for contrast in fallen:
        if contrast.verdict.p_holm is None or not testable(contrast.verdict.units, tests):
            raise LexprobeError(
                f"{contrast.label} fell on {contrast.task}, but that can't be tested: its score is "
                "undefined, or the task has too few items or groups. Add some, or pick other tasks."
            )
    return []


def _loss(contrast: Contrast) -> float:
    change = contrast.verdict
    if change.base is not None and change.score is None:
        return math.inf
    return -(change.difference or 0.0)
