"""Choose the descriptors of a linear model."""

from collections.abc import Callable

from qspr.arrays import Floats
from qspr.data.inputs import Inputs
from qspr.selection.plan import Plan
from qspr.selection.problem import Problem
from qspr.selection.result import Selection
from qspr.selection.settings import SearchSettings
from qspr.selection.summary import summarise
from qspr.selection.threads import in_threads


def choose(
    inputs: Inputs, y: Floats, settings: SearchSettings, weights: Floats | None = None
) -> tuple[list[str], float]:
    """The descriptors and Q² that `select` gives, without the work that only a report needs."""
    plan = Plan(Problem(inputs, y, settings, weights))
    best = plan.chosen()
    return plan.problem.names(best), plan.problem.q2(best)


def select(
    inputs: Inputs,
    y: Floats,
    settings: SearchSettings,
    weights: Floats | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Selection:
    """Search the unfiltered training inputs at every size, and say what was found.

    With `weights`, fits and errors are weighted. `progress` is told the sizes done and in all.
    """
    plan = Plan(Problem(inputs, y, settings, weights))
    largest_first = plan.shown_sizes[::-1]
    for done, _ in enumerate(in_threads(plan.search, largest_first, plan.problem.is_large), 1):
        if progress:
            progress(done, len(largest_first))
    return summarise(plan)
