"""Atom-type electrotopological state (Hall and Kier 1995, doi:10.1021/ci00028a014)."""

from collections import defaultdict

import numpy as np

from qspr_descriptors.arrays import Floats
from qspr_descriptors.families.family import Family
from qspr_descriptors.molecule import Molecule

_TYPES = """
    sLi ssBe ssssBe ssBH sssB ssssB sCH3 dCH2 ssCH2 tCH dsCH aaCH sssCH ddC tsC dssC aasC aaaC
    ssssC sNH3 sNH2 ssNH2 dNH ssNH aaNH tN sssNH dsN aaN sssN ddsN aasN ssssN sOH dO ssO aaO sF
    sSiH3 ssSiH2 sssSiH ssssSi sPH2 ssPH sssP dsssP sssssP sSH dS ssS aaS dssS ddssS sCl sGeH3
    ssGeH2 sssGeH ssssGe sAsH2 ssAsH sssAs sssdAs sssssAs sSeH dSe ssSe aaSe dssSe ddssSe sBr
    sSnH3 ssSnH2 sssSnH ssssSn sI sPbH3 ssPbH2 sssPbH ssssPb
""".split()  # noqa: SIM905
_SUMMARIES = {
    "N": "Number of",
    "S": "Summed E-state (electron accessibility) of the",
    "MAX": "Highest E-state (electron accessibility) of the",
    "MIN": "Lowest E-state (electron accessibility) of the",
}
_BONDS = {"s": "single", "d": "double", "t": "triple", "a": "aromatic"}


def _estate(molecule: Molecule) -> Floats:
    from rdkit.Chem import EState

    states = defaultdict(list)
    indices = EState.EStateIndices(molecule.mol).tolist()
    for types, state in zip(EState.TypeAtoms(molecule.mol), indices, strict=True):
        for name in types:
            states[name].append(state)
    values = np.repeat([[0], [0], [np.nan], [np.nan]], len(_TYPES), axis=1)
    for column, name in enumerate(_TYPES):
        if found := states.get(name):
            values[:, column] = len(found), sum(found), max(found), min(found)
    return values


def _wording(name: str) -> str:
    atom = name.lstrip("".join(_BONDS))
    bonds = ", ".join(_BONDS[letter] for letter in name.removesuffix(atom))
    return f"{atom} atoms with these bonds to heavy atoms: {bonds}"


ESTATE = Family(
    "E-state",
    {
        prefix + name: f"{summary} {_wording(name)}"
        for prefix, summary in _SUMMARIES.items()
        for name in _TYPES
    },
    _estate,
)
