import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from omitype.analysis import compare_survival
from omitype.analysis.survival import logrank_best_of, logrank_permutation
from omitype.analysis.survival.cox import CoxFit
from omitype.analysis.survival.curves import kaplan_meier
from omitype.analysis.survival.logrank import logrank
from omitype.clinical import interpret
from omitype.clinical.variables import Endpoint


@pytest.fixture(scope="module")
def tables(trial, trial_clinical):
    return compare_survival(trial["subtype"], trial_clinical).tables


def analyse(trial, **changes):
    changed = trial.assign(**changes)
    return compare_survival(
        changed["subtype"], interpret(changed.rename(columns={"days": "os_days", "event": "os_event"}))
    )


def null_endpoint(rng, n=200):
    death, loss = rng.exponential(2300, n), rng.exponential(1000, n)
    data = pd.DataFrame({"days": np.minimum(death, loss), "event": death < loss}, index=[f"P{i}" for i in range(n)])
    return Endpoint("os", "Overall survival", data, ())


def test_logrank_matches_survival_and_coin(tables, r):
    test = tables["survival_tests"].iloc[0]
    assert not test["follow_up_differs"]
    assert_allclose(test["statistic"], r["logrank"], rtol=1e-8)
    assert_allclose(tables["survival_groups"]["n_expected"], r["expected"], rtol=1e-8)
    assert_allclose(test["p"], r["logrank_permuted"], atol=4 * np.sqrt(test["p"] / test["n_permutations"]))


def test_kaplan_meier_matches_r(tables, r):
    curves = tables["survival_curves"].query("n_events > 0")
    assert_allclose(curves[["survival", "low", "high"]].to_numpy().ravel(), r["curves"], rtol=1e-8)
    assert_allclose(
        tables["survival_groups"][["median_days", "median_low", "median_high"]].to_numpy().ravel(), r["medians"]
    )


def test_cox_matches_r(tables, r):
    columns = ["hazard_ratio", "low", "high", "p_wald"]
    alone, adjusted = (
        rows[columns].to_numpy(copy=True)
        for _, rows in tables["cox"].query("~is_reference").groupby("model", sort=False)
    )
    adjusted[-1, :3] **= 0.1  # R's is per year.
    assert_allclose(alone.ravel(), r["alone"], rtol=1e-5)
    assert_allclose(adjusted.ravel(), r["adjusted"], rtol=1e-5)
    assert_allclose(tables["cox_models"]["statistic"], r["likelihood_ratios"], rtol=1e-6)
    assert_allclose(tables["cox_proportional_hazards"]["statistic"], r["proportionality"], rtol=1e-5)


@pytest.mark.filterwarnings("ignore")
def test_everything_matches_lifelines(tables, trial):
    lifelines = pytest.importorskip("lifelines")
    from lifelines.statistics import multivariate_logrank_test, pairwise_logrank_test

    arguments = trial["days"], trial["subtype"], trial["event"]
    assert_allclose(tables["survival_tests"]["p_chi2"], multivariate_logrank_test(*arguments).p_value)
    assert_allclose(tables["survival_pairwise"]["p_chi2"], pairwise_logrank_test(*arguments).p_value)
    first = trial.query("subtype == 'S1'")
    fitted, ours = (
        lifelines.KaplanMeierFitter().fit(first["days"], first["event"]),
        tables["survival_curves"].query("subtype == 'S1' and survival > 0"),
    )
    assert_allclose(ours[["low", "high"]], fitted.confidence_interval_.iloc[: len(ours)])
    assert_allclose(ours["n_at_risk"], fitted.event_table["at_risk"].iloc[: len(ours)])
    assert_allclose(tables["survival_groups"]["survival_3y"][0], fitted.predict(3 * 365.25))
    cox = lifelines.CoxPHFitter().fit(trial, "days", "event", formula="subtype")
    assert_allclose(tables["cox"]["hazard_ratio"][1:3], cox.hazard_ratios_, rtol=1e-3)


def test_null_p_values_are_calibrated_in_very_unequal_groups():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(4), [120, 70, 7, 3])
    tests = []
    for seed in range(1000):
        data = null_endpoint(rng).data
        tests.append(logrank(data["days"].to_numpy(), data["event"].to_numpy(), groups, seed, smallest_p=1e-6))
    rejected = (pd.DataFrame(tests)[["p", "p_chi2"]] < 0.05).mean()
    assert 0.035 < rejected["p"] < 0.065
    assert rejected["p_chi2"] > 0.07


def test_longer_follow_up_in_a_small_group_is_not_mistaken_for_a_difference():
    rng, groups = np.random.default_rng(0), np.repeat([0, 1], [170, 30])
    death, loss = rng.exponential(2300, (1000, 200)), rng.exponential(1000 + 3000 * groups, (1000, 200))
    trials = enumerate(zip(np.minimum(death, loss), death < loss, strict=True))
    assert 0.03 < np.mean([logrank(days, event, groups, seed).p < 0.05 for seed, (days, event) in trials]) < 0.07


def test_subtypes_that_only_repeat_the_stage_add_nothing():
    rng = np.random.default_rng(0)
    late = rng.random(400) < 0.5
    patients = pd.DataFrame(
        {"days": rng.exponential(np.where(late, 300, 1500)), "event": 1, "stage": np.where(late, "IV", "I")}
    ).rename(index=str)
    models = analyse(patients, subtype=np.where(late ^ (rng.random(400) < 0.15), "A", "B")).tables["cox_models"]
    assert models["adjusted_for"].tolist() == ["", "stage"]
    assert models["p"][0] < 1e-5
    assert models["p"][1] > 0.05


def test_picking_the_best_costs_nothing_for_copies_and_sidak_for_strangers():
    rng = np.random.default_rng(0)
    endpoint = null_endpoint(rng)
    samples = endpoint.data.index
    strangers = {f"m{i}": pd.Series(rng.integers(3, size=200), samples) for i in range(12)}
    strangers["partial"] = pd.Series(rng.integers(2, size=120), samples[:120])
    table = logrank_best_of(endpoint, strangers | {"single": pd.Series("a", samples)})
    assert table.loc["single", ["p", "p_corrected"]].isna().all()
    assert_allclose(table["p_corrected"], 1 - (1 - table["p"]) ** 13, atol=0.02)
    copies = logrank_best_of(endpoint, dict.fromkeys("abc", strangers["m0"]))
    assert_allclose(copies["p_corrected"], logrank_permutation(endpoint, strangers["m0"]).p, atol=1e-3)


def test_row_order_and_label_spelling_change_nothing(trial, trial_clinical):
    endpoint = trial_clinical.endpoints[0]
    respelled = trial["subtype"].str[1].astype(float)[::-1]
    assert logrank_permutation(endpoint, respelled) == logrank_permutation(endpoint, trial["subtype"])


def test_no_deaths_give_curves_but_no_test(trial):
    findings = analyse(trial, event=0)
    assert findings.survival_p is None
    assert "No patient had an event" in findings.tables["survival_tests"]["note"][0]
    assert (findings.tables["survival_curves"]["survival"] == 1).all()
    assert "cox" not in findings.tables


@pytest.mark.parametrize("spared", ["S1", "S3"])
def test_a_subtype_without_events_gets_a_statement_not_a_number(trial, spared):
    findings = analyse(trial, event=trial["event"].where(trial["subtype"] != spared, 0))
    cox = findings.tables["cox"].set_index("level")
    assert cox.loc[spared, "hazard_ratio"].isna().all()
    assert (cox.loc[spared, "note"] == "no events").all()
    assert cox.drop(spared)["hazard_ratio"].between(0.2, 5).all()
    assert findings.tables["cox_models"]["df"].tolist() == [2, 2]
    assert any(spared in notice.message and notice.level == "caution" for notice in findings.notices)


def test_a_subtype_that_dies_before_all_others_has_no_hazard_ratio(trial):
    early = trial["subtype"] == "S3"
    cox = analyse(trial, days=trial["days"].mask(early, 5), event=trial["event"].mask(early, 1)).tables["cox"]
    assert (cox.query("level == 'S3'")["note"] == "cannot be estimated").all()
    assert cox.query("level == 'S2'")["hazard_ratio"].between(0.5, 3).all()


def test_a_repeated_covariate_is_not_estimated(trial):
    late = (trial["stage"] == "III").to_numpy(float)
    fit = CoxFit(trial["days"].to_numpy(), trial["event"].to_numpy(bool), np.column_stack([late, late, trial["age"]]))
    assert fit.rank == 2
    assert np.isnan(fit.coefficients).tolist() == [True, True, False]


def test_without_follow_up_the_part_says_what_to_supply(trial):
    assert "--time" in compare_survival(trial["subtype"], None).skipped["survival"]


patients = st.tuples(st.integers(0, 6), st.booleans(), st.sampled_from("ABC"), st.sampled_from(["I", "II", None]))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(patients, min_size=1, max_size=25))
def test_any_small_cohort_gives_sane_numbers(rows):
    table = pd.DataFrame(rows, columns=["days", "event", "subtype", "stage"]).rename(index=str)
    table["days"] = 100 * table["days"] + 50
    tables = analyse(table, event=table["event"].astype(int)).tables
    assert not (tables["survival_tests"]["p"] <= 0).any()
    assert tables["survival_groups"]["n_expected"].sum() == pytest.approx(table["event"].sum())
    if "cox" in tables:
        assert tables["cox"]["hazard_ratio"].dropna().between(1e-3, 1e3).all()


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.integers(0, 20), min_size=1, max_size=30))
def test_without_censoring_the_curve_is_the_share_alive(days):
    days = np.array(days, dtype=float)
    curve = kaplan_meier(days, np.ones(len(days), dtype=bool))
    assert_allclose(curve["survival"], [(days > day).mean() for day in curve["days"]], atol=1e-12)


def test_cox_is_withheld_without_five_events_for_each_term():
    patients = pd.DataFrame({"days": np.arange(1, 101) * 10, "event": np.arange(100) % 10 == 0}).rename(index=str)
    findings = analyse(patients, subtype=np.arange(100) // 10)
    assert not {"cox", "cox_models", "cox_proportional_hazards"} & set(findings.tables)
    assert "9 terms need 45 events, not 10" in findings.tables["survival_tests"]["note"][0]
    assert findings.survival_p > 0
    findings = analyse(patients, subtype=np.arange(100) % 3, age=50 + np.arange(100) % 7)
    assert findings.tables["cox_models"]["model"].tolist() == ["unadjusted"]
    assert any("adjusted Cox model is withheld: 3 terms" in notice.message for notice in findings.notices)


def test_a_covariate_that_the_dead_lack_is_not_adjusted_for(trial):
    lacks_age = (trial["event"] == 1) & (np.arange(len(trial)) % 2 == 0)
    findings = analyse(trial, age=trial["age"].mask(lacks_age))
    adjusted = findings.tables["cox_models"].iloc[1]
    assert (adjusted["adjusted_for"], adjusted["n_events"]) == ("stage", trial["event"].sum())
    assert any("no adjustment for age" in notice.message for notice in findings.notices)
