"""A molecular graph as arrays, with the atomic properties that weight it."""

from functools import cache, cached_property
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rdkit import Chem
from rdkit.Chem import rdPartialCharges

from qspr_descriptors.arrays import Floats, Ints

ELEMENT_WEIGHTS = {
    "Z": "atomic number",
    "m": "mass",
    "v": "van der Waals volume",
    "se": "Sanderson electronegativity",
    "pe": "Pauling electronegativity",
    "are": "Allred-Rochow electronegativity",
    "p": "polarisability",
    "i": "ionisation energy",
}
WEIGHTS = {
    "c": "Gasteiger charge",
    "dv": "valence degree",
    "d": "number of heavy neighbours",
    "s": "intrinsic state",
    **ELEMENT_WEIGHTS,
}


@cache
def element_table() -> NDArray[Any]:
    """Named columns, with a row for each atomic number; NaN where an element has no value."""
    with files("qspr_descriptors").joinpath("elements.csv").open(encoding="utf-8") as lines:
        return np.genfromtxt(lines, delimiter=",", names=True)


@cache
def element_weights() -> Floats:
    """`ELEMENT_WEIGHTS` by atomic number."""
    table = element_table()
    volume = 4 / 3 * np.pi * table["vdw_radius"] ** 3
    rest = ("sanderson", "pauling", "allred_rochow", "polarizability", "ionization")
    return np.array([table["number"], table["mass"], volume, *(table[name] for name in rest)])


class Graph:
    """The atoms and bonds of `mol`. Each array is made when first used, and shared after."""

    def __init__(self, mol: Chem.Mol) -> None:
        self.mol = mol

    @cached_property
    def atoms(self) -> list[Chem.Atom]:
        return list(map(self.mol.GetAtomWithIdx, range(self.mol.GetNumAtoms())))

    @cached_property
    def elements(self) -> Ints:
        return np.array([atom.GetAtomicNum() for atom in self.atoms], dtype=np.intp)

    @cached_property
    def formal_charges(self) -> Ints:
        return np.array([atom.GetFormalCharge() for atom in self.atoms], dtype=np.intp)

    @cached_property
    def orders(self) -> Floats:
        """The matrix of bond orders, with 1.5 for aromatic."""
        orders = Chem.GetAdjacencyMatrix(self.mol, useBO=True, force=True)
        return np.asarray(np.maximum(orders, orders.T), dtype=float)  # a dative bond is one-way

    @cached_property
    def adjacency(self) -> Floats:
        return (self.orders > 0).astype(float)

    @cached_property
    def degrees(self) -> Floats:
        return np.asarray(self.adjacency.sum(axis=1))

    @cached_property
    def bonds(self) -> tuple[Ints, Ints]:
        """The first and the second atom of each bond."""
        first, second = np.nonzero(np.triu(self.orders))
        return first, second

    @cached_property
    def neighbours(self) -> list[list[tuple[int, float]]]:
        """Each atom's neighbours with their bond orders, in RDKit's order of bonds."""
        found: list[list[tuple[int, float]]] = [[] for _ in self.atoms]
        for bond in map(self.mol.GetBondWithIdx, range(self.mol.GetNumBonds())):
            first, second = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
            order = bond.GetBondTypeAsDouble()
            found[first].append((second, order))
            found[second].append((first, order))
        return found

    @cached_property
    def distances(self) -> Floats:
        """Bonds along the shortest path; 1e8 between fragments."""
        return np.asarray(Chem.GetDistanceMatrix(self.mol, force=True))

    @cached_property
    def partial_charges(self) -> Floats:
        """Gasteiger charges, implicit hydrogens included; all NaN if an atom has no parameters."""
        if len(self.atoms) == 1:
            return self.formal_charges.astype(float)
        try:
            rdPartialCharges.ComputeGasteigerCharges(self.mol, throwOnParamFailure=True)
        except ValueError:
            return np.full(len(self.atoms), np.nan)
        return np.array(
            [
                atom.GetDoubleProp("_GasteigerCharge") + atom.GetDoubleProp("_GasteigerHCharge")
                for atom in self.atoms
            ]
        )

    @cached_property
    def outer_electrons(self) -> Floats:
        table = Chem.GetPeriodicTable()
        return np.array([table.GetNOuterElecs(z) for z in self.elements.tolist()], dtype=float)

    @cached_property
    def weights(self) -> dict[str, Floats]:
        """Each of `WEIGHTS`, for every atom."""
        heavy = self.elements > 1
        sigma = self.adjacency @ heavy
        hydrogens = self.degrees - sigma + [atom.GetTotalNumHs() for atom in self.atoms]
        core = np.where(heavy, self.elements - self.outer_electrons - 1, np.inf)
        valence = (self.outer_electrons - self.formal_charges - hydrogens) / core
        period = element_table()["period"][self.elements]
        state = ((2 / period) ** 2 * valence + 1) / np.where(sigma > 0, sigma, np.nan)
        rows = (self.partial_charges, valence, sigma, state, *element_weights()[:, self.elements])
        return dict(zip(WEIGHTS, rows, strict=True))
