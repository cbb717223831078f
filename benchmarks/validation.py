"""All of `qspr validate` on benzene, beside one run of the baseline genetic algorithm."""

import tempfile
from pathlib import Path

from benchmarks.harness import data_file, print_table, python_process
from benchmarks.selection_peers import baseline_ga
from qspr import Study
from qspr.study.folder import Folder
from qspr.study.training_set import TrainingSet


def main():
    with tempfile.TemporaryDirectory() as folder:
        study = Study(folder)
        settings = {"target": "Y2", "conditions": ["X2"], "split_column": "set", "three_d": True}
        study.describe(data_file("benzene_lle.csv"), **settings)
        size = len(study.select().descriptors)
        fit, validate = (
            python_process("-m", "qspr_cli", *command.split(), "--study", folder)[0]
            for command in ("fit --turning-point 0.15", "validate --shuffles 200")
        )
        training = TrainingSet.load(Folder(Path(folder)))
        baseline = baseline_ga(training.inputs, training.y, size).seconds
    print_table(
        ["Size", "`fit`, with the nested folds (s)", "`validate` (s)", "Baseline GA (s)"],
        [[size, fit, validate, baseline]],
    )


if __name__ == "__main__":
    main()
