"""The methods paragraph against what the run really did."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import omitype
from omitype.analysis.topics import topics
from omitype.report.blocks import Results
from tests.report.awkward import tables_of

GENES = ["XIST", "DDX3Y", "AR", "ATRX", *(f"g{i}" for i in range(16))]
SAMPLES = [f"P{i:02}" for i in range(18)]
GROUP = np.arange(18) % 2


def cohort(names=("cnv", "mrna", "mutation"), **clinical):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(3, 18, 20)) + 3 * np.outer(GROUP, rng.choice([-1, 1], 20))
    views = {
        "cnv": values[0],
        "mrna": values[1][:15],
        "mutation": (values[2] > values[2].mean(axis=0)) * 1.0,
        "flat": np.ones((18, 20)),
    }
    tables = {name: pd.DataFrame(views[name], SAMPLES[: len(views[name])], GENES) for name in names}
    return omitype.Cohort(tables, pd.DataFrame(clinical, SAMPLES) if clinical else None)


def fit(data, **settings):
    return omitype.fit(data, **{"method": "kmeans", "k": 2, "jobs": 1} | settings)


@cache
def plain_fit():
    return fit(cohort())


def methods(result, page="subtypes"):
    results = Results(tables_of(result), result.summary)
    return " ".join(sentence for topic in topics(page) for sentence in topic.methods(results))


def test_sex_chromosomes_are_accounted_for_omics_by_omics():
    used = omitype.preprocess.prepare(cohort()).preprocessor.transforms
    kept = {name: [gene for gene in GENES[:4] if gene in transform.features] for name, transform in used.items()}
    assert kept == {"cnv": [], "mrna": ["AR", "ATRX"], "mutation": GENES[:4]}
    text = methods(plain_fit())
    assert "lying on X or Y were left out of cnv (4)." in text
    assert "left out of mrna (2); other X-linked genes were eligible." in text
    assert "No feature of mutation was left out for its chromosome." in text


def test_markers_of_an_earlier_result_are_not_said_to_have_passed_a_later_rule():
    result = omitype.characterise(cohort(), pd.Series(GROUP, SAMPLES), jobs=1)
    assert "had to differ by at least 0.1 from both the rest and the neutral copy number in cnv" in methods(result)
    earlier = result.analysis_tables | {"marker_omics": result.tables["marker_omics"].drop(columns="copy_number")}
    assert "mean had to differ" not in methods(replace(result, analysis_tables=earlier))


def test_one_usable_omics_of_mutations():
    text = methods(fit(cohort(("mutation", "flat"))))
    assert "The omics was mutation (" in text
    assert "flat had too few patients or usable features, and was not clustered" in text
    assert "only mutation was clustered" in text
    assert "chromosome" not in text


@pytest.mark.parametrize(
    ("names", "missing", "said", "unsaid"),
    [
        (("cnv", "mrna"), "knn", "54 missing values, including any omics that a patient lacked, were filled", "ridge"),
        (("cnv", "mrna"), "complete", "sought in 15 patients", "filled"),
        (("cnv", "mutation"), "median", "sought in 18 patients", "filled"),
    ],
)
def test_filling_is_mentioned_only_if_something_was_filled(names, missing, said, unsaid):
    text = methods(fit(cohort(names), missing=missing))
    assert said in text
    assert unsaid not in text


def test_a_later_report_keeps_the_seed_of_the_fit_and_claims_no_test_without_events():
    data = cohort(os_days=np.arange(18) * 50 + 100, os_event=0)
    text = methods(omitype.characterise(data, plain_fit(), seed=5, jobs=1))
    name = f"omitype {omitype.__version__}"
    assert f"sought in 18 patients with {name} (seed 0). They were characterised with {name} (seed 5)." in text
    assert "from both the rest and the neutral copy number in cnv" in text
    for claim in ("log-rank", "Cox", "Schoenfeld", "one other subtype"):
        assert claim not in text


def test_a_comparison_does_not_call_a_default_k_given():
    result = omitype.compare(cohort(("cnv",)), methods=["gcca"], parameters={"gcca": {"ridge": 2}}, jobs=1)
    text = methods(result, "comparison")
    assert "2 subtypes (the default, for lack of patients) by Generalised CCA (Kettenring 1971)." in text
    assert "gcca ran with ridge = 2." in text
