import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

import omitype
from omitype.analysis.drugs.ridge import fit_ridge
from omitype.analysis.drugs.topic import DRUGS
from omitype.core.errors import InputError
from omitype.figures.chart import Chart
from omitype.io.drug_screen import read_drug_screen
from tests.analysis.biology import context_of, patients, screen_tables, shown, some_genes


def folder_of(path, name="auc.csv", drugs=slice(None)):
    expression, responses = screen_tables(some_genes(80))
    expression.to_csv(path / "expression.csv")
    responses.iloc[:, drugs].to_csv(path / name)
    return path


def described(folder):
    table, labels = patients(some_genes(80))
    table.iloc[:30, :15] += 2
    return shown(DRUGS, context_of(table, labels, drug_screen=read_drug_screen(folder)))


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.floats(0, 0.5), st.floats(0.1, 10))
def test_ridge_and_its_held_out_predictions_are_scikit_learns(seed, gaps, penalty):
    rng = np.random.default_rng(seed)
    x, y, new = rng.normal(size=(20, 30)), rng.normal(5, 1, (20, 2)), rng.normal(size=(3, 30))
    y[2:][rng.random((18, 2)) < gaps] = np.nan
    ridge = fit_ridge(x @ x.T, y, x @ new.T, penalty)
    for drug, known in enumerate(~np.isnan(y.T)):
        expected = Ridge(penalty).fit(x[known], y[known, drug]).predict(new)
        np.testing.assert_allclose(new @ x.T @ ridge.weights[:, drug] + ridge.intercept[drug], expected)
        without = Ridge(penalty).fit(x[known][1:], y[known, drug][1:])
        assert ridge.held_out[0, drug] == pytest.approx(without.predict(x[:1])[0])
        influence = Ridge(penalty).fit(x[known], np.eye(known.sum())).coef_ @ new.T
        spread = np.nanstd(y[:, drug] - ridge.held_out[:, drug])
        np.testing.assert_allclose(ridge.noise[:, drug], np.linalg.norm(influence, axis=0) * spread)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("auc.csv", "be more sensitive to"),
        ("AAC.csv", "be more resistant to"),
        ("responses.csv", "have lower values for"),
    ],
)
def test_the_planted_drug_is_found_and_no_noise_is_shown(tmp_path, name, words):
    tables, blocks, [finding] = described(folder_of(tmp_path, name))
    assert f"A to {words} Plantinib" in finding.text
    assert set(tables["drug_response"]["drug"]) == {"Plantinib", "Otherinib"}
    assert set(tables["drug_response"].dropna(subset="call")["drug"]) == {"Plantinib"}
    assert "Noise" not in repr(blocks)
    assert next(block for block in blocks if isinstance(block, Chart)).draw().texts


def test_a_screen_of_noise_predicts_nothing(tmp_path):
    tables, [line], _ = described(folder_of(tmp_path, drugs=slice(2, None)))
    assert set(tables) == {"drug_screen", "drug_models"}
    assert "predicts none of the screen's 3 drugs" in line.text


def test_without_a_screen_there_is_one_line():
    _, [line], _ = shown(DRUGS, context_of(*patients(some_genes(60))))
    assert (line.style, "--drug-screen" in line.text) == ("missing", True)


@pytest.mark.parametrize(
    ("name", "genes", "message"),
    [("mrna", slice(70, 140), "10 genes vary both"), ("cnv", slice(80), "needs the patients' expression")],
)
def test_a_screen_that_cannot_serve_the_cohort_is_refused_before_the_fit(tmp_path, name, genes, message):
    cohort = omitype.Cohort({name: patients(some_genes(140)[genes])[0] - 8})
    with pytest.raises(InputError, match=message):
        omitype.run(cohort, drug_screen=folder_of(tmp_path))
