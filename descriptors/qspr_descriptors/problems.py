"""Which structure cost which descriptors, and why."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qspr_descriptors.families.registry import FAMILIES, FAMILY_OF

_MOST_NAMED = 3


class Problem(NamedTuple):
    """`lost` holds descriptor names, names of whole families, or phrases like '12 of BCUT'."""

    smiles: str
    lost: tuple[str, ...]
    reason: str


def find_problems(
    names: Sequence[str],
    missing: NDArray[np.bool_],
    reasons: Mapping[str, Mapping[str, str]],
    name_each: bool,
) -> list[Problem]:
    """The gaps of each structure in `reasons` (a row of `missing` each), grouped by reason.

    With `name_each`, every gap is named. Otherwise a gap that half the structures share, such as
    the highest E-state of an absent element, is no one structure's doing and is left out, unless
    a whole family went.
    """
    families = [FAMILY_OF[name].name if name in FAMILY_OF else "" for name in names]
    telling = name_each | (2 * missing.sum(axis=0) <= len(missing))
    columns: dict[str, list[int]] = {}
    for column, family in enumerate(families):
        columns.setdefault(family, []).append(column)
    whole = {family: np.asarray(missing[:, where].all(axis=1)) for family, where in columns.items()}
    problems = []
    for row, (smiles, why) in enumerate(reasons.items()):
        gaps = np.flatnonzero(missing[row] & telling).tolist()
        counts = Counter(families[column] for column in gaps)
        lost: dict[str, list[str]] = {}
        for family in filter(columns.__contains__, FAMILIES if why else ()):
            if whole[family][row] and not name_each:
                words = [family]
            elif not counts[family]:
                continue
            elif name_each or counts[family] <= _MOST_NAMED:
                words = [names[column] for column in gaps if families[column] == family]
            else:
                words = [f"{counts[family]} of {family}"]
            lost.setdefault(why[family], []).extend(words)
        problems += [Problem(smiles, tuple(words), reason) for reason, words in lost.items()]
    return problems
