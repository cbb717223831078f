from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from qspr_cli.command import command
from qspr_cli.options import DESCRIBE, EXPORT, SEED

if TYPE_CHECKING:
    from qspr import Study
    from qspr_cli.output import Output


@command(DESCRIBE, EXPORT, SEED)
def describe(
    study: "Study",
    out: "Output",
    data: Annotated[Path, typer.Argument(help="CSV, TSV, Excel, ODS, Parquet or SDF.")],
    **settings: Any,
) -> dict[str, Any]:
    """Read, check and split a table, and compute its descriptors."""
    from qspr_cli import summaries

    found = study.describe(data, **settings)
    result = summaries.description(out, found, Path(study.path))
    if "export" in settings:
        out.line(f"Wrote {settings['export']}", "bold")
    if found.dataset.y is None:
        out.line("To model a property, run describe again with --target COLUMN.")
    else:
        out.next("select --ga" if found.counts else "fit --model auto")
    return result
