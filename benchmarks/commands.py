"""Every command and its Python method on simulated tables, with time and peak memory.

python -m benchmarks.commands [small] [usual] [large] [start] [descriptors]
"""

import os
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from benchmarks.harness import print_table, python_process, timed
from benchmarks.simulated import cation_list, measurements
from qspr import Study

SIZES = {"small": (400, 8, 6), "usual": (10_000, 60, 30), "large": (100_000, 190, 95)}
STEPS = {
    "describe t.csv --target y --condition T": lambda s: s.describe(
        "t.csv", target="y", conditions=["T"]
    ),
    "select": lambda s: s.select(),
    "fit --model ridge --features all": lambda s: s.fit("ridge", features=["all"]),
    "fit": lambda s: s.fit(),
    "validate": lambda s: s.validate(),
    "compare": lambda s: s.compare(),
    "predict t.csv --output p.csv": lambda s: s.predict("t.csv", output="p.csv"),
    "screen": lambda s: s.screen(),
    "explain": lambda s: s.explain(),
    "report": lambda s: s.report(),
}
BARE_TYPER = (
    "import typer\napp = typer.Typer(rich_markup_mode=None)\napp.command()(lambda: None)\napp()"
)
MORDRED = """
import sys, pandas, mordred.descriptors
from rdkit import Chem
smiles = pandas.read_csv("ions.csv")["cation"][:: int(sys.argv[1])]
calculator = mordred.Calculator(mordred.descriptors, ignore_3D=True)
calculator.pandas(map(Chem.MolFromSmiles, smiles), quiet=True)
"""


def qspr(command):
    return python_process("-m", "qspr_cli", *command.split())


def steps(size):
    measurements(*SIZES[size]).to_csv("t.csv", index=False)
    for command, method in STEPS.items():
        seconds, megabytes = qspr(f"{command} --study {size}")
        os.environ["QSPR_CACHE"] += "-api"
        yield [size, f"`{command}`", seconds, megabytes, timed(method, Study(f"{size}-api"))[1]]
        os.environ["QSPR_CACHE"] = os.environ["QSPR_CACHE"].removesuffix("-api")


def start():
    def quickest(*arguments):
        command = [sys.executable, *arguments, "--help"]
        return min(timed(subprocess.run, command, capture_output=True)[1] for _ in range(10))

    ours, bare = quickest("-m", "qspr_cli"), quickest("-c", BARE_TYPER)
    print_table(["`qspr --help` (s)", "A bare Typer app (s)", "Ratio"], [[ours, bare, ours / bare]])


def descriptors():
    """Mordred is run on 400 of the structures, and its time scaled up."""
    for count in (200, 2_000, 20_000):
        cation_list(count, seed=count).to_csv("ions.csv", index=False)
        os.environ["QSPR_CACHE"] += "-cold"
        (cold, megabytes), (cached, _) = (qspr("describe ions.csv --study ions") for _ in range(2))
        every = max(count // 400, 1)
        start_up = python_process("-c", MORDRED, str(count))[0]
        peer = start_up + (python_process("-c", MORDRED, str(every))[0] - start_up) * every
        yield [count, cold, megabytes, cached, peer, peer / cold]


def main():
    asked = sys.argv[1:] or ["start", *SIZES, "descriptors"]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["QSPR_CACHE"] = str(Path(folder) / "cache")
        if "start" in asked:
            start()
        if sizes := [size for size in SIZES if size in asked]:
            columns = ["Table", "Command", "Command (s)", "Peak MB", "Python (s)"]
            print_table(columns, (row for size in sizes for row in steps(size)))
        if "descriptors" in asked:
            columns = ["Structures", "Cold (s)", "Peak MB", "Cached (s)", "Mordred (s)", "Ratio"]
            print_table(columns, descriptors())


if __name__ == "__main__":
    main()
