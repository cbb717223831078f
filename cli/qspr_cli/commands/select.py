from typing import TYPE_CHECKING, Any

from qspr_cli.command import command
from qspr_cli.options import LEAVE_OUT, SEED, SELECT, TURNING, with_method

if TYPE_CHECKING:
    from qspr import Study
    from qspr_cli.output import Output


@command(SELECT, LEAVE_OUT, TURNING, SEED)
def select(study: "Study", out: "Output", **settings: Any) -> dict[str, Any]:
    """Search for the few descriptors that predict best."""
    from qspr_cli import summaries

    result = summaries.selection(out, study.select(**with_method(settings)))
    out.next("fit")
    return result
