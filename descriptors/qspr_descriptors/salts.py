"""A whole salt, split into its cation and its anion."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from math import gcd

from rdkit import Chem

from qspr_descriptors.elements import METALS, S_BLOCK_METALS
from qspr_descriptors.errors import StructureError
from qspr_descriptors.structures import charge, standardize


@dataclass(frozen=True)
class Salt:
    """`cations` of `cation` to `anions` of `anion`: the smallest ratio with no net charge.

    `neutrals` has one entry for each uncharged molecule drawn, such as water of hydration.
    `balanced` is False where the drawing itself had a net charge, as when a dication is drawn
    with one bromide.
    """

    cation: str
    anion: str
    cations: int
    anions: int
    neutrals: tuple[str, ...]
    balanced: bool


@lru_cache(maxsize=100_000)
def split_salt(smiles: str) -> Salt:
    """Split a salt into standardized ions. Raises `StructureError` if it lacks either.

    Different ions of one sign stay together as one structure of several fragments, so a double
    salt is never mistaken for a simple one. So does a metal complex drawn in pieces.
    """
    pieces = Counter(standardize(piece) for piece in standardize(smiles).split("."))
    cations = Counter({piece: n for piece, n in pieces.items() if charge(piece) > 0})
    anions = Counter({piece: n for piece, n in pieces.items() if charge(piece) < 0})
    neutrals = pieces - cations - anions
    if not cations or not anions:
        lacking = "no anion" if cations else "no cation" if anions else "no ions"
        raise StructureError(
            f"'{smiles.strip()}' is not a salt: it has {lacking}. "
            "Draw both ions with their charges, joined by a dot."
        )
    balanced = _total(pieces) == 0
    metals = Counter({piece: n for piece, n in cations.items() if _is_bare_metal(piece)})
    if metals and metals != cations and _total(metals + anions) < 0:
        cations, anions = cations - metals, anions + metals
    if any(_is_bare_metal(piece) for piece in anions):
        # A metal is an anion only through its ligands, as in Co(CO)4-. Water may be a hydrate.
        ligands = Counter({piece: n for piece, n in neutrals.items() if piece != "O"})
        anions, neutrals = anions + ligands, neutrals - ligands
    cation, anion = _formula_unit(cations), _formula_unit(anions)
    common = gcd(charge(cation), charge(anion))
    return Salt(
        cation=cation,
        anion=anion,
        cations=-charge(anion) // common,
        anions=charge(cation) // common,
        neutrals=tuple(sorted(neutrals.elements())),
        balanced=balanced,
    )


def _total(pieces: Counter[str]) -> int:
    return sum(charge(piece) * n for piece, n in pieces.items())


def _is_bare_metal(piece: str) -> bool:
    if piece.count("[") != 1 or piece[0] != "[" or piece[-1] != "]":
        return False
    return Chem.MolFromSmiles(piece).GetAtomWithIdx(0).GetAtomicNum() in METALS - S_BLOCK_METALS


def _formula_unit(pieces: Counter[str]) -> str:
    repeats = gcd(*pieces.values())
    return standardize(".".join(piece for piece, n in pieces.items() for _ in range(n // repeats)))
