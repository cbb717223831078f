"""Each step's result in the terminal. Each function also gives the step's JSON object."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from qspr.data.expression import variables
from qspr.data.notation import cases, to_text
from qspr.predictor.predictor import Predictor
from qspr.report.numbers import counted, fraction
from qspr.selection.result import Selection
from qspr.study.results import Description
from qspr.validation import tables
from qspr.validation.result import Validation
from qspr.validation.verdict import Verdict
from qspr_cli.output import Output

_MOST_LISTED = 5
_MOST_PRINTED_TERMS = 30


def description(out: Output, found: Description, folder: Path) -> dict[str, Any]:
    dataset, audit, layout = found.dataset, found.audit, found.dataset.schema_
    conditions = [*layout.conditions, *layout.categories]
    sizes = f"{counted(audit.n_rows, 'row')} of {counted(audit.n_systems, 'system')}"
    out.line(f"{Path(found.settings.data).name}: {sizes}", "bold")
    if layout.target:
        out.line(f"Target: {layout.target}. Conditions: {', '.join(conditions) or 'none'}.")
        out.line(found.details.methods[0])
    for table in found.details.tables[:1]:
        out.table(table)
    out.line()
    out.notes([*dataset.notes, *found.details.notes, *audit.lines()])
    for gaps in found.details.tables[1:]:
        count = counted(len({tuple(row[:2]) for row in gaps.rows}), "structure")
        out.notes([f"Some descriptors are undefined for {count}: see {folder / 'missing.csv'}."])
    if dataset.set_aside:
        count = counted(len(dataset.set_aside), "row")
        out.line(f"{count} set aside, all listed in {folder / 'set_aside.csv'}:", "yellow")
        out.notes(map(str, dataset.set_aside[:_MOST_LISTED]))
    return {
        "study": folder,
        "rows": audit.n_rows,
        "systems": audit.n_systems,
        "test_rows": audit.n_test,
        "target": layout.target,
        "conditions": conditions,
        "roles": found.counts,
        "set_aside": [each.model_dump() for each in dataset.set_aside],
        "audit": audit.model_dump(exclude={"leaked", "n_rows", "n_systems", "n_test"}),
        "notes": [*dataset.notes, *found.details.notes, *audit.lines()],
    }


def selection(out: Output, found: Selection, briefly: bool = False) -> dict[str, Any]:
    for table in [] if briefly else found.details.tables[:2]:
        out.table(table)
    out.line(f"\nSelected: {', '.join(found.descriptors) or 'no descriptor'}", "bold")
    out.line(f"Q² {fraction(found.q2)}, which flatters: `fit` and `validate` give nested figures.")
    out.notes(found.details.notes)
    return found.model_dump(exclude={"details"}) | {"notes": found.details.notes}


def verdict(out: Output, found: Verdict) -> None:
    out.table(tables.expectations_table(found.expectations))
    out.line(f"\n{found.headline}", "bold")
    out.notes(found.sentences)


def model(out: Output, found: Predictor, file: Path, briefly: bool = False) -> dict[str, Any]:
    record, equation = found.training, found.equation()
    out.line(f"\nModel {found.name}, on {counted(len(record.terms), 'descriptor')}: {file}", "bold")
    if equation is not None and len(variables(equation)) <= _MOST_PRINTED_TERMS:
        for branch, where in cases(equation):
            out.line(
                f"  {found.layout.target} = {to_text(branch)}"
                + (f"   for {where}" if where else "")
            )
    out.notes(record.details.notes)
    if not briefly:
        for table in record.details.tables:
            if len(table.rows) <= _MOST_PRINTED_TERMS:
                out.table(table, _MOST_PRINTED_TERMS)
    out.table(tables.scores_table(record.scores()))
    if not briefly:
        verdict(out, record.verdict)
    return {
        "name": found.name,
        "model": found.family,
        "file": file,
        "descriptors": record.terms,
        "equation": None if equation is None else to_text(equation),
        **record.scores(),
        "leave_out": record.leave_out,
        "held_out": {unit: held.scores(record.y) for unit, held in record.held_out.items()},
        "nested": not record.held_fixed,
        "verdict": record.verdict.headline,
        "settings": record.settings,
        "notes": record.details.notes,
        "tables": [table.model_dump() for table in record.details.tables],
        "seconds": record.seconds,
    }


def validation(out: Output, found: Validation, briefly: bool = False) -> dict[str, Any]:
    if not briefly:
        shown = [table for table in found.internal.tables if table.title in tables.HEADLINE_TITLES]
        for table in shown + found.external.tables[:1]:
            out.table(table)
        judged = [check for check in found.checks if check.passed is not None]
        if failed := [check for check in judged if not check.passed]:
            out.table(tables.checks_table(f"{len(failed)} of {len(judged)} checks fail", failed))
        else:
            out.line(f"\nAll {len(judged)} checks pass.")
        out.notes(found.internal.notes)
    verdict(out, found.verdict)
    return {
        "q2": found.q2,
        "nested_q2": found.nested_q2,
        "nested": not found.held_fixed,
        "rmse": {each.unit: each.rmse for each in found.verdict.expectations},
        "chance": {
            test.role or "y_scrambling": {
                "p": test.p,
                "real_q2": test.real,
                "mean_q2": test.shuffled.mean(),
                "shuffles": len(test.shuffled),
            }
            for test in found.chance
        },
        "checks": [asdict(check) for check in found.checks],
        "verdict": " ".join([found.verdict.headline, *found.verdict.sentences]),
        "is_chance": found.verdict.chance,
    }


def files(out: Output, written: list[Path]) -> dict[str, Any]:
    top = min((len(path.parts) for path in written), default=0)
    main = [path for path in written if len(path.parts) == top]
    out.line()
    for path in main:
        out.line(f"Wrote {path}", "bold")
    for folder in dict.fromkeys(path.parent for path in written if path not in main):
        out.line(
            f"Wrote {counted(sum(path.parent == folder for path in written), 'file')} in {folder}"
        )
    return {"files": written}
