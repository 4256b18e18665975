"""Named covariates and reference, the C-index, restricted means, a time limit and the interaction with treatment."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from omitype import InputError, figures
from omitype.analysis import compare_survival, count_enriched
from omitype.analysis.survival.choices import adjustment, treatment_of
from omitype.analysis.survival.concordance import concordance_gain, pair_counts
from omitype.analysis.survival.cox import CoxFit
from omitype.analysis.survival.topic import SURVIVAL
from omitype.clinical import interpret
from omitype.figures.export import to_svg
from omitype.report.blocks import Finding, Results, Table

R = json.loads((Path(__file__).parent / "reference/extras.json").read_text())
RATIO = ["hazard_ratio", "low", "high"]


@pytest.fixture(scope="module")
def table(trial):
    """With the columns that reference/extras.R adds."""
    row = np.arange(len(trial)) + 1
    added = {"grade": row % 3 + 1, "chemo": np.where(row % 2, "Yes", "No"), "size": row * 7 % 31}
    return trial.assign(**added).rename(columns={"days": "os_days", "event": "os_event"})


@pytest.fixture(scope="module")
def usual(table):
    return analyse(table, reference="s2", treatment="chemo")


@pytest.fixture(scope="module", autouse=True)
def few_permutations():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("omitype.analysis.permutation._GRID_SIDES", (32,))
        yield


def analyse(table, time_limit=None, **choices):
    return compare_survival(table["subtype"], interpret(table, time_limit=time_limit), **choices)


def adjusted(findings):
    return findings.tables["cox"].query("model == 'adjusted' and not is_reference")[RATIO].to_numpy(copy=True)


def page_of(findings):
    tables = findings.tables | {"subtypes": findings.tables["survival_groups"]}
    results = Results(tables, {})
    blocks = list(SURVIVAL.sections[0].build(results))
    said = " ".join(block.text for block in blocks if isinstance(block, Finding))
    return said, [block for block in blocks if isinstance(block, Table)], " ".join(SURVIVAL.methods(results)), tables


def test_grade_is_adjusted_for_and_the_reference_is_the_users(usual):
    ratios = adjusted(usual)
    ratios[-1] **= 0.1  # R's is per year.
    assert_allclose(ratios.ravel(), R["usual"], rtol=1e-5)
    model = usual.tables["cox_models"].iloc[1]
    assert model["adjusted_for"] == "age, stage, grade"
    assert_allclose(model["statistic"], R["usual_ratio"], rtol=1e-6)


def test_named_columns_replace_the_usual_ones(table):
    findings = analyse(table, adjust="Chemo, size", reference="S2")
    assert_allclose(adjusted(findings).ravel(), R["named"], rtol=1e-5)
    assert findings.tables["cox"]["level"].iloc[-1] == "per 10"
    assert analyse(table, adjust="none").tables["cox_models"]["model"].tolist() == ["unadjusted"]


def test_the_c_index_and_its_jackknife_match_r(usual, table):
    row = usual.tables["cox_concordance"].iloc[1]
    assert_allclose([row["c_without_fitted"], row["c_with_fitted"]], R["c_index"], rtol=1e-8)
    days, event = table["os_days"].to_numpy(), table["os_event"].to_numpy(bool)
    x = pd.get_dummies(table[["age", "stage", "grade", "subtype"]].astype({"grade": str}), drop_first=True)
    (before, pairs), (after, _) = (
        pair_counts(days, event, CoxFit(days, event, columns.to_numpy(float)).linear_predictor, 0 * days)
        for columns in (x.iloc[:, :-2], x)
    )
    pull = after - before - (after - before).sum() / pairs.sum() * pairs
    assert_allclose(np.linalg.norm(pull) / (pairs.sum() / 2), R["c_gain_error"], rtol=1e-6)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 5), st.booleans(), st.integers(0, 3), st.integers(0, 1)), min_size=1))
def test_pairs_are_counted_as_by_looking_at_each(rows):
    days, event, risk, strata = map(np.array, zip(*rows, strict=True))
    outlived = (days[:, None] < days) | ((days[:, None] == days) & ~event)
    pairs = event[:, None] & outlived & (strata[:, None] == strata)
    concordant = pairs * (np.sign(risk[:, None] - risk) + 1) / 2
    expected = [each.sum(axis=0) + each.sum(axis=1) for each in (concordant, pairs)]
    assert_allclose(pair_counts(days, event, risk, strata), expected)


def test_noise_raises_the_fitted_index_but_is_no_gain():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 1))
    days, event = rng.exponential(np.exp(-0.4 * x[:, 0])), rng.random(200) < 0.6
    noise, signal = np.column_stack([x, rng.normal(size=(200, 12))]), np.column_stack([x, days < np.median(days)])
    [row] = concordance_gain(days, event, x, noise, 0).itertuples()
    assert row.c_with_fitted - row.c_without_fitted > 0.01 > 0 > row.gain
    assert concordance_gain(days, event, x, signal, 0)["low"][0] > 0.1


def test_a_time_limit_censors_and_sets_the_restricted_means(table):
    tables = analyse(table, time_limit=3).tables
    test, means = tables["survival_tests"].iloc[0], tables["survival_rmst"]
    assert (test["endpoint"], test["title"]) == ("os_3y", "Overall survival to 3 years")
    assert_allclose(test["statistic"], R["limited_logrank"], rtol=1e-8)
    assert_allclose(means[["rmst_years", "se"]].to_numpy().ravel(), R["rmst"], rtol=1e-8)
    assert_allclose(means["difference"][1:], means["rmst_years"][1:] - means["rmst_years"][0])
    assert "censors nobody" in interpret(table, time_limit=60).notices[1].message


def test_no_restricted_mean_reaches_past_a_subtypes_follow_up(table):
    brief = table.index[:3]
    table = table.assign(subtype=table["subtype"].mask(table.index.isin(brief), "S4"))
    table.loc[brief, ["os_days", "os_event"]] = 100, 0
    means = analyse(table).tables["survival_rmst"]
    assert means["rmst_years"].isna().tolist() == [False, False, False, True]
    assert means["horizon_years"][0] >= 2


def test_the_interaction_matches_r(usual):
    assert_allclose(usual.tables["treatment_effects"][RATIO].to_numpy().ravel(), R["treatment"], rtol=1e-5)
    test = usual.tables["treatment_interaction"].iloc[0]
    assert_allclose(test["statistic"], R["interaction"], rtol=1e-6)
    assert (test["df"], test["treated"], test["control"]) == (2, "Yes", "No")


@pytest.mark.parametrize(("helped", "claim"), [("B", "differs between"), ("AB", "does not clearly differ")])
def test_only_a_treatment_that_helps_some_subtypes_interacts(helped, claim):
    rng = np.random.default_rng(1)
    subtype, arm = np.resize(list("AB"), 240), rng.choice(["placebo", "drug"], 240)
    days = rng.exponential(
        np.where(subtype == "A", 400, 200) * (1 + 3 * (np.isin(subtype, [*helped]) & (arm == "drug")))
    )
    table = pd.DataFrame({"os_days": days + 1, "os_event": 1, "subtype": subtype, "arm": arm}).rename(index=str)
    assert f"arm (drug against placebo) {claim}" in page_of(analyse(table, treatment="arm"))[0]


def test_the_page_names_the_worst_subtype_and_counts_events(table):
    table = table.assign(os_days=table["os_days"] / np.where(table["subtype"] == "S2", 4, 1))
    said, tables, methods, _ = page_of(analyse(table, treatment="chemo"))
    assert "S2 does worst" in said and "against S1" in said and "C-index" in said and "mean time without" in said
    [ratios] = [each for each in tables if each.title.endswith("hazard ratios")]
    assert ratios.rows[2][:3] == ["S2", "55", str(table.query("subtype == 'S2'")["os_event"].sum())]
    assert all(words in methods for words in ("Restricted mean", "C-index", "interaction", "reference was S1"))


def test_a_ratio_from_few_events_is_marked(table):
    spared = table.query("subtype == 'S3' and os_event == 1").index[3:]
    table = table.assign(os_event=table["os_event"].mask(table.index.isin(spared), 0))
    for reference, n_marked in (("S1", 1), ("S3", 2)):
        drawing = to_svg(figures.draw("cox_os", page_of(analyse(table, adjust="none", reference=reference))[3]))
        assert drawing.count(")†") == n_marked


def test_a_reference_that_cannot_serve_gives_way_with_a_caution(table):
    findings = analyse(table.assign(os_event=table["os_event"].where(table["subtype"] != "S3", 0)), reference="S3")
    assert any("'S3' has no events, so S1 is" in each.message for each in findings.notices if each.level == "caution")


def test_grade_gives_way_rather_than_cost_the_adjusted_model(table):
    findings = analyse(table.assign(os_event=table["os_event"].where(table["os_event"].cumsum() <= 28, 0)))
    assert findings.tables["cox_models"]["adjusted_for"].tolist() == ["", "age, stage"]
    assert any("no adjustment for grade" in notice.message for notice in findings.notices)


def test_subtypes_add_nothing_to_a_copy_of_themselves(table):
    model = analyse(table, adjust="subtype").tables["cox_models"].iloc[1]
    assert (model["adjusted_for"], model["df"], model["p"]) == ("known subtype", 0, 1)


@pytest.mark.parametrize(
    ("name", "cells", "grades"),
    [
        ("neoplasm_histologic_grade", ["G1", "G3", "GX", "High Grade"], ["G1", "G3", None, "high"]),
        ("Tumor Grade", ["FIGO grade 2", "III", "poorly differentiated", "1 - well"], ["G2", "G3", "G3", "G1"]),
        ("grade", [6, 7, 9, 5], None),
        ("toxicity_grade", [1, 2, 3, 4], None),
    ],
)
def test_grades_are_recognised(name, cells, grades):
    standard = interpret(pd.DataFrame({name: cells})).standard
    assert (standard["grade"].replace({np.nan: None}).tolist() if "grade" in standard else None) == grades


def test_grade_is_no_enriched_parameter(table):
    assert count_enriched(table["grade"], interpret(table[["grade"]])) == 0


@pytest.mark.parametrize(
    ("read", "option", "message"),
    [
        (adjustment, "age,grde", "no column 'grde'. It has 'grade'"),
        (adjustment, "os_event", "is an outcome"),
        (adjustment, "nodes", r"not numbers \('many'\)"),
        (treatment_of, "stage", "3 values.*stage=III"),
        (treatment_of, "chemo=maybe", "no value 'maybe'"),
        (treatment_of, "chemo=yes,no", "in one group"),
    ],
)
def test_mistakes_are_named(table, read, option, message):
    with pytest.raises(InputError, match=message):
        read(interpret(table.assign(nodes=["many", *range(len(table) - 1)])), option)


def test_treated_values_are_named_or_recognised_in_any_case(table):
    clinical = interpret(table.assign(drug=np.resize(["none", "None", "none", "Cisplatin", None], len(table))))
    treatment = treatment_of(clinical, "drug")
    assert (treatment.treated, treatment.control, len(treatment.given)) == ("Cisplatin", "none", 120)
    assert treatment_of(clinical, "stage=ii,iii").control == "I"
