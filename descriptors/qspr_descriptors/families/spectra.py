"""Eigenvalue summaries of the adjacency, distance and Barysz matrices, as Mordred defines them."""

import numpy as np

from qspr_descriptors.arrays import Floats
from qspr_descriptors.families.family import Family
from qspr_descriptors.graph import ELEMENT_WEIGHTS, Graph, element_weights
from qspr_descriptors.molecule import Molecule

_SUMMARIES = {
    "SpAbs": "Sum of the absolute eigenvalues",
    "SpMax": "Largest eigenvalue",
    "SpDiam": "Range of the eigenvalues",
    "SpAD": "Summed absolute deviation of the eigenvalues",
    "SpMAD": "Mean absolute deviation of the eigenvalues",
    "LogEE": "Estrada-like index (log of the summed exponentials of the eigenvalues)",
    "SM1": "Trace",
    "VE1": "Sum of the leading eigenvector",
    "VE2": "Mean of the leading eigenvector",
    "VE3": "Logarithmic sum of the leading eigenvector",
    "VR1": "Randić-like index of the leading eigenvector",
    "VR2": "Randić-like index, per atom, of the leading eigenvector",
    "VR3": "Logarithmic Randić-like index of the leading eigenvector",
}
_TRACE = list(_SUMMARIES).index("SM1")


def _summarise(matrices: Floats, graph: Graph) -> Floats:
    """A row of `_SUMMARIES` for each matrix."""
    size = len(graph.atoms)
    known = np.isfinite(matrices).all(axis=(1, 2))
    values, vectors = np.linalg.eigh(matrices[known])
    leading = vectors[:, :, -1]
    deviation = np.abs(values - values.mean(axis=1, keepdims=True)).sum(axis=1)
    total = np.abs(leading).sum(axis=1)
    first, second = graph.bonds
    randic = ((leading[:, first] * leading[:, second]) ** -0.5).sum(axis=1)
    rows = np.full((len(matrices), len(_SUMMARIES)), np.nan)
    rows[known] = np.transpose(
        [
            np.abs(values).sum(axis=1),
            values[:, -1],
            values[:, -1] - values[:, 0],
            deviation,
            deviation / size,
            np.logaddexp.reduce(values, axis=1, initial=0),
            np.trace(matrices[known], axis1=1, axis2=2),
            *(total, total / size, np.log(0.1 * size * total)),
            *(randic, randic / size, np.log(0.1 * size * randic)),
        ]
    )
    return rows


def _plain(molecule: Molecule) -> Floats:
    graph = molecule.heavy
    return np.delete(_summarise(np.array([graph.adjacency, graph.distances]), graph), _TRACE, 1)


def _barysz(molecule: Molecule) -> Floats:
    """Shortest paths where a bond is 1 / (order x its atoms' weights relative to carbon)."""
    graph = molecule.heavy
    relative = element_weights()[:, graph.elements] / element_weights()[:, [6]]
    paths = 1 / (relative[:, :, None] * relative[:, None, :] * graph.orders)
    atoms = np.arange(len(graph.atoms))
    for via in atoms:
        np.minimum(paths, paths[:, :, via, None] + paths[:, None, via, :], out=paths)
    paths[:, atoms, atoms] = 1 - 1 / relative
    return _summarise(paths, graph)


SPECTRA = Family(
    "matrix spectra",
    {
        f"{summary}_{letter}": f"{wording} of the heavy atoms' {matrix} matrix"
        for letter, matrix in (("A", "adjacency"), ("D", "distance"))
        for summary, wording in _SUMMARIES.items()
        if summary != "SM1"
    },
    _plain,
    connected=True,
)
BARYSZ = Family(
    "Barysz matrix",
    {
        f"{summary}_Dz{weight}": f"{wording} of the Barysz distance matrix weighted by {what}"
        for weight, what in ELEMENT_WEIGHTS.items()
        for summary, wording in _SUMMARIES.items()
    },
    _barysz,
    connected=True,
)
