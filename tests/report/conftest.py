"""One simulated study, in which every name that a user controls is awkward."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from qspr import Study
from tests.report.awkward import CONDITION, NAMES, TARGET

CATIONS = [f"{'C' * n}n1cc[n+](C)c1" for n in range(1, 7)]
ANIONS = ["[Cl-]", "F[B-](F)(F)F", "CC(=O)[O-]", "N#C[N-]C#N"]


@pytest.fixture(scope="session")
def table():
    rng = np.random.default_rng(0)
    labels = [*NAMES, "β-plain"]
    frame = pd.DataFrame(
        {"cation_name": labels[i], "cation": cation, "anion": anion, CONDITION: x, "size": i + j}
        for i, cation in enumerate(CATIONS)
        for j, anion in enumerate(ANIONS)
        for x in rng.uniform(0.02, 0.9, 5).round(3)
    )
    noise = rng.normal(0, 0.01, len(frame))
    frame[TARGET] = frame[CONDITION] * (0.4 + 0.08 * frame.pop("size")) + 0.03 + noise
    return frame.assign(**{TARGET: frame[TARGET].clip(0.05, 0.8)})


@pytest.fixture(scope="session")
def study(table, tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("study"), jobs=1)
    study.describe(table, target=TARGET, conditions=[CONDITION], bounds=(0.05, 0.8))
    features = ["cation.nC", "anion.MW"]
    study.fit(name="turning", features=features, turning_point=0.3, turning_shape="origin")
    study.validate(shuffles=3)
    study.fit(name="log", features=[*features, f"{CONDITION}*cation.nC"], target_form="log")
    study.fit("symbolic", features=features, settings={"population": 30, "generations": 2})
    return study


@pytest.fixture(scope="session")
def reported(study, tmp_path_factory):
    """A folder with the validated model's report in every format."""
    study.report("all", "turning")
    return shutil.copytree(study.path / "report", tmp_path_factory.mktemp("copy") / "report")


@pytest.fixture(scope="session")
def run():
    """Run a program from the PATH in a folder, or skip the test."""

    def run(folder, program, *arguments):
        if not (found := shutil.which(program)):
            pytest.skip(f"needs {program} on the PATH")
        done = subprocess.run([found, *arguments], cwd=folder, capture_output=True, timeout=300)
        assert done.returncode == 0, (done.stdout + done.stderr)[-2000:]
        return done.stdout.decode(errors="replace")

    return run
