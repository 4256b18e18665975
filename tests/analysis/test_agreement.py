import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from omitype import InputError
from omitype.analysis import compare_with_truth
from omitype.analysis.agreement.summary import scores


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=1, max_size=30))
def test_scores_match_scikit_learn(pairs):
    truth, labels = np.array(pairs).T
    found = scores(truth, labels)
    assert found["nmi"] == pytest.approx(metrics.normalized_mutual_info_score(truth, labels), abs=1e-9)
    assert found["ari"] == pytest.approx(metrics.adjusted_rand_score(truth, labels), abs=1e-9)
    (_, wrongly_joined), (wrongly_split, joined) = metrics.cluster.pair_confusion_matrix(truth, labels)
    assert found["f1"] * (2 * joined + wrongly_joined + wrongly_split) == pytest.approx(2 * joined)


def test_accuracy_matches_groups_one_to_one():
    assert scores(list("aaaaabb"), list("xxxyyxx"))["accuracy"] == pytest.approx(4 / 7)


def test_series_are_matched_by_sample_and_gaps_left_out():
    truth = pd.Series({"p1": "a", "p2": "a", "p3": "b", "p4": None}, name="pam50")
    labels = pd.Series({"p4": 1, "p3": 1, "p2": 2, "p1": 2, "p5": 2})
    assert scores(truth, labels) == {"nmi": 1, "ari": 1, "accuracy": 1, "f1": 1}
    findings = compare_with_truth(labels, truth)
    assert findings.tables["agreement_counts"].query("matched")[
        ["subtype", "truth", "n_patients"]
    ].to_numpy().tolist() == [["1", "b", 1], ["2", "a", 2]]
    assert "2 of 5 patients" in findings.notices[0].message


def test_lists_of_unequal_length_are_refused():
    with pytest.raises(InputError, match="3 known classes with 2 labels"):
        scores([1, 2, 3], [1, 2])
