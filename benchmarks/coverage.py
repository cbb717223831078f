"""Do 95% intervals cover, and are rows outside the domain really worse? On held-out rows.

python -m benchmarks.coverage [--model boosting] [--seeds 3] [TABLE ...]
"""

import argparse
import tempfile

import numpy as np
import pandas as pd

from benchmarks.harness import data_file, print_table
from qspr import Study

TABLES = {
    "alkylbenzene": ("alkylbenzene_lle.csv", "Y2", ["X2", "T_K"]),
    "co2": ("co2_ionic_liquids.csv", "x_CO2", ["T_K", "P_bar"]),
    "toxicity": ("IPC81.csv", "logEC50", []),
    "melting": ("melting_points.csv", "IL-Tm (K)", []),
}
SPLITS = {"liquids": {}, "ions": {"unseen": ["cation", "anion"]}}


def held_out_rows(name, split, family, seed):
    file, target, conditions = TABLES[name]
    with tempfile.TemporaryDirectory() as folder:
        study = Study(folder)
        settings = {"target": target, "conditions": conditions, "seed": seed} | SPLITS[split]
        description = study.describe(data_file(file), **settings)
        if family == "mlr":
            study.select()
        model = study.fit(family)
    test = description.is_test
    found = model.assess(model.featurize(description.dataset.rows.take(test)))
    return pd.DataFrame(vars(found) | {"observed": description.dataset.y[test]})


def summary(name, split, family, seeds):
    rows = pd.concat(held_out_rows(name, split, family, seed) for seed in range(seeds))
    squares, inside = (rows["observed"] - rows["prediction"]) ** 2, rows["in_domain"]
    covered = rows["observed"].between(rows["lower"], rows["upper"]).mean()
    errors = [np.sqrt(squares[kept].mean()) for kept in (inside, ~inside)]
    return [name, split, len(rows), 100 * covered, 100 * (~inside).mean(), *errors]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(TABLES))
    parser.add_argument("--model", default="boosting")
    parser.add_argument("--seeds", type=int, default=3)
    asked = parser.parse_args()
    print_table(
        ["Table", "Held out", "Rows", "Covered (%)", "Outside (%)", "RMSE inside", "RMSE outside"],
        (summary(n, split, asked.model, asked.seeds) for n in asked.tables for split in SPLITS),
    )


if __name__ == "__main__":
    main()
