import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from omitype.analysis import labelled_omics
from omitype.analysis.lookup.packing import packed_features
from omitype.analysis.lookup.summary import summarise_features
from omitype.cohort import Cohort


def summarised(views, labels, **options):
    return summarise_features(labelled_omics(Cohort(views), labels), **options).tables


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 99), st.lists(st.integers(1, 25), min_size=1, max_size=4), st.integers(-6, 9))
def test_quartiles_are_those_of_pandas_and_small_groups_have_none(seed, sizes, power):
    rng = np.random.default_rng(seed)
    labels = pd.Series(np.repeat(list("zabcd")[: len(sizes) + 1], [12, *sizes])).rename(lambda n: f"P{n}")
    values = pd.DataFrame(rng.normal(size=(len(labels), 5)) * 10.0**power, labels.index, list("EDCBA"))
    values = values.mask((rng.random(values.shape) < 0.1) & (values.columns != "A"))
    tables = summarised({"assay": values}, labels)
    table = tables["feature_summaries"].set_index(["subtype", "feature"])
    groups = values.groupby(labels)
    n = groups.count().melt(ignore_index=False).set_index("variable", append=True)["value"].reindex(table.index)
    assert list(table["n_patients"]) == list(n)
    for name, share in (("q1", 0.25), ("median", 0.5), ("q3", 0.75)):
        quantiles = groups.quantile(share)
        expected = pd.Series([quantiles.loc[key] for key in table.index], table.index).where(n >= 10)
        assert list(table[name].isna()) == list(n < 10)
        assert ((table[name] - expected).abs().fillna(0) <= 0.6 * 10.0 ** -table["decimals"]).all()
    assert table.loc[n < 5, ["difference", "auc", "fdr"]].isna().all(axis=None)
    assert all(packed_features(tables))


def test_of_too_many_features_those_that_differ_most_are_kept_and_small_omics_stay_whole():
    rng = np.random.default_rng(0)
    labels = pd.Series(list("ab" * 15), [f"P{n}" for n in range(30)])
    wide, narrow = (pd.DataFrame(rng.normal(size=(30, n)), labels.index).add_prefix("f") for n in (200, 4))
    wide["f150"] += 5 * (labels == "a")
    tables = summarised({"wide": wide, "narrow": narrow}, labels, most_rows=28)
    assert tables["feature_coverage"].set_index("omics")["n_summarised"].to_dict() == {"wide": 10, "narrow": 4}
    assert "f150" in set(tables["feature_summaries"]["feature"])
