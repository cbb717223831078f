"""The networks on CO2 in ionic liquids, against scikit-learn's fit of the paper's 3 x 64 net.

All models get temperature, pressure and the authors' 51 group counts. Each of our fits runs in
a new process, so its time includes starting JAX's back end and compiling; imports are excluded
on both sides.
"""

import multiprocessing
import time
import warnings
from concurrent.futures import ProcessPoolExecutor

import pandas as pd
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import qspr.models.networks.restart  # noqa: F401  (imports JAX before any clock starts)
from benchmarks.harness import data_file, print_table, timed
from qspr.models.lstm import LSTM
from qspr.models.mlp import MLP
from qspr.statistics.scores import mae, r2

EPOCHS_TRIED = (5, 10, 15, 20, 30, 50, 100)


def measure(model):
    """Seconds on the clock and of CPU to fit, and the test MAE and R²."""
    counts = pd.read_csv(data_file("co2_group_counts.csv")).drop(columns=["cation", "anion"])
    table = pd.read_csv(data_file("co2_ionic_liquids.csv")).merge(counts)
    X, y = table.filter(regex="^(T_K|P_bar|n_.*)$").to_numpy(), table["x_CO2"].to_numpy()
    train = (table["set"] == "train").to_numpy()
    start = time.process_time()
    _, seconds = timed(model.fit, X[train], y[train])
    cpu = time.process_time() - start
    predicted = model.predict(X[~train])
    return seconds, cpu, mae(y[~train], predicted), r2(y[~train], predicted)


def measure_cold(model):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, model).result()


def peer(batch_size):
    network = MLPRegressor(
        hidden_layer_sizes=(64, 64, 64),
        batch_size=batch_size,
        max_iter=100,
        n_iter_no_change=100,
        random_state=0,
    )
    scaled = make_pipeline(StandardScaler(), network)
    return TransformedTargetRegressor(scaled, transformer=StandardScaler())


def main():
    warnings.simplefilter("ignore", ConvergenceWarning)
    rows = []
    for batch_size in 200, 32:
        theirs = measure(peer(batch_size))
        rows.append([f"scikit-learn, 100 epochs, batch {batch_size}", *theirs, "", ""])
        for epochs in EPOCHS_TRIED:
            model = MLP(layers=(64, 64, 64), activation="relu", epochs=epochs, restarts=1)
            if measure(model)[2] <= theirs[2]:
                ours = measure_cold(model)
                sooner = theirs[0] / ours[0], theirs[1] / ours[1]
                rows.append([f"mlp to that error, {epochs} epochs", *ours, *sooner])
                break
        else:
            rows.append(["mlp did not reach that error", *[""] * 6])
    rows.append(["mlp, defaults", *measure_cold(MLP()), "", ""])
    rows.append(["lstm, defaults", *measure_cold(LSTM()), "", ""])
    columns = ["Model", "Seconds", "CPU s", "Test MAE", "Test R²", "Times sooner", "By CPU"]
    print_table(columns, rows)


if __name__ == "__main__":
    main()
