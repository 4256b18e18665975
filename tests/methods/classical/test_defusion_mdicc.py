"""Additive fusion, DeFusion and MDICC against their formulas, written out plainly in double precision."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.stats import zscore
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph

from omitype import MDICC, DeFusion, InputError, simulate
from omitype.methods.classical.defusion import Factorisation, enhanced
from omitype.methods.classical.fusion import fused_additively
from omitype.methods.classical.graph import nearest_neighbours, squared_distances
from omitype.methods.classical.mdicc import cheapest_links, patient_affinity, row_ridges
from omitype.preprocess import prepare

quickly = settings(derandomize=True, deadline=None, max_examples=15)


@cache
def planted(missing=0.0):
    omics = {"mrna": 60, "protein": 30, "mirna": 40}
    cohort = simulate.cohort(45, 3, omics=omics, separation=14, missing_omics=missing)
    return cohort.clinical["subtype"], prepare(cohort).data


def sym(matrix):
    return (matrix + matrix.T) / 2


def row(matrix):
    return matrix / matrix.sum(axis=1, keepdims=True)


def top(matrix, count):
    return np.where(matrix >= np.sort(matrix)[:, [-count]], matrix, 0)


def test_nearest_neighbours_are_scikit_learns():
    points = np.random.default_rng(0).normal(size=(20, 4))
    found = nearest_neighbours(squared_distances(points), 3)
    np.testing.assert_array_equal(found.toarray(), kneighbors_graph(points, 3).toarray())


def test_additive_fusion_equals_its_definition():
    affinities = [sym(each) for each in np.random.default_rng(0).random((3, 45, 45), dtype=np.float32)]
    networks = [sym(row(each.astype(float))) for each in affinities]
    kernels = [row(top(network, 5)) for network in networks]
    for _ in range(4):
        pairs = zip(kernels, networks, strict=True)
        networks = [np.eye(45) + sym(kernel @ (sum(networks) - own) @ kernel.T / 2) for kernel, own in pairs]
    expected = sym(row(sum(networks))) + np.eye(45) / 2
    np.testing.assert_allclose(fused_additively(affinities, planted()[1], [5] * 3, 4), expected, rtol=1e-4)


@quickly
@given(st.integers(4, 25), st.integers(2, 4), st.integers(0, 1000))
def test_network_enhancement_equals_its_definition_and_keeps_the_sum(size, count, seed):
    network, one = sym(np.random.default_rng(seed).random((size, size))), np.eye(size)
    links = sym(top(sym(row(network)), count))
    steps = row(links + one + np.diag(links.sum(axis=1)))
    walk = steps @ np.diag(1 / steps.sum(axis=0)) @ steps.T
    limit = 0.3 * walk @ np.linalg.inv(one - 0.7 * walk @ walk)
    expected = sym((network.sum(axis=1) / (1 - limit.diagonal()))[:, None] * limit * (1 - one))
    np.testing.assert_allclose(enhanced(network, count), expected, atol=1e-9)
    assert enhanced(network, count).sum() == pytest.approx(network.sum())


@pytest.mark.parametrize("missing", [0.0, 0.25])
def test_defusions_objective_is_as_published_and_never_rises(missing):
    data = planted(missing)[1]
    network = DeFusion().network(data)
    problem = Factorisation(data, network, 1.0, 10.0)
    factors, objectives = problem.start(3, np.random.default_rng(0)), []
    for _ in range(40):
        objectives.append(problem.objective(*factors))
        factors = problem.improved(*factors)
    assert (np.diff(objectives) < 0).all()
    scores, loadings = factors
    expected = scores.sum() + 10 * (network * cdist(scores, scores, "sqeuclidean")).sum() / 2
    for view, features, own in zip(data.views.values(), problem.features, loadings, strict=True):
        assert min(features.min(), scores.min(), own.min()) >= 0
        residual = features - scores[view.rows] @ own
        errors = np.sign(residual) * np.maximum(np.abs(residual) - 0.5, 0)
        expected += np.square(residual - errors).sum() + np.abs(errors).sum() + np.linalg.norm(own, axis=0).sum()
    assert problem.objective(*factors) == pytest.approx(expected, rel=1e-5)


def test_defusion_keeps_its_best_start():
    data = planted()[1]
    assert DeFusion(n_starts=3).fit(data).objective_ <= DeFusion().fit(data).objective_


def test_mdiccs_affinity_equals_its_definition():
    view = planted()[1].views["mrna"]
    patients = zscore(view.matrix.astype(float), axis=1)
    distances = cdist(patients, patients)
    nearest = np.sort(distances)[:, 1]
    expected = np.exp(-2 * distances**2 / (np.outer(nearest, nearest) + distances)) - np.eye(45)
    np.testing.assert_allclose(patient_affinity(view), expected, rtol=1e-4)


@quickly
@given(st.integers(4, 25), st.integers(1, 20), st.integers(0, 1000))
def test_a_rows_own_ridge_gives_it_k_links_on_the_simplex(size, count, seed):
    costs, count = np.random.default_rng(seed).random((size, size)), min(count, size - 2)
    links = cheapest_links(costs, row_ridges(costs, count)[:, None])
    assert links.min() == 0
    assert not links.diagonal().any()
    np.testing.assert_allclose(links.sum(axis=1), 1)
    assert ((links > 1e-9).sum(axis=1) == count).all()


def test_a_rows_links_are_the_constrained_minimum():
    costs = np.random.default_rng(0).random((8, 8))
    limits = {"bounds": [(0, 1)] * 7, "constraints": {"type": "eq", "fun": lambda t: t.sum() - 1}}
    best = minimize(lambda t: costs[0, 1:] @ t + 0.4 * t @ t, np.full(7, 1 / 7), tol=1e-12, **limits)
    np.testing.assert_allclose(cheapest_links(costs, 0.4)[0, 1:], best.x, atol=1e-5)


def test_only_the_corrected_mdicc_links_similar_patients():
    truth, data = planted()
    same = np.equal.outer(*[truth.to_numpy(dtype=object)] * 2)
    assert adjusted_rand_score(truth, MDICC().fit(data).labels_) == 1
    assert MDICC()._similarity(data)[0][same].sum() / 45 > 0.95
    assert MDICC(corrected=False)._similarity(data)[0][same].sum() / 45 < same.mean()


def test_patients_with_nearly_the_same_mutations_do_not_take_over_mdicc():
    omics = {"mrna": 120, "protein": 60, "methylation": 80, "mutation": 40, "cnv": 50}
    cohort = simulate.cohort(90, 3, omics=omics, separation=10, missing_omics=0.2)
    assert adjusted_rand_score(cohort.clinical["subtype"], MDICC().fit(cohort).labels_) > 0.9


@pytest.mark.parametrize(
    ("estimator", "cause"),
    [
        (DeFusion(preset="slow"), "fast or paper"),
        (DeFusion(n_starts=0), "n_starts"),
        (DeFusion(network_penalty=-1), "network_penalty"),
        (MDICC(corrected="no"), "true or false"),
    ],
)
def test_bad_parameters_are_refused_by_name(estimator, cause):
    with pytest.raises(InputError, match=cause):
        estimator.fit(planted()[1])
