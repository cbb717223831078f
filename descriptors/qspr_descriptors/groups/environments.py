"""Atom environments: element, aromaticity, hydrogens, bonds and charge (doi:10.3390/pr9010065).

The set is open: any atom has a name. `env_NH0_ssss_pos` is a nitrogen with no hydrogen, four
single bonds and a positive charge; an aromatic atom's symbol is in lower case.
"""

import re
from collections import Counter

from rdkit import Chem

_BOND_LETTERS = {
    Chem.BondType.SINGLE: "s",
    Chem.BondType.DOUBLE: "d",
    Chem.BondType.TRIPLE: "t",
    Chem.BondType.AROMATIC: "a",
}
_BOND_WORDS = {"s": "single", "d": "double", "t": "triple", "a": "aromatic", "o": "other"}
_NAME = re.compile(r"env_([A-Za-z][a-z]?)H(\d)(?:_([sdtao]+))?(?:_(pos|neg)(\d*))?")


def count_environments(mol: Chem.Mol) -> Counter[str]:
    """Bonds and charges are read as drawn, so the structure must be standardized."""
    return Counter(_name(atom) for atom in mol.GetAtoms() if atom.GetAtomicNum() > 1)


def environment_meaning(name: str) -> str | None:
    """The name in words, or None if it is not an environment's."""
    if not (parts := _NAME.fullmatch(name)):
        return None
    symbol, hydrogens, letters, sign, size = parts.groups(default="")
    element = f"aromatic {symbol.capitalize()}" if symbol.islower() else symbol
    charge = f" of charge {'+' if sign == 'pos' else '-'}{size or 1}" if sign else ""
    bonds = ", ".join(f"{n} {_BOND_WORDS[letter]}" for letter, n in Counter(letters).items())
    return f"{element} atoms{charge} with {hydrogens} H (other bonds: {bonds or 'none'})"


def _name(atom: Chem.Atom) -> str:
    symbol = atom.GetSymbol().lower() if atom.GetIsAromatic() else atom.GetSymbol()
    letters = [_BOND_LETTERS.get(bond.GetBondType(), "o") for bond in atom.GetBonds()]
    parts = [f"env_{symbol}H{atom.GetTotalNumHs()}"]
    if letters:
        parts.append("".join(sorted(letters, key=list(_BOND_WORDS).index)))
    if charge := atom.GetFormalCharge():
        parts.append(("pos" if charge > 0 else "neg") + (str(abs(charge)) * (abs(charge) > 1)))
    return "_".join(parts)
