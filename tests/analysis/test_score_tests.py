import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from omitype.analysis.contrasts import subtype_fdr
from omitype.analysis.score_tests import compare_scores
from omitype.core.labels import as_groups


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.integers(2, 4))
def test_scores_with_ties_and_gaps_are_tested_as_scipy_does(seed, k):
    rng = np.random.default_rng(seed)
    groups = as_groups(pd.Series(np.arange(48) % k, index=[f"P{i}" for i in range(48)]))
    scores = pd.DataFrame(rng.normal(size=(48, 2)).round(1), index=groups.index, columns=["a", "b"])
    scores = scores.mask(rng.random(scores.shape) < 0.1)
    table = compare_scores(scores.iloc[::-1].assign(flat=1.0, empty=np.nan), groups)
    assert table.loc[table["score"].isin(["flat", "empty"]), ["z", "p", "fdr", "fdr_subtype"]].isna().all(axis=None)
    for row in table[table["score"].isin(["a", "b"])].itertuples():
        values = scores[row.score].dropna()
        inside = groups[values.index] == row.subtype
        wilcoxon = stats.mannwhitneyu(values[inside], values[~inside], use_continuity=False, method="asymptotic")
        assert row.p == pytest.approx(
            stats.kruskal(*(each for _, each in values.groupby(groups, observed=True))).pvalue
        )
        assert row.p_subtype == pytest.approx(wilcoxon.pvalue)
        assert row.auc == pytest.approx(wilcoxon.statistic / inside.sum() / (~inside).sum())
        assert (row.n, row.median) == (inside.sum(), values[inside].median())
        assert row.z == pytest.approx((values[inside].mean() - values.mean()) / values.std())


def test_other_subtypes_findings_let_no_chance_one_through():
    p = np.concatenate([np.full(30, 1e-6), [0.02], np.linspace(0.2, 1, 9)])
    plain, adjusted = stats.false_discovery_control(p), subtype_fdr(p, np.repeat(["real", "none"], [30, 10]))
    assert plain[30] < 0.05
    assert adjusted[30] == pytest.approx(0.2)
    assert adjusted[:30] == pytest.approx(plain[:30])
