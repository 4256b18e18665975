from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from omitype.analysis.permutation import chi_square_p, fdr, permute


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.integers(0, 4), min_size=6, max_size=10), st.integers(1, 3))
def test_p_matches_complete_enumeration_even_with_ties(scores, size):
    scores = np.array(scores, dtype=float)
    distance = np.abs([sum(chosen) - size * scores.mean() for chosen in combinations(scores, size)])
    exact = np.mean(distance >= distance[0] - 1e-9)
    found = permute(scores, (np.arange(len(scores)) < size).astype(int), seed=0)
    assert found.p == pytest.approx(exact, abs=5 * np.sqrt(exact / found.n_permutations))


def test_crossed_shuffles_are_as_precise_as_independent_ones():
    rng = np.random.default_rng(0)
    scores, groups = rng.normal(size=60), np.arange(60) % 3
    p = np.array([permute(scores + 0.2 * groups, groups, seed, smallest_p=1e-3).p for seed in range(300)])
    assert p.std() == pytest.approx(np.sqrt(p.mean() * (1 - p.mean()) / 1024), rel=0.15)


def test_smaller_p_gets_more_permutations_and_ends_as_a_bound():
    groups = np.arange(100) % 2
    noise = np.random.default_rng(0).normal(size=100)
    unrelated, separated = permute(noise, groups, 0), permute(noise + 5 * groups, groups, 0)
    assert unrelated.n_permutations < separated.n_permutations
    assert not unrelated.p_is_bound
    assert separated.p_is_bound
    assert separated.p == 1 / (separated.n_permutations + 1) < 1e-5


def test_a_difference_between_strata_is_not_one_between_groups():
    rng = np.random.default_rng(0)
    strata = np.arange(200) % 2
    groups = np.where(rng.random(200) < 0.8, strata, 1 - strata)
    scores = 3 * strata + rng.normal(size=200)
    assert permute(scores, groups, 0).p < 1e-4
    assert permute(scores, groups, 0, strata=strata).p > 0.05


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=30))
def test_fdr_matches_scipy_and_skips_missing_values(p):
    adjusted = fdr(np.array([np.nan, *p]))
    assert np.isnan(adjusted[0])
    np.testing.assert_allclose(adjusted[1:], stats.false_discovery_control(p), atol=1e-12)


def test_chi_square_p_is_never_zero():
    assert chi_square_p(200, 3) == pytest.approx(stats.chi2.sf(200, 3))
    assert chi_square_p(1e5, 1) > 0


def test_missing_p_values_are_no_tests_and_rounding_past_one_is_no_error():
    assert fdr([0.01, np.nan, 0.04, 1 + 1e-15]) == pytest.approx([0.03, np.nan, 0.06, 1], nan_ok=True)
    assert fdr([np.nan, 0.2]) == pytest.approx([np.nan, 0.2], nan_ok=True)
    assert np.isnan(fdr([np.nan])).all()
