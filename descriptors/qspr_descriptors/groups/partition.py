"""Schemes that share out a structure's heavy atoms among groups, each atom to one group."""

import tomllib
from collections import Counter
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from rdkit import Chem

# RDKit stops at 1,000 matches unless told otherwise.
ALL_MATCHES = 1_000_000


@dataclass(frozen=True)
class Scheme:
    """A scheme's data file, compiled. Every name carries the prefix."""

    uncovered: str
    on_skeleton: bool
    meanings: dict[str, str]
    whole_ions: dict[tuple[str, int], str]
    patterns: tuple[tuple[str, Chem.Mol], ...]


@cache
def load_scheme(name: str) -> Scheme:
    """The scheme in the data file `name.toml` beside this module."""
    source = tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text("utf-8"))
    shorthands = {f"{{{key}}}": smarts for key, smarts in source["shorthands"].items()}
    groups = {source["prefix"] + key: group for key, group in source["groups"].items()}
    uncovered = source["prefix"] + "uncovered"
    return Scheme(
        uncovered=uncovered,
        on_skeleton=source["skeleton"],
        meanings={key: group["meaning"] for key, group in groups.items()}
        | {uncovered: "heavy atoms that belong to no group"},
        whole_ions={
            _identity(Chem.MolFromSmiles(group["smiles"])): key
            for key, group in groups.items()
            if "smiles" in group
        },
        patterns=tuple(
            (key, Chem.MolFromSmarts(smarts, replacements=shorthands))
            for key, group in groups.items()
            for smarts in group.get("smarts", ())
        ),
    )


def partition(mol: Chem.Mol, scheme: Scheme) -> tuple[Counter[str], set[int]]:
    """The groups of one connected structure, and the indices of the heavy atoms left over."""
    if whole := scheme.whole_ions.get(_identity(mol)):
        return Counter([whole]), set()
    skeleton = _skeleton(mol)
    target = skeleton if scheme.on_skeleton else mol
    # Where matches overlap, canonical ranks choose, so the order of the atoms does not.
    ranks = list(Chem.CanonicalRankAtoms(skeleton, includeChirality=False))
    free = {atom.GetIdx() for atom in mol.GetAtoms() if atom.GetAtomicNum() > 1}
    counts: Counter[str] = Counter()
    for name, pattern in scheme.patterns:
        matches = target.GetSubstructMatches(pattern, maxMatches=ALL_MATCHES)
        for match in sorted(matches, key=lambda atoms: sorted(ranks[i] for i in atoms)):
            if free.issuperset(match):
                free.difference_update(match)
                counts[name] += 1
    return counts, free


def _skeleton(mol: Chem.Mol) -> Chem.Mol:
    """Elements, hydrogen counts and connections alone: what all resonance forms share."""
    bare = Chem.RWMol()
    for atom in mol.GetAtoms():
        copy = Chem.Atom(atom.GetAtomicNum())
        copy.SetNoImplicit(True)
        copy.SetNumExplicitHs(atom.GetTotalNumHs())
        bare.AddAtom(copy)
    for bond in mol.GetBonds():
        bare.AddBond(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx(), Chem.BondType.SINGLE)
    bare.UpdatePropertyCache(strict=False)
    Chem.GetSymmSSSR(bare)
    return bare


def _identity(mol: Chem.Mol) -> tuple[str, int]:
    return Chem.MolToSmiles(_skeleton(mol), allHsExplicit=True), Chem.GetFormalCharge(mol)
