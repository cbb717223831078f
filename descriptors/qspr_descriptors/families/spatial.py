"""RDKit's weighted 3D families, under Dragon's names.

RDKit returns bare vectors, and weighs an element that it has no data for as 0. Here each value
has a name, and one that rests on such a weight is missing.
"""

from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdMolDescriptors

from qspr_descriptors.arrays import Floats
from qspr_descriptors.families.family import Family
from qspr_descriptors.molecule import Molecule

_WEIGHTS = {
    "u": "unweighted",
    "m": "weighted by mass",
    "v": "weighted by van der Waals volume",
    "e": "weighted by Sanderson electronegativity",
    "p": "weighted by polarisability",
    "i": "weighted by ionisation energy",
    "s": "weighted by intrinsic state",
}
_SIGNALS = 32


class _Entry(NamedTuple):
    name: str
    meaning: str
    weight: str = "u"


def _weighted(patterns: dict[str, str], weights: Iterable[str] = _WEIGHTS) -> list[_Entry]:
    """Every pattern for the first weight, then for the next. ``#`` stands for the weight."""
    return [
        _Entry(name.replace("#", weight), f"{meaning}, {_WEIGHTS[weight]}", weight)
        for weight in weights
        for name, meaning in patterns.items()
    ]


def _lagged(name: str, total: str, first: int, what: str) -> dict[str, str]:
    lags = {name.format(k): f"{what} of atoms {k} bonds apart" for k in range(first, 9)}
    return {**lags, total: f"Total {what} over all pairs of atoms"}


_GETAWAY = [
    _Entry("ITH", "Total information in the equality of the atoms' leverages"),
    _Entry("ISH", "Standardised information in the equality of the atoms' leverages"),
    _Entry("HIC", "Mean information in the sizes of the atoms' leverages"),
    _Entry("HGM", "Geometric mean of the atoms' leverages"),
    *_weighted(
        _lagged("H{}#", "HT#", 0, "H autocorrelation (how far out on one side atoms lie)")
        | _lagged("HATS{}#", "HATS#", 0, "Leverage-weighted autocorrelation")
    ),
    _Entry("RCON", "Randić-type connectivity of the influence/distance matrix"),
    _Entry("RARS", "Mean row sum of the influence/distance matrix"),
    _Entry("REIG", "Largest eigenvalue of the influence/distance matrix"),
    *_weighted(
        _lagged("R{}#", "RT#", 1, "R autocorrelation (leverage over distance)")
        | {f"R{k}#+": f"Largest R term of atoms {k} bonds apart" for k in range(1, 9)}
        | {"RT#+": "Largest R term of any pair of atoms"}
    ),
]
_WHIM = [
    *_weighted(
        {f"L{k}#": f"Size: variance of the atoms along principal axis {k}" for k in (1, 2, 3)}
        | {f"P{k}#": f"Shape: share of the variance along principal axis {k}" for k in (1, 2)}
        | {f"G{k}#": f"Symmetry along principal axis {k}" for k in (1, 2, 3)}
        | {f"E{k}#": f"Evenness of the atoms along principal axis {k}" for k in (1, 2, 3)}
    ),
    *_weighted({"T#": "Total size: sum of the variances along the principal axes"}),
    *_weighted({"A#": "Size as an area: summed products of pairs of principal variances"}),
    *_weighted({"G#": "Total symmetry"}, "um"),
    *_weighted({"K#": "Shape: 0 for a sphere, 1 for a rod"}),
    *_weighted({"D#": "Total evenness of the atoms along the principal axes"}),
    *_weighted({"V#": "Size as a volume, from the principal variances"}),
]
_RDF = _weighted(
    {f"RDF{r:03}#": f"Density of pairs of atoms {r / 10} Å apart" for r in range(10, 160, 5)}
)
_MORSE = _weighted(
    {f"Mor{k + 1:02}#": f"Simulated electron scattering at {k} per Å" for k in range(_SIGNALS)}
)
_AUTOCORRELATION = _weighted(
    {f"TDB{k:02}#": f"Mean distance in space of atoms {k} bonds apart" for k in range(1, 11)}
)
_AUTOCORRELATION += [
    _Entry(f"TDB{k:02}r", f"Mean distance in space of atoms {k} bonds apart, weighted by radius")
    for k in range(1, 11)
]


@cache
def _unknown_weights(element: int) -> frozenset[str]:
    """Found by asking: the first scattering signal of a diatomic is its product of weights."""
    pair = Chem.RWMol()
    pair.AddAtom(Chem.Atom(element))
    pair.AddAtom(Chem.Atom(6))
    pair.AddBond(0, 1, Chem.BondType.SINGLE)
    pair.UpdatePropertyCache(strict=False)
    conformer = Chem.Conformer(2)
    conformer.SetAtomPosition(1, (2.0, 0.0, 0.0))
    pair.AddConformer(conformer)
    products = rdMolDescriptors.CalcMORSE(pair)[::_SIGNALS]
    return frozenset(w for w, value in zip(_WEIGHTS, products, strict=True) if not value > 0) - {
        "s"
    }


def _whim(mol: Chem.Mol) -> Floats:
    """Where two principal variances are equal the axes are arbitrary, and so is all along them."""
    values = np.array(rdMolDescriptors.CalcWHIM(mol))
    column = {entry.name: i for i, entry in enumerate(_WHIM)}
    for weight in _WEIGHTS:
        sizes = values[[column[f"L{k}{weight}"] for k in (1, 2, 3)]]
        for axis in (1, 2):
            if np.isclose(sizes[axis - 1], sizes[axis], rtol=0.01, atol=0.001):
                names = [f"{kind}{k}{weight}" for kind in "GE" for k in (axis, axis + 1, "")]
                values[[column[name] for name in [*names, f"D{weight}"] if name in column]] = np.nan
    return values


def _values(
    function: Callable[[Chem.Mol], Floats], weights: list[str], order: list[int], molecule: Molecule
) -> Floats:
    values = np.array(function(molecule.spatial))
    for element in set(molecule.heavy.elements.tolist()):
        if unknown := _unknown_weights(element):
            values[[weight in unknown for weight in weights]] = np.nan
    return values[order]


def _family(name: str, entries: list[_Entry], function: Callable[[Chem.Mol], Floats]) -> Family:
    # Totals come first, so that they are the ones kept when duplicate columns are dropped.
    order = sorted(range(len(entries)), key=lambda i: not entries[i].meaning.startswith("Total"))
    meanings = {entries[i].name: entries[i].meaning for i in order}
    formula = partial(_values, function, [entry.weight for entry in entries], order)
    return Family(name, meanings, formula, three_d=True)


GETAWAY = _family("GETAWAY", _GETAWAY, rdMolDescriptors.CalcGETAWAY)
WHIM = _family("WHIM", _WHIM, _whim)
RDF = _family("radial distribution", _RDF, rdMolDescriptors.CalcRDF)
MORSE = _family("3D-MoRSE", _MORSE, rdMolDescriptors.CalcMORSE)
AUTOCORRELATION_3D = _family(
    "3D autocorrelation", _AUTOCORRELATION, rdMolDescriptors.CalcAUTOCORR3D
)
