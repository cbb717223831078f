"""Counts of atoms and charges, which every structure has."""

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdMolDescriptors

from qspr_descriptors.arrays import Floats
from qspr_descriptors.elements import HALOGENS, METALS
from qspr_descriptors.families.family import Family
from qspr_descriptors.molecule import Molecule

_COUNTED = ("C", "H", "N", "O", "F", "S", "P", "B", "Cl", "Br", "I", "Si")
_NUMBERS = [Chem.GetPeriodicTable().GetAtomicNumber(symbol) for symbol in _COUNTED]
_AROMATIC = Chem.MolFromSmarts("a")
_CHAIN_CARBON = Chem.MolFromSmarts("[CX4;!R;H2,H3]")

_MEANINGS = {
    "nHeavyAtom": "Number of atoms other than hydrogen",
    "nAtom": "Number of atoms, hydrogens included",
    **{f"n{symbol}": f"Number of {symbol} atoms" for symbol in _COUNTED},
    "nX": "Number of halogen atoms",
    "nMetal": "Number of metal atoms",
    "nHetero": "Number of atoms other than carbon and hydrogen",
    "nSpiro": "Number of spiro atoms",
    "nBridgehead": "Number of bridgehead atoms",
    "NetCharge": "Net formal charge",
    "nChargedAtom": "Number of atoms with a formal charge in the standard drawing",
    "nTerminal": "Number of heavy atoms with one heavy neighbour",
    "nBranch": "Number of heavy atoms with three or more heavy neighbours",
    "LongestAlkyl": "Number of carbons in the longest unbranched chain of CH2 and CH3",
    "Span": "Most bonds between two connected heavy atoms by the shortest way: length",
    "FractionHetero": "Fraction of the heavy atoms that are not carbon",
    "FractionAromatic": "Fraction of the heavy atoms that are aromatic",
}


def _composition(molecule: Molecule) -> Floats:
    graph, mol = molecule.heavy, molecule.mol
    size = len(graph.atoms)
    counts = np.bincount(graph.elements, minlength=119)
    counts[1] += sum(atom.GetTotalNumHs() for atom in graph.atoms)
    heavy = counts[2:].sum()
    chain = [i for (i,) in mol.GetSubstructMatches(_CHAIN_CARBON, maxMatches=size)]
    values = [
        heavy,
        counts.sum(),
        *counts[_NUMBERS],
        counts[list(HALOGENS)].sum(),
        counts[list(METALS)].sum(),
        heavy - counts[6],
        rdMolDescriptors.CalcNumSpiroAtoms(mol),
        rdMolDescriptors.CalcNumBridgeheadAtoms(mol),
        graph.formal_charges.sum(),
        np.count_nonzero(graph.formal_charges),
        np.count_nonzero(graph.degrees == 1),
        np.count_nonzero(graph.degrees > 2),
        _longest_run(molecule, set(chain)),
        graph.distances[graph.distances < size].max(),
        (heavy - counts[6]) / max(heavy, 1),
        len(mol.GetSubstructMatches(_AROMATIC, maxMatches=size)) / max(heavy, 1),
    ]
    return np.array(values, dtype=float)


def _longest_run(molecule: Molecule, atoms: set[int]) -> int:
    """The size of the largest connected piece of `atoms`."""
    longest = 0
    while atoms:
        run = [atoms.pop()]
        for atom in run:
            joined = atoms.intersection(other for other, _ in molecule.heavy.neighbours[atom])
            atoms -= joined
            run += joined
        longest = max(longest, len(run))
    return longest


COMPOSITION = Family("composition", _MEANINGS, _composition)
