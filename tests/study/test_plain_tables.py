"""Tables that are no ionic liquids: one molecule in a row, or no structures at all."""

import numpy as np
import pandas as pd
import pytest

from qspr import InputError, Study

CHAINS = ["C" * n + end for n in range(2, 12) for end in ("O", "N", "Cl", "Br")]


@pytest.fixture
def plain(tmp_path):
    return Study(tmp_path / "study", jobs=1)


def molecules():
    return pd.DataFrame({"SMILES": CHAINS, "Tb": [300.0 + 20 * s.count("C") for s in CHAINS]})


def runs():
    x = np.repeat(np.arange(30.0), 2)
    y = x + np.random.default_rng(0).normal(size=len(x))
    return pd.DataFrame({"x": x, "y": y, "lab": list("abcdef") * 10})


def situations(model):
    return [each.situation for each in model.training.verdict.expectations]


def test_a_slip_in_one_target_is_pointed_out_and_its_molecule_named(plain):
    table = molecules()
    assert not plain.describe(table, target="Tb", test_fraction=0).details.notes
    table.loc[7, "Tb"] *= 10
    (note,) = plain.describe(table, target="Tb", test_fraction=0).details.notes
    assert "in row 8: as far as 3600" in note
    verdict = plain.fit(features=["molecule.nC"]).training.verdict
    assert verdict.sentences[0].startswith("For a new molecule, CCCBr alone causes")


def test_one_row_for_each_molecule_gives_one_cross_validated_error(plain):
    plain.describe(molecules(), target="Tb")
    record = plain.fit("svr", features=["molecule.nC", "molecule.nO"]).training
    (expected,) = record.verdict.expectations
    assert expected.rmse == record.scores()["cross_validated"]["rmse"]
    checks = [check.name for check in plain.validate().checks if "left out" in check.name]
    assert checks == ["Q², molecule left out"]


def test_the_verdict_says_what_a_system_is(plain):
    plain.describe(runs(), target="y", conditions=["x"])
    assert situations(plain.fit()) == ["a repeat of measured inputs", "new inputs"]
    plain.describe(runs(), target="y", conditions=["x"], group="lab")
    assert situations(plain.fit()) == ["a known lab", "a new lab"]


def test_a_conflict_with_no_name_is_given_by_its_rows(plain):
    table = pd.DataFrame(np.repeat(np.eye(5), 2, axis=0), columns=list("abcde"))
    table["y"] = [6.932513, 11.777612, *[8] * 8]
    lines = plain.describe(table, target="y").audit.lines()
    assert lines[1].endswith("The widest runs from 6.93 to 11.78 in rows 1, 2.")


def test_a_constant_target_is_refused(plain):
    with pytest.raises(InputError, match="'Tb' is 300 in every usable row"):
        plain.describe(molecules().assign(Tb=300), target="Tb")


def test_a_role_that_is_nearly_one_structure_is_not_left_out(plain):
    table = molecules().assign(solvent=["CCCCO"] * 38 + ["CCCO", "CCO"])
    plain.describe(table, target="Tb", test_fraction=0)
    plain.select(size=1)
    assert list(plain.fit().training.held_out) == ["row", "system", "molecule"]
