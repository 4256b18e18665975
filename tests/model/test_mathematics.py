"""The model's algebra against SciPy, scikit-learn and direct Gaussian conditioning."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest, multivariate_normal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import NearestCentroid, NearestNeighbors

from omitype.model.classifier import Classifier, log_probabilities
from omitype.model.discriminant import discriminants
from omitype.model.factor_model import FactorModel, Panel
from omitype.model.neighbours import nearest_neighbour_counts, wilson_interval


def random_factors(rng, width=12, rank=3):
    return FactorModel(
        rng.normal(size=width), rng.normal(size=(width, rank)), rng.uniform(0.5, 2, rank), np.full(width, 0.7)
    )


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.sets(st.integers(0, 11), min_size=2), st.integers(0, 1000))
def test_any_panel_is_the_marginal_gaussian(features, seed):
    rng, positions = np.random.default_rng(seed), np.array(sorted(features))
    factors, values = random_factors(rng), rng.normal(size=(1, len(features)))
    loadings, centred = factors.loadings[positions], values[0] - factors.mean[positions]
    covariance = loadings * factors.variances @ loadings.T + 0.7 * np.eye(len(positions))
    per_feature = centred @ np.linalg.solve(covariance, centred) / len(positions)
    correlated = multivariate_normal(cov=covariance * per_feature).logpdf(centred)
    unrelated = multivariate_normal(np.full(len(positions), centred.mean()), centred.var()).logpdf(centred)

    reading = Panel(factors, positions).read(values)

    assert reading.distance[0] == pytest.approx(np.log(per_feature))
    assert reading.structure[0] == pytest.approx(correlated - unrelated, abs=1e-6)


def test_one_omics_speaks_for_a_missing_one_as_gaussian_conditioning_says():
    rng = np.random.default_rng(0)
    factors, values, root = random_factors(rng), rng.normal(size=(1, 12)), rng.normal(size=(5, 5))
    covariance, weights = root @ root.T + np.eye(5), rng.normal(size=(5, 2))
    classifier = Classifier(covariance, weights, np.zeros(2), np.array([0.3, 0.7]), np.ones(2))
    panel = Panel(factors, np.arange(12))
    uncertainty, information = classifier.posterior([panel.precision, np.zeros((2, 2))])

    loadings = np.hstack([factors.loadings, np.zeros((12, 2))])
    gain = covariance @ loadings.T @ np.linalg.inv(loadings @ covariance @ loadings.T + factors.noise * np.eye(12))
    np.testing.assert_allclose(panel.read(values).evidence @ uncertainty[:3], (values - factors.mean) @ gain.T)
    contrast = weights[:, 0] - weights[:, 1]
    explained = contrast @ gain @ loadings @ covariance @ contrast
    assert information == pytest.approx(explained / (contrast @ covariance @ contrast))


def test_without_information_the_probabilities_are_the_shares():
    shares = np.array([0.6, 0.3, 0.1])
    np.testing.assert_allclose(np.exp(log_probabilities(np.zeros((1, 3)), 0.0, shares, np.ones(2)))[0], shares)


def test_shrinkage_runs_from_discriminant_analysis_to_the_nearest_centroid():
    rng, labels = np.random.default_rng(0), np.arange(300) % 3
    points = (rng.normal(size=(300, 4)) + rng.normal(size=(3, 4))[labels]) @ rng.normal(size=(4, 4))
    points -= points.mean(axis=0)
    rules = discriminants(points, labels, 3, [0, 1e9])
    for (weights, intercepts), reference in zip(rules, (LinearDiscriminantAnalysis(), NearestCentroid()), strict=True):
        expected = reference.fit(points, labels).predict(points)
        np.testing.assert_array_equal((points @ weights + intercepts).argmax(axis=1), expected)


def test_in_group_proportion_and_its_interval():
    rng = np.random.default_rng(0)
    points, labels = rng.normal(size=(90, 3)), rng.integers(3, size=90)
    same = labels[NearestNeighbors(n_neighbors=1).fit(points).kneighbors()[1][:, 0]] == labels
    hits, asked = nearest_neighbour_counts(points, labels, 3)
    np.testing.assert_allclose(hits / asked, [same[labels == label].mean() for label in range(3)])
    expected = [binomtest(*pair).proportion_ci(method="wilson") for pair in zip(hits, asked, strict=True)]
    np.testing.assert_allclose(np.transpose(wilson_interval(hits, asked)), expected, atol=1e-6)
