"""Three kinds of descriptor, each a different view of what makes two structures alike."""

from qspr_descriptors.domain import DOMAIN_DESCRIPTORS
from qspr_descriptors.groups.counting import is_group

SIMPLE = "size and polarity"
GROUPS = "group counts"
OTHER = "other descriptors"


def kind_of(name: str) -> str:
    """The kind of a descriptor named `role.Name`."""
    bare = name.rpartition(".")[2]
    if bare in DOMAIN_DESCRIPTORS:
        return SIMPLE
    return GROUPS if is_group(bare) else OTHER
