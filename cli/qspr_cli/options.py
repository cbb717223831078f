"""The flags, in groups that commands share. A key is the setting's name in the Python API."""

from collections.abc import Callable
from typing import Any, NamedTuple

import typer


class Flag(NamedTuple):
    name: str
    kind: Any
    help: str
    metavar: str | None = None
    convert: Callable[[Any], Any] = lambda value: value


def commas(values: list[str]) -> list[str]:
    """For a flag that may be repeated, or given a list, or both."""
    return [part.strip() for value in values for part in value.split(",") if part.strip()]


def pairs(values: list[str]) -> dict[str, str]:
    for value in values:
        if "=" not in value:
            raise typer.BadParameter(f"'{value}' should have the form NAME=VALUE.")
    return {name.strip(): text.strip() for name, _, text in (v.partition("=") for v in values)}


def _number_or_auto(text: str) -> float | str:
    try:
        return "auto" if text.casefold() == "auto" else float(text.replace(",", "."))
    except ValueError:
        raise typer.BadParameter(f"The turning point is a number or auto, not '{text}'.") from None


def _bounds(text: str) -> list[str]:
    if len(ends := text.split(",")) != 2:
        raise typer.BadParameter(f"Bounds are LOW,HIGH, such as 0,1 or 0,inf; not '{text}'.")
    return [ends[0].strip() or "-inf", ends[1].strip() or "inf"]


MANY = list[str]
STUDY = {"study": Flag("--study", str, "The study folder. Default: qspr-study.", "DIR")}
JOBS = {
    "jobs": Flag("--jobs", int, "Cores to use. Default: all.", "N"),
    "scheduler": Flag("--scheduler", str, "Send the work to this Dask cluster.", "ADDRESS"),
}
JSON = {"json": Flag("--json", bool, "Print one JSON object; all else goes to standard error.")}
SEED = {"seed": Flag("--seed", int, "Seeds every random choice.", "N")}
SHEET = {"sheet": Flag("--sheet", str, "The sheet to read from a workbook.", "NAME")}
FITTED = {"model": Flag("--model", str, "A fitted model. Default: the latest.", "NAME")}
FORMATS = {
    "formats": Flag(
        "--format",
        MANY,
        "html (default), pdf, docx, latex, xlsx, qmrf, figures or all.",
        "FORMAT",
        commas,
    )
}
LEAVE_OUT = {
    "leave_out": Flag(
        "--leave-out", str, "Cross-validate by system (default), row or a role.", "UNIT"
    )
}
SPLIT_COLUMN = {
    "split_column": Flag("--split-column", str, "Marks each row as train or test.", "COLUMN")
}
TURNING = {
    "turning_point": Flag(
        "--turning-point", str, "Where the line turns.", "V|auto", _number_or_auto
    ),
    "turning_condition": Flag("--turning-condition", str, "The condition that turns.", "COLUMN"),
    "turning_shape": Flag(
        "--turning-shape", str, "Below the point: origin, hinge or auto.", "SHAPE"
    ),
}
DESCRIBE = {
    "target": Flag("--target", str, "The measured property.", "COLUMN"),
    "structures": Flag(
        "--structure", MANY, "SMILES or names. Repeats. Default: found by content.", "COLUMN"
    ),
    "conditions": Flag(
        "--condition", MANY, "In every model: a column, or a formula like 1/T. Repeats.", "COLUMN"
    ),
    "categorical": Flag(
        "--categorical", MANY, "A condition whose numbers are codes. Repeats.", "COLUMN"
    ),
    "candidates": Flag(
        "--candidate", MANY, "A ready-made descriptor: column, * pattern or formula.", "COLUMN"
    ),
    "descriptor_tables": Flag(
        "--descriptor-table", MANY, "Ready-made descriptors of a role.", "ROLE=FILE", pairs
    ),
    "aliases": Flag("--aliases", str, "Your own names, with their SMILES.", "FILE"),
    **SHEET,
    "strict": Flag("--strict", bool, "Stop at an unusable row instead of setting it aside."),
    "group": Flag("--group", str, "The column that defines the systems.", "COLUMN"),
    **SPLIT_COLUMN,
    "split": Flag(
        "--split", str, "system (default), unseen, kennard-stone, ordered or row.", "METHOD"
    ),
    "test_fraction": Flag("--test-fraction", float, "The share held out. Default: 0.2.", "F"),
    "unseen": Flag(
        "--unseen", MANY, "Hold out this structure, or random ones of a role.", "ROLE[=NAME]"
    ),
    "transform": Flag("--transform", str, "Model the target's log or logit.", "FORM"),
    "bounds": Flag("--bounds", str, "The target's physical range.", "LOW,HIGH", _bounds),
    "three_d": Flag("--3d", bool, "Add GETAWAY, WHIM and the other 3D descriptors."),
    "xtb": Flag("--xtb", bool, "Refine the geometries with GFN2-xTB."),
    "geometries": Flag(
        "--geometries", MANY, "Your own SDF or XYZ file, or a folder of them.", "PATH"
    ),
    "schemes": Flag(
        "--schemes", MANY, "Group schemes: ionic, environment, neutral.", "A,B", commas
    ),
    "smarts": Flag("--smarts", str, "Your own groups: a name and a SMARTS on each line.", "FILE"),
    "time_limit": Flag("--time-limit", float, "For one structure. Default: 120.", "SECONDS"),
}
EXPORT = {"export": Flag("--export", str, "Write every row with every descriptor.", "FILE")}
SELECT = {
    "ga": Flag("--ga", bool, "Search with the genetic algorithm (default)."),
    "exhaustive": Flag("--exhaustive", bool, "Try every subset."),
    "size": Flag("--size", int, "Exactly so many descriptors; conditions do not count.", "N"),
    "max_size": Flag("--max-size", int, "The largest size to consider.", "N"),
    "quota": Flag(
        "--quota",
        MANY,
        "So many descriptors of a role. Repeats.",
        "ROLE=N",
        lambda v: pairs(commas(v)),
    ),
    "force": Flag("--force", MANY, "Descriptors that must be in.", "A,B", commas),
    "ban": Flag("--ban", MANY, "Descriptors, or * patterns, that must not.", "A,B", commas),
    "cv": Flag(
        "--cv", str, "Leave one out (default), or a quarter at a time.", "loo|lmo", str.lower
    ),
    "max_correlation": Flag("--max-correlation", float, "Limit on any two descriptors' |r|.", "R"),
    "max_vif": Flag("--max-vif", float, "Limit on variance inflation.", "VIF"),
    "quik": Flag("--quik", bool, "Apply the QUIK rule."),
    "interactions": Flag("--interactions", bool, "Offer condition x descriptor terms too."),
    "population": Flag("--population", int, "Subsets in each generation.", "N"),
    "generations": Flag("--generations", int, "At most; the search stops when it stalls.", "N"),
    "mutation": Flag("--mutation", float, "The share that mutates: 0.2 or 20.", "RATE"),
}
FIT = {
    "features": Flag(
        "--features", MANY, "Descriptors, * patterns or all. Default: the selection.", "A,B", commas
    ),
    "target_form": Flag("--target-form", str, "log, logit, ratio, log-ratio or none.", "FORM"),
    "ratio_to": Flag("--ratio-to", str, "The condition that divides the target.", "COLUMN"),
    "settings": Flag(
        "--set", MANY, "A setting of the family, such as C=30. Repeats.", "NAME=VALUE", pairs
    ),
    "tune": Flag("--tune", bool, "Choose the family's settings by cross-validation."),
    "members": Flag("--members", MANY, "The models that a consensus averages.", "A,B", commas),
    "name": Flag("--name", str, "What to call the model. Default: its family.", "NAME"),
}
VALIDATE = {
    "shuffles": Flag("--shuffles", int, "For each chance test. Default: up to 200 if linear.", "N"),
    "folds": Flag("--folds", int, "So many folds, whatever is left out.", "N"),
    "nested": Flag("--nested", bool, "Redo tuning, or auto's search, in every fold too."),
}
FAMILY_HELP = (
    "mlr, symbolic, rsm, ridge, pls, gp, svr, forest, boosting, catboost, mlp, lstm, rbf, "
    "auto or consensus."
)


def with_method(settings: dict[str, Any]) -> dict[str, Any]:
    """`--ga` and `--exhaustive` are one setting."""
    chosen = [method for method in ("ga", "exhaustive") if settings.pop(method, None)]
    if len(chosen) > 1:
        raise typer.BadParameter("Give --ga or --exhaustive, not both.")
    return settings | {"method": chosen[0]} if chosen else settings
