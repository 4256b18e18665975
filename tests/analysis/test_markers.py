import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.metrics import normalized_mutual_info_score

from omitype import Cohort
from omitype.analysis import find_markers, labelled_omics
from omitype.analysis.contrasts import GroupStatistics, fisher_p
from omitype.clinical import interpret

LABELS = pd.Series(np.repeat(["A", "B", "C"], [30, 20, 10]), index=[f"P{i:02}" for i in range(60)])


def markers_of(values, labels=LABELS, **options):
    table = pd.DataFrame(values, index=labels.index).add_prefix("f")
    return find_markers(labelled_omics(Cohort({"view": table}), labels), **options)


def planted(n_features=80):
    values = np.random.default_rng(0).normal(size=(60, n_features)).astype(np.float32)
    values[LABELS == "B", :3] += [4, 2, -4]
    return values


def test_contrasts_match_scipy_with_ties_and_gaps():
    values = planted().round(1)
    values[np.random.default_rng(1).random(values.shape) < 0.1] = np.nan
    tables = markers_of(values, limit=None).tables
    against_rest = tables["markers"].query("subtype == 'B'"), LABELS == "B", LABELS != "B"
    pairwise = tables["markers_pairwise"].query("subtype_a == 'B'"), LABELS == "B", LABELS == "C"
    for table, first, second in (against_rest, pairwise):
        a, b = values[first].astype(float), values[second].astype(float)
        rows = table["feature"].str[1:].astype(int)
        test = stats.ttest_ind(a, b, equal_var=False, nan_policy="omit")
        u = stats.mannwhitneyu(a, b, nan_policy="omit").statistic
        assert_allclose(table["t"], test.statistic[rows], atol=1e-9)
        p = np.maximum(test.pvalue, stats.ttest_ind(a, b, nan_policy="omit").pvalue)
        assert_allclose(table["p_welch"], test.pvalue[rows])
        assert_allclose(table["p"], p[rows])
        assert_allclose(table["fdr"], stats.false_discovery_control(p)[rows])
        assert_allclose(table["auc"], (u / (~np.isnan(a)).sum(axis=0) / (~np.isnan(b)).sum(axis=0))[rows])


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    arrays(
        np.float32,
        (12, 3),
        elements=st.sampled_from([-0.0, 0.0, np.nan, 1, -1]) | st.floats(width=32, allow_infinity=False),
    )
)
def test_rank_sums_hold_for_any_floats(values):
    group = np.arange(12) % 3
    ranks = np.nan_to_num(stats.rankdata(values, axis=0, nan_policy="omit"))
    assert_allclose(GroupStatistics.of(values, group, 3).rank_sum, ranks.T @ np.eye(3)[group])


def test_nmi_is_that_of_the_features_thirds():
    values = planted()
    best = markers_of(values).tables["markers_nmi"].iloc[0]
    thirds = pd.qcut(values[:, int(best["feature"][1:])], 3, labels=False)
    assert best["feature"] in ("f0", "f2")
    assert best["nmi"] == pytest.approx(normalized_mutual_info_score(LABELS, thirds))


def test_planted_markers_lead_and_the_volcano_accounts_for_every_feature():
    findings = markers_of(planted(3000), limit=20)
    own = findings.tables["markers"].query("subtype == 'B'")
    assert own.query("rank == 1")["feature"].tolist() == ["f0", "f2"]
    assert len(own) == 40
    assert any("up to 20 features" in notice.message for notice in findings.notices)
    volcano = findings.tables["volcano"].query("subtype == 'B'")
    assert len(volcano) < 500
    assert volcano["n_features"].sum() == 3000
    assert {"f0", "f1", "f2"} <= set(volcano.query("labelled")["feature"])
    assert findings.tables["heatmap"].groupby("subtype")["view:f0"].mean().idxmax() == "B"


def test_fold_change_of_counts_is_log2_and_free_of_depth():
    rng = np.random.default_rng(0)
    means = np.outer(np.where(LABELS == "A", 3, 1), rng.integers(200, 2000, 100)).astype(float)
    means[LABELS == "A", 0] *= 4
    tables = markers_of(rng.poisson(means)).tables
    own = tables["markers"].query("subtype == 'A'").set_index("feature")["difference"]
    assert tables["marker_omics"]["difference"][0] == "log2 fold change"
    assert own["f0"] == pytest.approx(2, abs=0.1)
    assert own.drop("f0").abs().max() < 0.1


def test_a_feature_seen_in_a_few_patients_is_not_a_marker():
    values = planted()
    values[np.arange(60) % 5 > 0, 0] = np.nan
    findings = markers_of(values)
    for name in ("markers", "markers_pairwise", "markers_nmi"):
        assert "f0" not in set(findings.tables[name]["feature"])
    assert "1 of 80 features" in findings.notices[0].message


def test_constant_features_are_untested_and_constant_groups_get_a_finite_t():
    values = planted(5)
    values[:, 3], values[:, 4] = 0.1, np.where(LABELS == "C", 0.7, -0.3)
    markers = markers_of(values).tables["markers"]
    assert "f3" not in set(markers["feature"])
    assert markers.query("subtype == 'C' and feature == 'f4'")["t"].item() == pytest.approx(np.sqrt(59))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.tuples(*[st.integers(0, 40)] * 4))
def test_fisher_matches_scipy(cells):
    a, b, c, d = cells
    p = fisher_p(*np.array([[a], [a + b], [a + c], [a + b + c + d]]))
    assert p[0] == pytest.approx(stats.fisher_exact([[a, b], [c, d]]).pvalue)


def test_mutations_get_fishers_test_and_an_oncoprint():
    values = (np.random.default_rng(0).random((60, 40)) < 0.1).astype(float)
    values[:, 0] = (LABELS == "B") & (np.arange(60) != 30)
    values[0, 0] = np.nan
    tables = markers_of(values).tables
    best = tables["mutations"].query("subtype == 'B'").iloc[0]
    assert (best["feature"], best["n_altered"], best["significant"]) == ("f0", 19, True)
    assert best["p"] == pytest.approx(stats.fisher_exact([[19, 1], [0, 39]]).pvalue)
    assert tables["oncoprint_features"].iloc[0][["feature", "subtype"]].tolist() == ["f0", "B"]
    assert tables["oncoprint"].query("subtype == 'B'")["view:f0"].tolist() == [1] * 19 + [0]
    assert "markers" not in tables


def test_top_markers_are_split_at_the_mean_and_in_thirds():
    values = planted()
    clinical = interpret(pd.DataFrame({"os_days": 2000 - 200.0 * values[:, 0], "os_event": 1}, index=LABELS.index))
    tables = markers_of(values, clinical=clinical).tables
    starts = tables["marker_survival_curves"].query("feature == 'f0' and days == 0")
    above = np.sum(values[:, 0] > values[:, 0].mean())
    assert starts["n_at_risk"].tolist() == [60 - above, above, 20, 20, 20]
    assert (tables["marker_survival_tests"].query("feature == 'f0'")["p"] <= 1e-4).all()


def test_the_heatmap_shows_only_features_that_are_markers():
    tables = markers_of(planted()).tables
    assert set(tables["heatmap_features"]["feature"]) == set(tables["markers"].query("significant")["feature"])
    assert "heatmap" not in markers_of(planted()[:, 3:6]).tables


def test_tied_values_are_not_passed_off_as_thirds():
    values = planted()
    values[:, 0] = np.r_[2, np.ones(29), np.zeros(30)]
    clinical = interpret(pd.DataFrame({"os_days": np.arange(1, 61) * 30, "os_event": 1}, index=LABELS.index))
    tests = markers_of(values, clinical=clinical).tables["marker_survival_tests"]
    assert tests.query("feature == 'f0'")["split"].tolist() == ["mean"]


def test_a_subtype_that_wholly_lacks_an_omics_is_named():
    table = pd.DataFrame(planted(), index=LABELS.index).add_prefix("f")
    findings = find_markers(labelled_omics(Cohort({"all": table, "some": table[LABELS != "C"]}), LABELS))
    assert any(notice.message.startswith("some: fewer than 3 patients of 'C'") for notice in findings.notices)


def test_the_heatmap_has_the_top_marker_though_it_is_low_and_many_are_high():
    values = planted(120)
    values[LABELS == "B", 3:100] += 2
    values[LABELS == "B", 2] -= 4
    features = markers_of(values).tables["heatmap_features"].query("subtype == 'B'")
    assert {"f0", "f2"} <= set(features["feature"])


def test_an_outlier_does_not_merge_the_other_points_of_a_volcano():
    values = planted(400)
    usual = len(markers_of(values).tables["volcano"])
    values[0, 9] = 1e5
    assert len(markers_of(values).tables["volcano"]) > usual / 2
