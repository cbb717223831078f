"""Names that follow no rule, from the tables beside this module."""

import re
from collections import defaultdict
from functools import cache
from importlib.resources import files

from qspr_descriptors.names.spelling import key, tidy

_TABLES = ("cations.txt", "anions.txt", "molecules.txt")


@cache
def listed_names() -> dict[str, dict[str, str]]:
    """For each `spelling.key`, its readings as {SMILES: usual name}.

    A line of a table is a SMILES, then its names between bars. A name on two lines is ambiguous.
    A chiral entry is the L form: its D form, and the plain name without stereo, follow from it.
    """
    readings: dict[str, dict[str, str]] = defaultdict(dict)
    for table in _TABLES:
        for line in files(__package__).joinpath(table).read_text("utf-8").splitlines():
            if not line or line.startswith("#"):
                continue
            smiles, *names = (part.strip() for part in line.split("|"))
            for prefix, form in _stereo_forms(smiles).items():
                for name in names:
                    readings[key(tidy(prefix + name))][form] = prefix + names[0]
    return dict(readings)


def _stereo_forms(smiles: str) -> dict[str, str]:
    if "@" not in smiles:
        return {"": smiles}
    flat = re.sub(r"\[C@+H\]", "C", smiles)
    mirror = re.sub("@+", lambda mark: "@" * (3 - len(mark[0])), smiles)
    return {"": flat, "DL-": flat, "L-": smiles, "D-": mirror}
