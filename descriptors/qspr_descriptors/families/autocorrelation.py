"""How atomic properties correlate between atoms a given number of bonds apart.

Moreau-Broto, Moran and Geary coefficients on the graph with hydrogens, with Mordred's names and
values, for all weights and lags at once.
"""

import numpy as np

from qspr_descriptors.arrays import Floats
from qspr_descriptors.families.family import Family
from qspr_descriptors.graph import WEIGHTS
from qspr_descriptors.molecule import Molecule

_LAGS = 9
# Prefix: wording, first weight (plain products of charges are not used) and first lag.
_KINDS = {
    "ATS": ("Moreau-Broto autocorrelation", 1, 0),
    "AATS": ("Mean Moreau-Broto autocorrelation", 1, 0),
    "ATSC": ("Centred Moreau-Broto autocorrelation", 0, 0),
    "AATSC": ("Mean centred Moreau-Broto autocorrelation", 0, 0),
    "MATS": ("Moran autocorrelation", 0, 1),
    "GATS": ("Geary autocorrelation", 0, 1),
}


def _autocorrelation(molecule: Molecule) -> Floats:
    graph = molecule.full
    weights = np.array(list(graph.weights.values()))
    size = weights.shape[1]
    centred = weights - weights.mean(axis=1, keepdims=True)
    centred[np.ptp(weights, axis=1) == 0] = 0  # or rounding would pass for a variance
    at_lag = (graph.distances == np.arange(_LAGS)[:, None, None]).astype(float)
    at_lag[1:] /= 2  # each pair once
    pairs = at_lag.sum(axis=(1, 2))
    plain = ((weights @ at_lag) * weights).sum(axis=2).T
    central = ((centred @ at_lag) * centred).sum(axis=2).T
    spread = central[:, :1]
    differences = 2 * (centred**2 @ at_lag.sum(axis=2).T - central)
    blocks = (
        plain,
        plain / pairs,
        central,
        central / pairs,
        size * central / pairs / spread,
        (size - 1) * differences / (2 * pairs * spread),
    )
    return np.concatenate(
        [
            block[weight:, lag:].ravel()
            for block, (_, weight, lag) in zip(blocks, _KINDS.values(), strict=True)
        ]
    )


AUTOCORRELATION = Family(
    "autocorrelation",
    {
        f"{prefix}{lag}{weight}": f"{wording} of {what} between atoms {lag} bonds apart"
        for prefix, (wording, first_weight, first_lag) in _KINDS.items()
        for weight, what in list(WEIGHTS.items())[first_weight:]
        for lag in range(first_lag, _LAGS)
    },
    _autocorrelation,
)
