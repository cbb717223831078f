"""Indices summed over pairs of heavy atoms by their distance, as Mordred defines them."""

import numpy as np

from qspr_descriptors.arrays import Floats
from qspr_descriptors.families.family import Family
from qspr_descriptors.molecule import Molecule

_LAGS = range(1, 11)
_EDGE_TYPES = [
    (symbol, element, low, high)
    for symbol, element, valence in (("C", 6, 4), ("O", 8, 2), ("N", 7, 3))
    for low in range(1, valence + 1)
    for high in range(low, valence + 1)
]


def _topological_charge(molecule: Molecule) -> Floats:
    """Gálvez's indices: |M - M'| summed at each distance, where M = A D^-2."""
    graph = molecule.heavy
    galvez = graph.adjacency @ np.where(graph.distances > 0, graph.distances**-2.0, 0)
    lags = np.minimum(graph.distances, _LAGS.stop).astype(int).ravel()
    sums = np.bincount(lags, np.abs(galvez - galvez.T).ravel(), _LAGS.stop)[_LAGS]
    means = sums / np.maximum(np.bincount(lags, minlength=_LAGS.stop)[_LAGS], 1)
    return np.concatenate([sums / 2, means, [means.sum()]])


def _distance_edge(molecule: Molecule) -> Floats:
    """The number of pairs of two kinds of atom, over the geometric mean of their distances."""
    graph = molecule.heavy
    _, elements, lows, highs = (
        np.array(column)[:, None] for column in zip(*_EDGE_TYPES, strict=True)
    )
    first = ((graph.elements == elements) & (graph.degrees == lows)).astype(float)
    second = ((graph.elements == elements) & (graph.degrees == highs)).astype(float)
    ordered = ((first @ (graph.distances > 0)) * second).sum(axis=1)
    logs = ((first @ np.log(np.maximum(graph.distances, 1))) * second).sum(axis=1)
    return np.asarray(ordered / (1 + (lows == highs).ravel()) / np.exp(logs / ordered))


TOPOLOGICAL_CHARGE = Family(
    "topological charge",
    {
        **{f"GGI{k}": f"Gálvez charge transfer between atoms {k} bonds apart" for k in _LAGS},
        **{f"JGI{k}": f"Mean Gálvez charge transfer between atoms {k} bonds apart" for k in _LAGS},
        "JGT10": "Sum of the mean Gálvez charge transfers up to 10 bonds apart",
    },
    _topological_charge,
)
DISTANCE_EDGE = Family(
    "distance edge",
    {
        f"MDE{symbol}-{low}{high}": f"Number and closeness of pairs of {symbol} atoms with {low} "
        f"and {high} heavy neighbours"
        for symbol, _, low, high in _EDGE_TYPES
    },
    _distance_edge,
    connected=True,
)
