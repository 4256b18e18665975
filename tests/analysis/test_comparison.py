"""Whether integration beat the best single omics."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import normalized_mutual_info_score

from omitype.analysis.comparison.integration import integration_gains
from omitype.analysis.comparison.topic import COMPARISON
from omitype.analysis.comparison.verdict import on_integration, ranked
from omitype.report.blocks import Citation, Results

TRUTH = pd.Series(np.arange(240) % 3, [f"P{i:03}" for i in range(240)])
TABLE = pd.DataFrame(
    {"method": ["snf", "consensus", "a alone", "b alone"], "title": ["SNF", "Consensus", "a alone", "b alone"]}
    | {"kind": ["method", "method", "omics", "omics"], "n_patients": 240}
    | {"smallest_subtype": [50, 50, 50, 1], "stability": [0.7, 0.9, 0.6, 1.0]}
)


def noisy(share, seed):
    rng = np.random.default_rng(seed)
    return TRUTH.where(rng.random(240) > share, rng.integers(3, size=240))


@pytest.mark.parametrize(("noise", "claim"), [(0.02, "beat"), (0.3, "did not clearly beat"), (0.8, "did worse than")])
def test_the_default_is_judged_against_the_best_omics(noise, claim):
    labellings = dict(zip(TABLE["method"], map(noisy, [0.5, noise, 0.6, 0.3], range(4)), strict=True))
    labellings["b alone"] = labellings["b alone"].iloc[40:]
    gains = integration_gains(TRUTH, labellings, ["a alone", "b alone"])
    mine, theirs = (
        normalized_mutual_info_score(TRUTH[40:], labellings[name][-200:]) for name in ("consensus", "b alone")
    )
    assert gains.set_index("method").loc["consensus", "gain"] == pytest.approx(mine - theirs)
    text = on_integration(Results({"comparison": TABLE, "comparison_integration": gains}, {"truth": "pam"}))
    assert text.startswith(f"Integration by Consensus {claim} the best single omics at recovering 'pam': in 200 ")


def test_without_known_classes_only_refits_are_compared_and_outliers_do_not_win():
    assert list(ranked(TABLE)["method"]) == ["consensus", "snf", "a alone", "b alone"]
    assert list(ranked(TABLE.assign(nmi=[1, 2, 4, 3]))["method"]) == ["a alone", "b alone", "consensus", "snf"]
    text = on_integration(Results({"comparison": TABLE}, {}))
    assert "better than the best single omics: 0.90 against 0.60 for a alone" in text
    assert "cannot be told without known classes" in text
    assert on_integration(Results({"comparison": TABLE.head(2)}, {})) == ""


def test_the_methods_count_who_was_left_out_and_cite_each_method():
    summary = {"n_samples": 240, "n_left_out": 60, "k": 3, "method_citations": {"snf": ["Wang et al. (2014), SNF"]}}
    parts = list(COMPARISON.methods(Results({"comparison": TABLE}, summary)))
    assert "Of 300 patients, 60 lacked an omics and were left out." in parts
    assert "by SNF (Wang et al. 2014) and Consensus." in " ".join(parts)
    assert [part for part in parts if isinstance(part, Citation)] == ["Wang et al. (2014), SNF"]
