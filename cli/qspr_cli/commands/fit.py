import shlex
from typing import TYPE_CHECKING, Any

from qspr_cli.command import command
from qspr_cli.options import FAMILY_HELP, FIT, LEAVE_OUT, SEED, TURNING, Flag

if TYPE_CHECKING:
    from qspr import Study
    from qspr_cli.output import Output

FAMILY = {"model": Flag("--model", str, f"{FAMILY_HELP} Default: mlr.", "NAME", str.lower)}


@command(FAMILY, FIT, TURNING, LEAVE_OUT, SEED)
def fit(study: "Study", out: "Output", **settings: Any) -> dict[str, Any]:
    """Fit, cross-validate and save one model."""
    from qspr_cli import summaries

    model = study.fit(**settings)
    result = summaries.model(out, model, study.model_file(model.name))
    out.next(f"validate --model {shlex.quote(model.name)}", "then qspr report")
    return result
