import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency, skew
from scipy.stats.contingency import association, crosstab

from omitype import InputError, simulate
from omitype.preprocess import prepare
from omitype.subtyping.evidence import weigh_k
from omitype.subtyping.fitting import find_subtypes
from omitype.subtyping.null import Continuum
from omitype.subtyping.omics import missingness_table

OMICS = {"mrna": 300, "methylation": 300, "mirna": 100}


@pytest.mark.parametrize("k", [2, 5])
def test_the_planted_k_is_chosen(k):
    evidence = weigh_k(prepare(simulate.cohort(200, k, omics=OMICS, size_ratio=3).views).data)
    assert (evidence.k, evidence.supported, evidence.p) == (k, True, 0.02)
    assert evidence.table.set_index("rank").loc[1, "k"] == k


@pytest.mark.parametrize("seed", range(3))
def test_one_outlier_is_not_a_subtype(seed):
    views = simulate.cohort(
        80, 3, omics={"mrna": 200, "methylation": 200, "protein": 100}, separation=8, seed=seed
    ).views
    views = {name: table.copy() for name, table in views.items()}
    views["protein"].iloc[0] *= 1000
    views["mrna"].iloc[0] = 1000 * views["mrna"].iloc[0].to_numpy()[::-1]
    views["methylation"].iloc[0] = 1 - views["methylation"].iloc[0]
    assert weigh_k(prepare(views).data).k == 3


def test_a_continuum_with_skewed_features_is_not_called_subtypes():
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(150, 3)) * [1, 0.5, 0.3]
    levels = {name: factors @ rng.normal(size=(3, 200)) + rng.normal(size=(150, 200)) for name in "ab"}
    assert weigh_k(prepare({name: pd.DataFrame(np.exp(x) - 1) for name, x in levels.items()}).data).supported is False


def test_a_frequent_mutation_does_not_make_a_continuum_discrete():
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(200, 2))
    mrna = factors @ rng.normal(size=(2, 100)) + rng.normal(size=(200, 100))
    mutated = factors + rng.normal(0, 0.5, (200, 2)) > 0.3
    assert weigh_k(prepare({"mrna": pd.DataFrame(mrna), "mutation": pd.DataFrame(mutated)}).data).supported is False


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.integers(0, 1000), st.integers(10, 80), st.integers(1, 5))
def test_null_cohorts_keep_the_moments_of_each_pattern_of_omics(seed, n_patients, n_factors):
    rng = np.random.default_rng(seed)
    scores = rng.exponential(size=(n_patients, n_factors)) @ rng.normal(size=(n_factors, n_factors))
    scores -= scores.mean(axis=0)
    present = rng.random((n_patients, 2)) < 0.8
    drawn = Continuum.fit(scores, present).draw(rng)
    assert not np.allclose(drawn, scores, atol=0.01)
    for pattern in np.unique(present, axis=0):
        rows = (present == pattern).all(axis=1)
        np.testing.assert_allclose(drawn[rows].sum(axis=0), scores[rows].sum(axis=0), atol=1e-2)
        np.testing.assert_allclose(drawn[rows].T @ drawn[rows], scores[rows].T @ scores[rows], atol=1e-2)


def test_null_cohorts_keep_skewness():
    rng = np.random.default_rng(0)
    scores = rng.gamma(4, size=(5000, 2)) * [3, -1]
    drawn = Continuum.fit(scores, np.ones((5000, 1), dtype=bool)).draw(rng)
    np.testing.assert_allclose(skew(drawn), [1, -1], atol=0.2)


def test_subtypes_that_follow_a_missing_omics_are_flagged():
    data = prepare(simulate.cohort(120, 2, omics=OMICS, missing_omics=0.3).views).data
    labels = np.where(np.arange(120) % 10, data.present[:, 0], 2).astype(int)
    table = missingness_table(data, labels)
    assert table["flagged"].tolist() == [True, False, False]
    counts = crosstab(data.present[:, 1], labels).count
    assert table.loc[1, ["cramers_v", "p"]].tolist() == pytest.approx(
        [association(counts), chi2_contingency(counts).pvalue]
    )


def test_a_single_method_gets_confidences_and_evidence():
    cohort = simulate.cohort(120, 3, omics=OMICS, separation=5)
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 200)), cohort.samples)
    subtyping = find_subtypes(cohort.views | {"noise": noise}, method="kmeans", k=3).subtyping
    subtypes = subtyping.subtypes
    np.testing.assert_allclose(subtypes[["p_S1", "p_S2", "p_S3"]].sum(axis=1), 1)
    assert subtypes["confidence"].min() < 0.8 < subtypes["confidence"].median()
    assert subtypes["subtype"].value_counts().index.tolist() == ["S1", "S2", "S3"]
    omics = subtyping.tables["omics_contribution"].set_index("omics")
    assert omics.loc["noise", ["contribution", "shared"]].max() < 0.03
    assert omics.loc["mrna", ["contribution", "shared"]].min() > 0.15
    assert (subtyping.tables["k_splits"].groupby("k")["n_patients"].sum() == 120).all()


def test_omics_on_almost_separate_patients_are_refused():
    views = simulate.cohort(100, 2, omics={"mrna": 50, "mirna": 50}).views
    with pytest.raises(InputError, match="only 2 patients in common"):
        find_subtypes({"mrna": views["mrna"][:52], "mirna": views["mirna"][50:]}, method="kmeans")
