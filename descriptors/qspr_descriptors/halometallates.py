"""Join complex anions that databases draw in pieces, such as ``FB(F)F.[F-]``."""

from rdkit import Chem

from qspr_descriptors.elements import HALOGENS, METALS, S_BLOCK_METALS

_HALIDE = Chem.MolFromSmarts("[F,Cl,Br,I;-;D0]")
_ACCEPTORS = (METALS - S_BLOCK_METALS) | {5, 14, 15, 33}
_MOST_LIGANDS = 6


def join_halometallates(mol: Chem.Mol) -> Chem.Mol:
    """Bond free halides to a Lewis acid, or to a halogen, when together they make an anion.

    ``[Zn+2].[Cl-].[Cl-]`` is a salt and stays one; with four chlorides it is ZnCl4(2-).
    """
    halides = [index for (index,) in mol.GetSubstructMatches(_HALIDE)]
    if not halides:
        return mol
    joined = Chem.RWMol(mol)
    for halide, centre in _pairs(mol, halides):
        _attach(joined, halide, centre)
    failed = Chem.SanitizeMol(joined, catchErrors=True)
    return mol if failed else joined.GetMol()


def _pairs(mol: Chem.Mol, halides: list[int]) -> list[tuple[int, int]]:
    """Which halide goes to which centre; nothing where there is more than one reading."""
    pieces = Chem.GetMolFrags(mol)
    centres = {piece: c for piece in pieces if (c := _centre(mol, piece)) is not None}
    if len({Chem.MolFragmentToSmiles(mol, piece) for piece in centres}) != 1:
        return []
    atoms = list(centres.values())
    first = mol.GetAtomWithIdx(atoms[0])
    if len(atoms) > 1 and len({mol.GetAtomWithIdx(i).GetAtomicNum() for i in halides}) > 1:
        return []
    each, spare = divmod(len(halides), len(atoms))
    if (len(atoms), len(halides), first.GetFormalCharge()) == (2, 1, 0):
        bridged = first.GetAtomicNum() in METALS  # Al2Cl7-
        return [(halides[0], centre) for centre in atoms] if bridged else []
    most = 2 if first.GetAtomicNum() in HALOGENS else _MOST_LIGANDS
    if spare or each <= first.GetFormalCharge() or first.GetDegree() + each > most:
        return []
    return [(halide, atoms[i // each]) for i, halide in enumerate(halides)]


def _centre(mol: Chem.Mol, piece: tuple[int, ...]) -> int | None:
    """The one atom of a piece that would take up a halide."""
    atoms = [mol.GetAtomWithIdx(index) for index in piece]
    if len(atoms) == 2 and all(atom.GetAtomicNum() in HALOGENS for atom in atoms):
        return int(max(atoms, key=Chem.Atom.GetAtomicNum).GetIdx())
    found = [atom for atom in atoms if _accepts(atom)]
    return int(found[0].GetIdx()) if len(found) == 1 else None


def _accepts(atom: Chem.Atom) -> bool:
    if atom.GetAtomicNum() not in _ACCEPTORS or atom.GetFormalCharge() < 0 or atom.GetTotalNumHs():
        return False
    if atom.GetDegree() == 0:
        return bool(atom.GetFormalCharge() > 0)
    halogens = sum(other.GetAtomicNum() in HALOGENS for other in atom.GetNeighbors())
    if (atom.GetAtomicNum(), atom.GetDegree()) in {(5, 3), (15, 5)}:
        return bool(halogens)
    return bool(halogens == atom.GetDegree() and atom.GetAtomicNum() != 15)


def _attach(mol: Chem.RWMol, halide: int, centre: int) -> None:
    mol.AddBond(halide, centre, Chem.BondType.SINGLE)
    for index, change in ((halide, 1), (centre, -1)):
        atom = mol.GetAtomWithIdx(index)
        atom.SetFormalCharge(atom.GetFormalCharge() + change)
        atom.SetNumRadicalElectrons(0)
        atom.SetNoImplicit(True)
