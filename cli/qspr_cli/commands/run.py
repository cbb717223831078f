from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from qspr_cli import options
from qspr_cli.command import command
from qspr_cli.options import FAMILY_HELP, MANY, Flag, commas, with_method

if TYPE_CHECKING:
    from qspr import Study
    from qspr_cli.output import Output

FAMILIES = {
    "model": Flag("--model", MANY, f"{FAMILY_HELP} Default: mlr,symbolic,mlp,auto.", "A,B", commas)
}


@command(
    *(options.DESCRIBE, options.EXPORT, options.SELECT, FAMILIES, options.FIT, options.TURNING),
    *(options.LEAVE_OUT, options.VALIDATE, options.FORMATS, options.SEED),
)
def run(
    study: "Study",
    out: "Output",
    data: Annotated[Path, typer.Argument(help="A table, or a study file (.toml).")],
    **settings: Any,
) -> dict[str, Any]:
    """Describe, select, fit, validate and report in one go."""
    from qspr_cli import summaries

    found = study.run(data, **with_method(settings))
    result = {"describe": summaries.description(out, found.description, Path(study.path))}
    if found.selection:
        result["select"] = summaries.selection(out, found.selection, briefly=True)
    result["models"] = {}
    for name, model in found.models.items():
        own = summaries.model(out, model, study.model_file(name), briefly=True)
        if name in found.validations:
            own["validation"] = summaries.validation(out, found.validations[name], briefly=True)
        result["models"][name] = own
    result |= summaries.files(out, found.files)
    out.next("compare" if len(found.models) > 1 else "screen", "or qspr predict FILE")
    return result
