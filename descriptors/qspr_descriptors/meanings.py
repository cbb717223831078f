"""What each descriptor means."""

from typing import NamedTuple

from qspr_descriptors.errors import unknown
from qspr_descriptors.families.registry import FAMILY_OF
from qspr_descriptors.groups.counting import group_meaning, is_group
from qspr_descriptors.groups.partition import load_scheme


class Meaning(NamedTuple):
    name: str
    family: str
    meaning: str


def lookup(name: str) -> Meaning:
    """The family and meaning of a descriptor named without its role.

    Raises `InputError`, with the nearest name, if there is no such descriptor.
    """
    if family := FAMILY_OF.get(name):
        return Meaning(name, family.name, family.meanings[name])
    if is_group(name):
        return Meaning(name, "groups", group_meaning(name))
    raise unknown("descriptor", name, FAMILY_OF)


def search(text: str) -> list[Meaning]:
    """The descriptors with every word of `text` in their name, family or meaning.

    Case is ignored. The descriptor of that very name comes first, then matches in the name.
    """
    text = text.strip()
    words = text.casefold().split()
    groups = [name for scheme in ("ionic", "neutral") for name in load_scheme(scheme).meanings]
    names = dict.fromkeys([*FAMILY_OF, *groups, *filter(is_group, [text])])
    found = [
        entry
        for entry in map(lookup, names)
        if all(word in " ".join(entry).casefold() for word in words)
    ]
    return sorted(found, key=lambda m: (m.name != text, text.casefold() not in m.name.casefold()))
