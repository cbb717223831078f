"""Path counts and Kier-Hall chi indices, as Mordred defines them, each from one enumeration."""

import math
from collections import defaultdict

import numpy as np

from qspr_descriptors.families.family import Family
from qspr_descriptors.graph import Graph
from qspr_descriptors.molecule import Molecule

_LONGEST_PATH = 10
_LARGEST_SUBGRAPH = 7
_SHAPES = {"ch": "subgraphs with a ring", "c": "clusters", "pc": "path-clusters", "p": "paths"}
_DEGREES = {"d": "simple", "dv": "valence"}
# Shape, bonds, degree and whether averaged.
_CHI = [
    (shape, bonds, degree, mean)
    for shape, sizes in (
        ("ch", range(3, 8)),
        ("c", range(3, 7)),
        ("pc", range(4, 7)),
        ("p", range(8)),
    )
    for degree in _DEGREES
    for mean in ((False, True) if shape == "p" else (False,))
    for bonds in sizes
]


def _path_counts(molecule: Molecule) -> list[float]:
    neighbours = molecule.heavy.neighbours
    counts, weighted = [float(len(neighbours))], [float(len(neighbours))]
    paths = [(atom, 1 << atom, 1.0) for atom in range(len(neighbours))]
    for _ in range(_LONGEST_PATH):
        paths = [
            (other, visited | 1 << other, weight * order)
            for end, visited, weight in paths
            for other, order in neighbours[end]
            if not visited >> other & 1
        ]
        counts.append(len(paths) / 2)  # each is found from both ends
        weighted.append(sum([weight for _, _, weight in paths]) / 2)
    return [*counts[2:], sum(counts), *map(math.log1p, [*weighted[1:], sum(weighted)])]


def _chi(molecule: Molecule) -> list[float]:
    """Sums over connected subgraphs of the product of their atoms' degrees to the power -1/2."""
    graph = molecule.heavy
    degrees = np.array([graph.weights[name] for name in _DEGREES])
    simple, valence = np.where(degrees > 0, degrees**-0.5, np.nan).tolist()
    terms = _subgraph_terms(graph, simple, valence)
    terms["p", 0] = list(zip(simple, valence, strict=True))
    values = []
    for shape, bonds, degree, mean in _CHI:
        found = terms[shape, bonds]
        total = sum([term[degree == "dv"] for term in found])
        values.append(total if not mean else total / len(found) if found else math.nan)
    return values


def _subgraph_terms(
    graph: Graph, simple: list[float], valence: list[float]
) -> dict[tuple[str, int], list[tuple[float, float]]]:
    """The two products of each connected subgraph, by shape and number of bonds.

    Sets of atoms and bonds are bit masks. A subgraph grows only by bonds that no earlier sibling
    has taken, so each is met once.
    """
    ends = [1 << int(first) | 1 << int(second) for first, second in zip(*graph.bonds, strict=True)]
    touching = [sum(1 << j for j, other in enumerate(ends) if other & pair) for pair in ends]
    terms: dict[tuple[str, int], list[tuple[float, float]]] = defaultdict(list)

    # once, twice, thrice: the atoms with at least so many bonds in the subgraph.
    def grow(
        size: int,
        bond: int,
        offered: int,
        barred: int,
        once: int,
        twice: int,
        thrice: int,
        first: float,
        second: float,
    ) -> None:
        pair = ends[bond]
        new = pair & ~once
        while new:
            atom = new.bit_length() - 1
            first, second, new = first * simple[atom], second * valence[atom], new ^ 1 << atom
        once, twice, thrice = once | pair, twice | once & pair, thrice | twice & pair
        if once.bit_count() <= size:
            shape = "ch"
        else:
            shape = "p" if not thrice else "pc" if twice != thrice else "c"
        terms[shape, size].append((first, second))
        if size < _LARGEST_SUBGRAPH:
            offered = (offered | touching[bond]) & ~barred
            while offered:
                bond = offered.bit_length() - 1
                offered, barred = offered ^ 1 << bond, barred | 1 << bond
                grow(size + 1, bond, offered, barred, once, twice, thrice, first, second)

    for bond in range(len(ends)):
        grow(1, bond, 0, (2 << bond) - 1, 0, 0, 0, 1.0, 1.0)
    return terms


PATH_COUNTS = Family(
    "path counts",
    {
        **{f"MPC{k}": f"Number of paths of {k} bonds" for k in range(2, _LONGEST_PATH + 1)},
        "TMPC10": "Number of paths of up to 10 bonds",
        **{
            f"piPC{k}": f"Log of the number of paths of {k} bonds, weighted by bond order"
            for k in range(1, _LONGEST_PATH + 1)
        },
        "TpiPC10": "Log of the number of paths of up to 10 bonds, weighted by bond order",
    },
    _path_counts,
)
CHI = Family(
    "chi indices",
    {
        f"{'A' * mean}X{shape}-{bonds}{degree}": f"{'Mean ' * mean}Kier-Hall {_DEGREES[degree]} "
        f"connectivity index over {_SHAPES[shape]} of {bonds} bonds"
        for shape, bonds, degree, mean in _CHI
    },
    _chi,
)
