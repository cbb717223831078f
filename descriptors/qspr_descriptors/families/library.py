"""Families that RDKit or Mordred computes, listed with their meanings in ``library.csv``.

The list is ours, so a library that gains descriptors changes no table, and neither library is
imported to look up a name.
"""

import csv
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from importlib.resources import files
from typing import Any

import numpy as np

from qspr_descriptors.families.family import Family
from qspr_descriptors.molecule import Molecule

_MORDRED_NAMES = {"TPSA3D": "TPSA"}  # TPSA is RDKit's topological one


def library_family(name: str, **needs: bool) -> Family:
    """The family of that name in ``library.csv``. `needs` are flags of `Family`."""
    rows = _listing()[name]
    meanings = {row["name"]: row["meaning"] for row in rows}
    formula = _from_rdkit if rows[0]["source"].startswith("rdkit") else _from_mordred
    return Family(name, meanings, partial(formula, name, needs.get("three_d", False)), **needs)


@cache
def _listing() -> dict[str, list[dict[str, str]]]:
    families: dict[str, list[dict[str, str]]] = {}
    with files(__package__).joinpath("library.csv").open(encoding="utf-8") as lines:
        for row in csv.DictReader(lines):
            families.setdefault(row["family"], []).append(row)
    return families


def _from_rdkit(family: str, three_d: bool, molecule: Molecule) -> list[float]:
    mol = molecule.spatial if three_d else molecule.mol
    return [function(mol) for function in _rdkit_functions(family, three_d)]


@cache
def _rdkit_functions(family: str, three_d: bool) -> list[Callable[[Any], float]]:
    module = import_module("rdkit.Chem.Descriptors3D" if three_d else "rdkit.Chem.Descriptors")
    return [getattr(module, row["name"]) for row in _listing()[family]]


def _from_mordred(family: str, three_d: bool, molecule: Molecule) -> Any:
    result = _mordred_calculator(family)(molecule.spatial if three_d else molecule.mol)
    return list(result.fill_missing(np.nan))


@cache
def _mordred_calculator(family: str) -> Any:
    from mordred import Calculator

    rows = _listing()[family]
    sources = dict.fromkeys(row["source"] for row in rows)
    offered = Calculator([import_module(f"mordred.{source}") for source in sources])
    chosen = [offered[_MORDRED_NAMES.get(row["name"], row["name"])] for row in rows]
    # Mordred's own time limit would leave a gap that depends on the machine's load.
    return Calculator(chosen, config={"timeout": float("inf")})
