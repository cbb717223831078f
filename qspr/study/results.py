"""The results that a study keeps beside its models."""

from functools import cache
from importlib.metadata import version

from qspr.arrays import Bools
from qspr.data.audit import Audit
from qspr.data.dataset import Dataset
from qspr.data.inputs import Inputs
from qspr.data.record import Record
from qspr.models.details import Details
from qspr.selection.result import Selection
from qspr.selection.settings import SearchSettings
from qspr.study.settings import DescribeSettings
from qspr_descriptors.recipe import Recipe

_LIBRARIES = (
    *("qspr", "rdkit", "mordredcommunity", "numpy", "scipy", "pandas"),
    *("scikit-learn", "statsmodels", "deap", "numba", "jax", "optax"),
)


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}


class Description(Record):
    """What `describe` found. The descriptors themselves are in a file named by `data_id`."""

    data_id: str
    """A fingerprint of everything that later results depend on."""
    settings: DescribeSettings
    """With the paths of the study's own copies."""
    checksum: str
    dataset: Dataset
    is_test: Bools
    audit: Audit
    recipe: Recipe
    counts: dict[str, dict[str, int]]
    """For each role: structures, and descriptors computed and usable."""
    details: Details


class StoredInputs(Record):
    inputs: Inputs


class StoredSelection(Record):
    data_id: str
    settings: SearchSettings
    selection: Selection


class StoredExplanation(Record):
    model_id: str
    details: Details
