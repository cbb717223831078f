"""Information content: how varied a structure's atoms or subgraphs are."""

import math
from collections import Counter

import numpy as np

from qspr_descriptors.arrays import Floats
from qspr_descriptors.families.family import Family
from qspr_descriptors.graph import Graph
from qspr_descriptors.molecule import Molecule

_RADII = range(6)
_KINDS = {
    "IC": "Shannon entropy",
    "TIC": "Entropy times the number of atoms",
    "SIC": "Entropy relative to its maximum",
    "BIC": "Entropy over the log of the summed bond orders",
    "CIC": "Shortfall of the entropy from its maximum",
    "MIC": "Mass-weighted entropy",
    "ZMIC": "Entropy, weighted by atomic number and class size,",
}


def _neighbourhood_information(molecule: Molecule) -> Floats:
    """Basak's indices, with Mordred's names and values."""
    graph = molecule.kekule
    size, elements = len(graph.atoms), graph.elements.tolist()
    masses = [atom.GetMass() for atom in graph.atoms]
    sums = np.zeros((3, len(_RADII)))
    for radius, classes in enumerate([elements, *zip(*_neighbourhoods(graph), strict=True)]):
        member = {kind: atom for atom, kind in enumerate(classes)}
        plain = by_mass = by_number = 0.0
        for kind, count in Counter(classes).items():
            term = count / size * math.log2(size / count)
            plain += term
            by_mass += term * masses[member[kind]]
            by_number += term * count * elements[member[kind]]
        sums[:, radius] = plain, by_mass, by_number
    entropy, most = sums[0], np.log2(size)
    bonds = sum(order for around in graph.neighbours for _, order in around) / 2
    per_bond = entropy / np.log2(bonds or np.nan)
    return np.array([entropy, size * entropy, entropy / most, per_bond, most - entropy, *sums[1:]])


def _neighbourhoods(graph: Graph) -> list[list[tuple[int, ...]]]:
    """For each atom and radius from 1, the sorted numbers of the trails that lead out from it."""
    kinds = [
        (element, len(around))
        for element, around in zip(graph.elements.tolist(), graph.neighbours, strict=True)
    ]
    numbers: dict[object, int] = {}
    steps = [
        [
            (other, numbers.setdefault((order, kinds[other]), len(numbers)))
            for other, order in around
        ]
        for around in graph.neighbours
    ]
    found = []
    for root, kind in enumerate(kinds):
        tips = [(root, numbers.setdefault((kind,), len(numbers)))]
        visited, ended, codes = set(), [], []
        for _ in _RADII[1:]:
            grown: list[tuple[int, int]] = []
            for atom, trail in tips:
                visited.add(atom)
                before = len(grown)
                for other, step in steps[atom]:
                    if other not in visited:
                        grown.append((other, numbers.setdefault((trail, step), len(numbers))))
                if len(grown) == before:
                    ended.append(trail)
            tips = grown
            codes.append(tuple(sorted(ended + [trail for _, trail in tips])))
        found.append(codes)
    return found


def _polynomial_information(molecule: Molecule) -> list[float]:
    """Bonchev and Trinajstić's entropy of the characteristic polynomial's coefficients.

    Their total, Ipc, grows exponentially with size, so it is given as log10(1 + Ipc). Roots
    are multiplied in by size, so that each cancels its mirror image and no precision is lost.
    """
    roots = np.linalg.eigvalsh(molecule.heavy.adjacency)
    coefficients = np.abs(np.poly(roots[np.argsort(np.abs(roots))])).round()
    total = coefficients.sum()
    shares = coefficients[coefficients > 0] / total
    entropy = float(-(shares * np.log2(shares)).sum())
    return [entropy, math.log10(1 + total * entropy)]


INFORMATION = Family(
    "information content",
    {
        f"{kind}{radius}": f"{wording} of the atoms classed by their surroundings within {radius} "
        "bonds: variety"
        for kind, wording in _KINDS.items()
        for radius in _RADII
    },
    _neighbourhood_information,
)
POLYNOMIAL = Family(
    "characteristic polynomial",
    {
        "AvgIpc": "Entropy of the coefficients of the graph's characteristic polynomial",
        "LogIpc": "Log of the total information in the graph's characteristic polynomial: size",
    },
    _polynomial_information,
)
