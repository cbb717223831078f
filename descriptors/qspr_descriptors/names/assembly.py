"""Hang substituents on a parent structure, refusing whatever a name leaves open."""

from collections.abc import Sequence
from dataclasses import dataclass

from rdkit import Chem


class UnreadableError(Exception):
    """The name does not follow the rules that we know, or does not fix one structure."""


@dataclass(frozen=True)
class Prefix:
    """One substituent. It bonds by its first atom, doubly if its SMILES begins with `=`."""

    smiles: str
    locant: str = ""


@dataclass(frozen=True)
class Parent:
    """A structure whose hydrogens can be replaced. Its atoms are written in locant order."""

    smiles: str
    numbered: int = 0
    """How many of its first atoms have a locant."""
    sites: tuple[int, ...] = ()
    """The atoms that take, in turn, the substituents that have no number."""
    full: bool = False
    """Whether the name is only complete when every site is taken."""
    suffixes: tuple[Prefix, ...] = ()
    """Groups that the parent's own name adds; their atoms come next in order."""


def assemble(
    parent: Parent, prefixes: Sequence[Prefix], *, radical: bool = False, perfluoro: bool = False
) -> Chem.Mol:
    """The substituted parent. A `radical` keeps a hydrogen on its first atom, to bond by."""
    mol = Chem.RWMol(Chem.MolFromSmiles(parent.smiles))
    loose = [prefix for prefix in prefixes if not prefix.locant.isdecimal()]
    for prefix in (*parent.suffixes, *prefixes):
        if prefix.locant.isdecimal():
            if not 1 <= int(prefix.locant) <= parent.numbered:
                raise UnreadableError
            attach(mol, int(prefix.locant) - 1, prefix.smiles)

    hydrogens = [mol.GetAtomWithIdx(index).GetTotalNumHs() for index in range(parent.numbered)]
    vacant = [index for index, count in enumerate(hydrogens) for _ in range(count)][radical:]
    if perfluoro:
        if loose or not vacant:
            raise UnreadableError
        loose = [Prefix("F")] * len(vacant)
    if len(loose) == len(vacant) and set(loose) in ({Prefix("F")}, {Prefix("Cl")}):
        sites = vacant
    else:
        sites = [index for index in parent.sites if mol.GetAtomWithIdx(index).GetTotalNumHs()]
    if len(loose) > len(sites) or (parent.full and len(loose) < len(sites)):
        raise UnreadableError
    for prefix, index in zip(loose, sites, strict=False):
        if not _goes_without_saying(prefix, mol.GetAtomWithIdx(index)):
            raise UnreadableError
        attach(mol, index, prefix.smiles)
    return mol


def attach(mol: Chem.RWMol, index: int, substituent: str) -> None:
    """Bond a substituent to an atom, in place of hydrogen on both sides."""
    order = 2 if substituent.startswith("=") else 1
    first = mol.GetNumAtoms()
    mol.InsertMol(Chem.MolFromSmiles(substituent.removeprefix("=")))
    for atom in (mol.GetAtomWithIdx(index), mol.GetAtomWithIdx(first)):
        atom.UpdatePropertyCache(strict=False)
        if (left := atom.GetTotalNumHs() - order) < 0:
            raise UnreadableError
        atom.SetNoImplicit(True)
        atom.SetNumExplicitHs(left)
    mol.AddBond(index, first, Chem.BondType.values[order])
    if Chem.SanitizeMol(mol, catchErrors=True):
        raise UnreadableError


def _goes_without_saying(prefix: Prefix, site: Chem.Atom) -> bool:
    """Whether a chemist who gave no number surely meant this site."""
    # A lower-case n also means "normal", as in n-butylbenzene.
    if prefix.locant and prefix.locant[0] not in ("n", site.GetSymbol().lower()):
        return False
    if site.GetSymbol() in ("N", "O"):
        # Not so in chloropyridinium or difluorophosphate.
        return prefix.smiles.startswith(("C", "c", "S(")) and prefix.smiles not in ("Cl", "C#N")
    if site.GetSymbol() == "C" and site.GetIdx() > 0:
        # Hydroxyethyl is 2-hydroxyethyl by custom, but methylethyl and phenylethyl are not.
        return bool(set(prefix.smiles) & set("NOFSIlr"))
    return True
