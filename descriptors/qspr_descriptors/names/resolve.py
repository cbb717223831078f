"""From what a chemist typed to a SMILES. A name that is in doubt is refused, never guessed."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from functools import lru_cache

from qspr_descriptors import structures
from qspr_descriptors.errors import StructureError
from qspr_descriptors.names.listed import listed_names
from qspr_descriptors.names.readings import Aliases, Readings, all_readings
from qspr_descriptors.names.spelling import key, tidy, unwrap

LONGEST_NAME = 300
_SMILES_LIKE = re.compile(r"(?:\[\d*[A-Za-z][a-z]?[@H\d+-]*\]|Cl|Br|[BCNOPSFIcnops\d()=#/\\.%*-])+")


def resolve_name(
    text: str, aliases: Mapping[str, str] | None = None, charge: int | None = None
) -> str:
    """The SMILES, not yet standardized, of a named ion, molecule or salt (dotted and balanced).

    `aliases` maps the user's own names to SMILES or to known names; they come first, and work as
    parts of a salt too. `charge` is the sign that the role needs. It only chooses among readings:
    a name with none of that sign is returned as it is, for the caller to report.
    """
    readings = _readings(text, aliases)
    if charge is not None:
        readings = _of_sign(readings, charge) or readings
    if len(readings) > 1:
        choices = "; ".join(f"{name} ({smiles})" for smiles, name in readings.items())
        raise StructureError(
            f"'{text}' is ambiguous. It can mean: {choices}. "
            "Write the full name or the SMILES, or say which in an alias file."
        )
    if not readings:
        raise StructureError(_unknown_message(text))
    return next(iter(readings))


def is_name(text: str) -> bool:
    """Whether the text has at least one reading as a name, ambiguous or not."""
    return bool(_readings(text, None))


def read_structure(
    text: str, aliases: Mapping[str, str] | None = None, charge: int | None = None
) -> str:
    """The SMILES for a cell that holds a SMILES or a name.

    Some texts are both. They are SMILES, unless they are the user's alias, or a bracketed
    abbreviation (`[Cl]`, `[Ac]`), or only the name has the sign that the role needs: `Cl` and
    `SCN` in an anion column are the anions, not hydrogen chloride and aminomethanethiol.
    """
    text = text.strip()
    if text in (aliases or {}):
        return resolve_name(text, aliases, charge)
    if not structures.is_smiles(text):
        if _SMILES_LIKE.fullmatch(text) and not _readings(text, aliases):
            structures.standardize(text)  # Says what is wrong with it as a SMILES.
        return resolve_name(text, aliases, charge)
    bracketed = text[:1] + text[-1:] == "[]" and not set(text) & set("+-")
    if bracketed or (charge and not _of_sign({text: text}, charge)):
        readings = _readings(text, aliases)
        if readings if bracketed else _of_sign(readings, charge or 0):
            return resolve_name(text, aliases, charge)
    return text


def _readings(text: str, aliases: Mapping[str, str] | None) -> Readings:
    name = tidy(text)
    if len(name) > LONGEST_NAME:
        return {}
    return all_readings(name, _indexed(tuple((aliases or {}).items())))


def _of_sign(readings: Readings, charge: int) -> Readings:
    def fits(found: int) -> bool:
        return found * charge > 0 or found == charge

    return {smiles: name for smiles, name in readings.items() if fits(structures.charge(smiles))}


@lru_cache(maxsize=4)
def _indexed(aliases: tuple[tuple[str, str], ...]) -> Aliases:
    index: dict[str, dict[str, str]] = {}
    for typed, meaning in aliases:
        name = unwrap(tidy(typed))
        try:
            index.setdefault(key(name), {})[name] = read_structure(meaning)
        except StructureError as error:
            raise StructureError(f"The alias '{typed}' cannot be used: {error}") from error
    return index


def _unknown_message(text: str) -> str:
    if len(text) > LONGEST_NAME:
        return (
            f"'{text[:40]}...' is not a valid SMILES, and names end at {LONGEST_NAME} characters."
        )
    message = f"'{text}' is neither a valid SMILES nor a name that we can read."
    for nearest in get_close_matches(key(tidy(text)), listed_names(), n=1, cutoff=0.85):
        message += f" Did you mean {' or '.join(listed_names()[nearest].values())}?"
    return message + " Give its SMILES, in the table or in an alias file."
