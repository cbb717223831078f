"""One drawing for all the resonance and Kekulé forms of a structure.

Bond orders and charges are derived again from what those forms share: connectivity, hydrogen
counts, stereochemistry and the net charge of each conjugated system. The drawing chosen has the
fewest charged atoms, and among those is the one that chemists usually draw. The search is exact
(A* over the atoms in canonical order), so the answer cannot depend on the form that was typed.
"""

import heapq
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from rdkit import Chem

from qspr_descriptors.elements import NONMETALS

_ORDERS = (Chem.BondType.SINGLE, Chem.BondType.DOUBLE, Chem.BondType.TRIPLE)
_MOST_STEPS = 200_000

# Costs. Each tier outweighs the ones below it; crowding, in steps of 1, only settles ties.
_CHARGED_ATOM = 100_000
_UNUSUAL_BOND = 8_000
_ANION_ON = {7: 0, 8: 1_000, 16: 500, 34: 500, 6: 4_000}
_CATION_ON = {7: 1_000, 8: 14_000, 16: 12_000, 34: 12_000, 6: 30_000}
_CHARGE_ELSEWHERE = 35_000


class _State(NamedTuple):
    """A way for one atom to be drawn."""

    charge: int
    pi_bonds: int
    cost: int


class _Site(NamedTuple):
    """An atom of a conjugated system, with (steps ahead, cost) of its bonds to later atoms."""

    states: tuple[_State, ...]
    crowding: int
    bonds: tuple[tuple[int, int], ...]


def redraw(mol: Chem.Mol) -> Chem.Mol:
    """The standard drawing of a sanitised structure.

    Metals, radical centres and double bonds with a stated E or Z stay as they were drawn.
    """
    if not mol.HasSubstructMatch(_AMBIGUOUS):
        return mol
    skeleton = Chem.RWMol(mol)
    Chem.Kekulize(skeleton, clearAromaticFlags=True)
    states, bonds = _conjugated(skeleton)
    if not bonds:
        return mol
    charges = _strip(skeleton, bonds)
    ranks = list(Chem.CanonicalRankAtoms(skeleton))
    distances = np.minimum(Chem.GetDistanceMatrix(mol), 30)
    crowding = np.exp2(-distances).sum(axis=1).tolist()
    rings = [
        set(ring)
        for ring in mol.GetRingInfo().AtomRings()
        if all(i in bonds and mol.GetAtomWithIdx(i).GetTotalDegree() <= 3 for i in ring)
    ]
    for system in _systems(bonds, ranks):
        place = {atom: i for i, atom in enumerate(system)}
        levels = sorted({crowding[atom] for atom in system})
        later = {
            a: sorted((b for b in bonds[a] if place[b] > place[a]), key=place.__getitem__)
            for a in system
        }
        sites = tuple(
            _Site(
                states[a],
                levels.index(crowding[a]),
                tuple((place[b] - place[a], _bond_cost(mol, rings, a, b)) for b in later[a]),
            )
            for a in system
        )
        drawing = _cheapest(sites, sum(charges[atom] for atom in system))
        if drawing is None:
            return mol
        for atom, (charge, orders) in zip(system, drawing, strict=True):
            skeleton.GetAtomWithIdx(atom).SetFormalCharge(charge)
            for other, order in zip(later[atom], orders, strict=True):
                if order:
                    skeleton.GetBondBetweenAtoms(atom, other).SetBondType(_ORDERS[order])
    failed = Chem.SanitizeMol(skeleton, catchErrors=True)
    return mol if failed else skeleton.GetMol()


# With no charge, no double bond in a non-aromatic ring and no expanded octet beyond the usual
# S=O and P=O, there is only one drawing.
_AMBIGUOUS = Chem.MolFromSmarts("[!+0,$(*=@*),$([#15,#16,#34]=[!O])]")
_UNSATURATED = Chem.MolFromSmarts("[!$([CX4]);!$([F+0][CX4])]")


def _conjugated(
    mol: Chem.RWMol,
) -> tuple[dict[int, tuple[_State, ...]], dict[int, list[int]]]:
    """The states of the atoms that could bear a pi bond, and which of them are neighbours."""
    states = {}
    candidates: dict[int, list[int]] = {}
    for (index,) in mol.GetSubstructMatches(_UNSATURATED, maxMatches=mol.GetNumAtoms()):
        atom = mol.GetAtomWithIdx(index)
        if not _is_movable(atom):
            continue
        fixed = atom.GetTotalNumHs()
        candidates[index] = []
        for bond in atom.GetBonds():
            other = bond.GetOtherAtom(atom)
            if (
                bond.GetStereo() == Chem.BondStereo.STEREONONE
                and _is_movable(other)
                and bond.GetBondType() in _ORDERS
            ):
                fixed += 1
                candidates[index].append(other.GetIdx())
            else:
                fixed += round(bond.GetValenceContrib(atom))
        options = _states(atom.GetAtomicNum(), fixed, atom.IsInRing(), _is_nitrile(atom))
        if any(state.pi_bonds for state in options):
            states[index] = options
    bonds = {atom: [other for other in candidates[atom] if other in states] for atom in states}
    return states, {atom: others for atom, others in bonds.items() if others}


def _is_movable(atom: Chem.Atom) -> bool:
    """RDKit reads a sextet on nitrogen or oxygen as a diradical, but it is a resonance form."""
    element, unpaired = atom.GetAtomicNum(), atom.GetNumRadicalElectrons()
    return element in NONMETALS and (unpaired == 0 or (unpaired == 2 and element in (7, 8)))


def _is_nitrile(atom: Chem.Atom) -> bool:
    if atom.GetAtomicNum() != 7 or atom.GetTotalDegree() != 1:
        return False
    return any(other.GetAtomicNum() == 6 for other in atom.GetNeighbors())


@cache
def _states(element: int, fixed_bonds: int, in_ring: bool, nitrile: bool) -> tuple[_State, ...]:
    states = []
    for charge in (0, -1, 1):
        electrons = Chem.GetPeriodicTable().GetNOuterElecs(element) - charge
        octet = min(electrons, 8 - electrons)
        for valence in range(octet, (electrons if element > 10 else octet) + 1, 2):
            pi_bonds = valence - fixed_bonds
            expanded = valence > octet
            if not 0 <= pi_bonds <= 3 or (expanded and pi_bonds and (charge or fixed_bonds < 2)):
                continue
            cost = _charge_cost(element, charge, pi_bonds)
            if nitrile and charge:
                cost += _UNUSUAL_BOND  # N#C[N-]C#N rather than N#CN=C=[N-]
            if in_ring and fixed_bonds == 2 and pi_bonds >= 2:
                cost += 3 * _CHARGED_ATOM  # a mesoionic ring keeps its charges
            states.append(_State(charge, pi_bonds, cost))
    return tuple(states)


def _charge_cost(element: int, charge: int, pi_bonds: int) -> int:
    if charge == 0:
        return 0
    if charge > 0 and element > 10 and pi_bonds == 0:
        return _CHARGED_ATOM  # phosphonium and sulfonium
    return _CHARGED_ATOM + (_CATION_ON if charge > 0 else _ANION_ON).get(element, _CHARGE_ELSEWHERE)


def _bond_cost(mol: Chem.Mol, rings: list[set[int]], first: int, second: int) -> int:
    """The cost of a pi bond that would spoil an aromatic ring, or make an ylide of a sulfone."""
    inside = [(first in ring) + (second in ring) for ring in rings]
    if max(inside, default=0) == 1:
        return _UNUSUAL_BOND
    light, heavy = sorted(
        (mol.GetAtomWithIdx(first), mol.GetAtomWithIdx(second)), key=Chem.Atom.GetAtomicNum
    )
    if heavy.GetAtomicNum() > 10 and heavy.GetDegree() > 2:
        return {6: _UNUSUAL_BOND, 7: _UNUSUAL_BOND, 8: 0}.get(light.GetAtomicNum(), 0)
    return 0


def _strip(mol: Chem.RWMol, bonds: dict[int, list[int]]) -> dict[int, int]:
    """Remove the pi bonds and charges of the conjugated atoms; return the charges."""
    charges = {}
    for index, others in bonds.items():
        atom = mol.GetAtomWithIdx(index)
        charges[index] = atom.GetFormalCharge()
        atom.SetNumExplicitHs(atom.GetTotalNumHs())
        atom.SetNoImplicit(True)
        atom.SetFormalCharge(0)
        atom.SetNumRadicalElectrons(0)
        for other in others:
            mol.GetBondBetweenAtoms(index, other).SetBondType(Chem.BondType.SINGLE)
    mol.UpdatePropertyCache(strict=False)
    return charges


def _systems(bonds: dict[int, list[int]], ranks: list[int]) -> Iterator[list[int]]:
    """The conjugated systems, each in depth-first order, which keeps the search narrow."""
    seen = set()
    for start in sorted(bonds, key=ranks.__getitem__):
        system, stack = [], [start]
        while stack:
            if (atom := stack.pop()) not in seen:
                seen.add(atom)
                system.append(atom)
                stack += sorted(bonds[atom], key=ranks.__getitem__, reverse=True)
        if system:
            yield system


_Drawing = tuple[tuple[int, tuple[int, ...]], ...]


@lru_cache(maxsize=10_000)
def _cheapest(sites: tuple[_Site, ...], net_charge: int) -> _Drawing | None:
    """Each site's charge and the pi orders of its bonds; None if the search finds no drawing."""
    # Entries: least possible total, sites left, choices, cost so far, charge and pi bonds owed.
    heap: list[tuple[int, int, _Drawing, int, int, tuple[int, ...]]]
    heap = [(0, len(sites), (), 0, net_charge, (0,) * len(sites))]
    seen: set[tuple[int, tuple[int, ...]]] = set()
    while heap and len(seen) < _MOST_STEPS:
        _, left, drawing, cost, charge, owed = heapq.heappop(heap)
        if (charge, owed) in seen or abs(charge) > left:
            continue
        if not left:
            return drawing
        seen.add((charge, owed))
        site = sites[-left]
        for state in site.states:
            rest = charge - state.charge
            for orders in _shares(state.pi_bonds - owed[0], len(site.bonds)):
                total = cost + state.cost + abs(state.charge) * site.crowding
                ahead = list(owed)
                for (steps, bond_cost), order in zip(site.bonds, orders, strict=True):
                    ahead[steps] += order
                    total += order * bond_cost
                choices = (*drawing, (state.charge, orders))
                bound = total + abs(rest) * _CHARGED_ATOM
                heapq.heappush(heap, (bound, left - 1, choices, total, rest, tuple(ahead[1:])))
    return None


@cache
def _shares(pi_bonds: int, bonds: int) -> tuple[tuple[int, ...], ...]:
    return tuple(orders for orders in product(range(3), repeat=bonds) if sum(orders) == pi_bonds)
