"""Validation on simulated data, where the truth is known."""

from functools import partial

import numpy as np
import pytest
from scipy.stats import kstest

from qspr import MLR, SearchSettings, Selected, Subset
from qspr.selection.search import choose
from qspr.statistics.scores import r2
from qspr.validation import repeated_search
from qspr.validation.chance import ChanceTest, chance_tests
from qspr.validation.held_out import hold_out
from qspr.validation.intervals import Intervals
from qspr.validation.verdict import judge
from tests.simulated import simulated_inputs

SEARCH = SearchSettings(quota={"anion": 1})
UNITS = dict.fromkeys(["row", "system", "cation", "anion"])


def searched_q2(inputs, y, weights, role):
    return choose(inputs, y, SEARCH)[1]


def noise_for_each_anion(inputs, rng):
    anions = inputs.roles["anion"]
    return rng.normal(size=len(anions.members))[anions.index] + rng.normal(0, 0.1, len(inputs))


def validated(inputs, y, shuffles=40):
    nested = hold_out(Selected(MLR(), SEARCH), inputs, y, UNITS)
    baseline = hold_out(Subset(MLR(), []), inputs, y, UNITS)
    tests = chance_tests(searched_q2, inputs, y, None, ["anion"], shuffles)
    verdict = judge(y, nested, baseline, list(inputs.roles), "", tests, {"anion"})
    return r2(y, nested["anion"].predicted), verdict


def test_noise_fits_well_but_is_called_chance():
    inputs = simulated_inputs(n_anions=12, descriptors=300)
    y = noise_for_each_anion(inputs, np.random.default_rng(0))
    new_anion_q2, verdict = validated(inputs, y)
    assert searched_q2(inputs, y, None, None) > 0.5
    assert new_anion_q2 < 0.2
    assert verdict.chance
    assert "chance" in verdict.headline


def test_a_lucky_shuffle_test_is_not_enough_to_be_called_real():
    inputs = simulated_inputs()
    y = noise_for_each_anion(inputs, np.random.default_rng(0))
    baseline = hold_out(Subset(MLR(), []), inputs, y, UNITS)
    barely = {unit: h.model_copy(update={"predicted": 0.05 * y}) for unit, h in baseline.items()}
    lucky = ChanceTest(role="anion", real=0.9, shuffled=np.zeros(99))
    assert judge(y, barely, baseline, list(inputs.roles), "", [lucky], {"anion"}).chance


def test_a_planted_signal_is_called_real():
    inputs = simulated_inputs(n_anions=12, descriptors=300)
    y = inputs.column("anion.d7") + 0.05 * noise_for_each_anion(inputs, np.random.default_rng(0))
    new_anion_q2, verdict = validated(inputs, y)
    assert new_anion_q2 > 0.9
    assert not verdict.chance
    assert "signal is real" in verdict.sentences[0]
    assert "too few to rule out chance" in validated(inputs, y, shuffles=5)[1].sentences[0]


def test_narrowing_to_the_candidates_changes_no_shuffled_search():
    inputs, settings = simulated_inputs(), SearchSettings(size=2, ban=["*.d1*"])
    inputs.roles["anion"].values[:, 3] = 2 * inputs.roles["anion"].values[:, 2]
    y = noise_for_each_anion(inputs, np.random.default_rng(0))
    fewer, same = repeated_search.narrowed(inputs, settings)
    assert len(fewer.descriptors) < 20
    whole, narrow = (
        chance_tests(partial(repeated_search.searched_q2, search), X, y, None, ["anion"], 5)[1]
        for X, search in [(inputs, settings), (fewer, same)]
    )
    assert narrow.shuffled == pytest.approx(whole.shuffled)


def test_p_values_of_noise_are_uniform():
    inputs, rng = simulated_inputs(rows=2), np.random.default_rng(0)
    draws = (noise_for_each_anion(inputs, rng) for _ in range(40))
    p = [
        chance_tests(searched_q2, inputs, y, None, ["anion"], 19, i)[1].p
        for i, y in enumerate(draws)
    ]
    assert kstest(np.array(p) - rng.uniform(0, 0.05, len(p)), "uniform").pvalue > 0.01


@pytest.mark.parametrize("restore", [np.asarray, np.exp], ids=["even errors", "growing errors"])
def test_intervals_cover_new_anions_and_are_wider_for_them(restore):
    inputs = simulated_inputs(n_cations=20, n_anions=200, n_systems=1200, rows=2, descriptors=2)
    noise = 0.3 * noise_for_each_anion(inputs, np.random.default_rng(0))
    y = restore(4 * inputs.column("X") + noise)
    train = inputs.roles["anion"].index < 100
    held_out = hold_out(
        Subset(MLR(), []), inputs[train], np.log(y[train]) if restore is np.exp else y[train], UNITS
    )
    held_out = {
        u: h.model_copy(update={"predicted": restore(h.predicted)}) for u, h in held_out.items()
    }
    intervals = Intervals.calibrate(y[train], held_out)
    predicted, no = restore(4 * inputs.column("X")[~train]), np.zeros((~train).sum(), dtype=bool)

    lower, upper = intervals.around(predicted, no, {"cation": no, "anion": ~no})
    covered = (lower <= y[~train]) & (y[~train] <= upper)
    for half in (predicted < np.median(predicted), predicted > np.median(predicted)):
        assert 0.9 <= covered[half].mean() <= 0.995
    assert (intervals.around(predicted, no, {"cation": no, "anion": no})[1] < upper).all()
