"""Eigenvalues of Burden matrices (Burden 1989, doi:10.1021/ci00063a011)."""

import numpy as np

from qspr_descriptors.arrays import Floats
from qspr_descriptors.families.family import Family
from qspr_descriptors.graph import WEIGHTS, element_table
from qspr_descriptors.molecule import Molecule

_UNBONDED = 0.001
_RANKS = 8
_DRAGON_COLUMNS = {
    "m": ("mass", "mass"),
    "v": ("dragon_volume", "van der Waals volume"),
    "e": ("sanderson", "Sanderson electronegativity"),
    "p": ("dragon_polarizability", "polarisability"),
}


def _eigenvalues(off_diagonal: Floats, diagonals: Floats) -> Floats:
    """A row of ascending eigenvalues for each diagonal; NaN where a diagonal has a gap."""
    known = np.isfinite(diagonals).all(axis=1)
    matrices = np.repeat(off_diagonal[None], known.sum(), axis=0)
    atoms = np.arange(len(off_diagonal))
    matrices[:, atoms, atoms] = diagonals[known]
    values = np.full(diagonals.shape, np.nan)
    values[known] = np.linalg.eigvalsh(matrices)
    return values


def _dragon(molecule: Molecule) -> Floats:
    """Dragon's BEH and BEL.

    Hydrogens are atoms. The diagonal is the property over carbon's, a bond is the square root of
    its order and all else is 0.001. BEHk is the k-th largest eigenvalue and BELk is minus the
    k-th smallest; both are floored at 0, and are 0 where there are fewer than k atoms.
    """
    graph = molecule.full
    table = np.array([element_table()[column] for column, _ in _DRAGON_COLUMNS.values()])
    bonds = np.where(graph.orders > 0, np.sqrt(graph.orders), _UNBONDED)
    values = _eigenvalues(bonds, table[:, graph.elements] / table[:, [6]])
    ranks = min(_RANKS, values.shape[1])
    ends = np.zeros((len(table), 2, _RANKS))
    ends[:, 0, :ranks] = values[:, ::-1][:, :ranks]
    ends[:, 1, :ranks] = -values[:, :ranks]
    ends[np.isnan(values[:, 0])] = np.nan
    return np.maximum(ends, 0)


def _bcut(molecule: Molecule) -> Floats:
    """Mordred's BCUT: heavy atoms, a tenth of the bond order, and 0.01 more for an end bond."""
    graph = molecule.heavy
    terminal = np.logical_or.outer(graph.degrees == 1, graph.degrees == 1)
    bonds = np.where(graph.orders > 0, graph.orders / 10 + 0.01 * terminal, _UNBONDED)
    return _eigenvalues(bonds, np.array(list(graph.weights.values())))[:, [-1, 0]]


BURDEN = Family(
    "Burden eigenvalues",
    {
        f"BE{end}{weight}{rank}": f"{word} eigenvalue no. {rank} of the Burden matrix weighted by "
        f"{what}: grows with size and branching"
        for weight, (_, what) in _DRAGON_COLUMNS.items()
        for end, word in (("H", "Highest"), ("L", "Lowest"))
        for rank in range(1, _RANKS + 1)
    },
    _dragon,
)
BCUT = Family(
    "BCUT",
    {
        f"BCUT{weight}-1{end}": f"{word} eigenvalue of the heavy-atom Burden matrix weighted by "
        f"{what}"
        for weight, what in WEIGHTS.items()
        for end, word in (("h", "Highest"), ("l", "Lowest"))
    },
    _bcut,
    connected=True,
)
