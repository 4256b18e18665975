import numpy as np
import pandas as pd
import pytest

from omitype.preprocess import ViewOptions, prepare

GENES = pd.Index([f"g{number:03}" for number in range(468)])


def mutations(rates=0.12, n=160):
    values = np.random.default_rng(0).random((n, len(GENES))) < rates
    return pd.DataFrame(values, [f"P{number:03}" for number in range(n)], GENES, dtype=float)


def clustered(table, name="mutation", **options):
    return prepare({name: table}, default=ViewOptions(**options)).preprocessor.features[name]


@pytest.mark.parametrize("unsequenced", [np.nan, 0])
@pytest.mark.parametrize("name", ["mutation", "cna"])
def test_only_the_genes_on_both_panels_are_clustered(name, unsequenced):
    table = mutations()
    if name == "cna":
        table *= np.resize([2, -2], len(GENES))
    table.iloc[::2, 341:] = unsequenced
    preparation = prepare({name: table.iloc[:, ::-1]})
    assert preparation.preprocessor.features[name].equals(GENES[:341])
    assert preparation.table["n_off_panel"].tolist() == [127]
    assert "127 of 468" in preparation.notices[0].message
    assert len(clustered(table, name, max_missing=1)) == 468


def test_a_panel_is_found_among_scattered_gaps_which_alone_cost_no_gene():
    table = mutations().mask(np.random.default_rng(1).random((160, 468)) < 0.04)
    assert len(clustered(table)) == 468
    table.iloc[:60, 341:] = np.nan
    assert clustered(table).equals(GENES[:341])


@pytest.mark.parametrize(("n_patients", "n_genes"), [(2, 341), (60, 5)])
def test_a_few_patients_or_a_nearly_absent_omics_cost_no_gene(n_patients, n_genes):
    table = mutations()
    table.iloc[:n_patients, n_genes:] = np.nan
    assert len(clustered(table)) == 468


@pytest.mark.parametrize("kind", ["no subtypes", "exclusive drivers", "hypermutated"])
def test_biology_is_not_taken_for_a_panel(kind):
    rates = np.full((160, 468), 0.05)
    if kind == "exclusive drivers":
        rates[:80, :40], rates[80:, :40] = 0.5, 0
    elif kind == "hypermutated":
        rates[:30], rates[30:, 100:] = 0.4, 0
    assert "n_off_panel" not in prepare({"mutation": mutations(rates)}).table
