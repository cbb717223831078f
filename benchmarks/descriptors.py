"""2D descriptors against Mordred's own `Calculator.pandas`, on the same cores.

Each case is a new process, timed from start to exit with its imports and workers. Mordred gets
the CO2 table's rows as they come, as it has no notion of a repeat; unless --full is given it
gets every 20th row and its times, start-up included, are scaled up.
Memory is the peak of the whole process tree.
"""

import argparse
import csv
import json
import os
import tempfile
from pathlib import Path

from benchmarks.harness import data_file, print_table, python_process

SAMPLED = 20


def run_mordred(smiles, names, jobs):
    from mordred import Calculator, descriptors
    from rdkit import Chem

    mols = [Chem.MolFromSmiles(text) for text in smiles]
    Calculator(descriptors, ignore_3D=True).pandas(mols, nproc=jobs, quiet=True)


def run_ours(smiles, names, jobs):
    import joblib

    from qspr_descriptors.calculator import compute
    from qspr_descriptors.recipe import Recipe

    with joblib.parallel_config(n_jobs=jobs):
        compute(smiles, Recipe(), names)


def measure(tool, smiles, names, jobs, cache):
    """Wall seconds, CPU seconds and peak megabytes of one case."""
    with tempfile.TemporaryDirectory() as folder:
        case = Path(folder, "case.json")
        case.write_text(json.dumps([tool, smiles, names, jobs]), encoding="utf-8")
        cpu, arguments = sum(os.times()[2:4]), ["-m", "benchmarks.descriptors", "--case", case]
        wall, peak = python_process(*arguments, QSPR_CACHE=cache)
    return wall, sum(os.times()[2:4]) - cpu, peak


def tables(full):
    """Each table's title, its SMILES, and the stride with which Mordred is given them."""
    from qspr_descriptors.salts import split_salt

    def rows(name):
        with data_file(name).open(encoding="utf-8", errors="replace", newline="") as lines:
            return list(csv.DictReader(lines))

    co2 = [row[role] for role in ("cation", "anion") for row in rows("co2_ionic_liquids.csv")]
    salts = [split_salt(row["IL_SMILES"]) for row in rows("melting_points.csv")]
    ions = sorted({ion for salt in salts for ion in (salt.cation, salt.anion)})
    yield f"CO2 rows, {len(co2):,} cells", co2, 1 if full else SAMPLED
    yield f"Melting points, {len(ions):,} ions", ions, 1


def compare(jobs, full):
    from mordred import Calculator, descriptors

    same = [str(descriptor) for descriptor in Calculator(descriptors, ignore_3D=True).descriptors]
    for title, smiles, stride in tables(full):
        wall, cpu, memory = measure("mordred", smiles[::stride], None, jobs, "")
        peer_wall, peer_cpu = wall * stride, cpu * stride
        label = "Mordred" if stride == 1 else f"Mordred, scaled from 1 row in {stride}"
        yield title, label, peer_wall, peer_cpu, round(memory), 1, 1
        for what, names in (("the same descriptors", same), ("all 2D and groups", None)):
            with tempfile.TemporaryDirectory() as cache:
                for state in ("cold", "cached"):
                    wall, cpu, memory = measure("ours", smiles, names, jobs, cache)
                    ratios = round(peer_wall / wall, 1), round(peer_cpu / cpu, 1)
                    yield title, f"qspr, {what}, {state}", wall, cpu, round(memory), *ratios


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--full", action="store_true", help="give Mordred every CO2 row")
    parser.add_argument("--case", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.case:
        tool, *arguments = json.loads(options.case.read_text(encoding="utf-8"))
        (run_mordred if tool == "mordred" else run_ours)(*arguments)
    else:
        columns = ["Table", "Tool", "Wall s", "CPU s", "Peak MB", "Speed-up, wall", "Speed-up, CPU"]
        print_table(columns, compare(options.jobs, options.full))


if __name__ == "__main__":
    main()
