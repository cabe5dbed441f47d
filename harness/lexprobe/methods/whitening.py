"""Spreading word vectors evenly, since a few directions that all words share can outweigh their meaning."""

import numpy as np

from lexprobe.methods.search import unit_rows
from lexprobe.protocols import Floats

_DAMPING = 0.1
"""Times the mean variance, added to every direction's, so that those which hold only noise stay small."""
_WORDS_PER_DIMENSION = 10
"""With fewer words than this a variance says little, so the damping rises."""


def whitened(vectors: Floats, power: float = 1) -> Floats:
    """Centred rows of length 1, as near their old places as can be. A row of zeros stays so.

    With a `power` of 1 every direction gets about the same variance, and with 0 each keeps its own.
    """
    units, known = unit_rows(vectors)
    rows, _ = unit_rows(units[known] - units.sum(axis=0) / max(1, known.sum()))
    variances, directions = np.linalg.eigh(rows.T @ rows)
    damping = _DAMPING + _WORDS_PER_DIMENSION * rows.shape[1] / max(1, len(rows))
    scales = (variances + damping * variances.mean() + 1e-12) ** (-power / 2)
    units[known], _ = unit_rows(rows @ ((directions * scales) @ directions.T))
    return units
