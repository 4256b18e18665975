import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats.contingency import association, crosstab
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from omitype import GCCA, Consensus, InputError, simulate
from omitype.methods.consensus.candidates import modularity
from omitype.methods.consensus.weighting import BURDEN_SUFFIX, Weighting
from omitype.methods.factors import RIDGE, links, whitened_blocks
from omitype.methods.kmeans import kmeans
from omitype.methods.mixture import MixtureFitter
from omitype.methods.partitions import adjusted_rand, one_hot, subsamples
from omitype.methods.votes import Votes
from omitype.preprocess import prepare

OMICS = {"mrna": 300, "methylation": 300, "mirna": 100}
LINEAR = ("strong", "broad")


def noise_for(cohort, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(len(cohort.samples), 300)), cohort.samples)


def test_unequal_subtypes_are_found_and_noise_is_set_aside():
    cohort = simulate.cohort(200, 4, omics=OMICS, size_ratio=5, separation=7)
    fitted = Consensus(4).fit(cohort.views | {"noise": noise_for(cohort)})
    assert adjusted_rand_score(cohort.clinical["subtype"], fitted.labels_) > 0.95
    assert fitted.omics_used_ == sorted(OMICS)
    assert set(fitted.runs_["member"]) == {"strong", "broad"}
    assert set(fitted.tables()["training"]["method"]) == {"mocss", "dilcr"}
    np.testing.assert_array_equal(fitted.probabilities_.argmax(axis=1), fitted.labels_)
    np.testing.assert_allclose(fitted.probabilities_.sum(axis=1), 1)


def test_one_informative_omics_is_enough_beside_noise():
    cohort = simulate.cohort(150, 3, omics={"protein": 300}, separation=9)
    fitted = Consensus(3, members=LINEAR).fit(cohort.views | {"noise": noise_for(cohort)})
    assert fitted.omics_used_ == ["protein"]
    assert adjusted_rand_score(cohort.clinical["subtype"], fitted.labels_) > 0.95


def test_a_split_that_only_one_omics_shows_is_kept():
    rng = np.random.default_rng(0)
    truth = np.arange(120) % 4
    splits = {"a": truth // 2, "b": truth // 2, "c": truth % 2}
    views = {
        name: pd.DataFrame(rng.normal(size=(2, 200))[split] + rng.normal(size=(120, 200)))
        for name, split in splits.items()
    }
    assert adjusted_rand_score(truth, Consensus(4, members=LINEAR).fit(views).labels_) == 1


def test_a_continuum_is_not_cut_by_who_lacks_what():
    cohort = simulate.cohort(400, 1, omics=OMICS, missing_omics=0.3)
    labels = Consensus(4).fit(cohort.views).labels_
    for _, has in cohort.presence.items():
        assert association(crosstab(has, labels).count) < 0.25


def test_unknown_members_are_refused():
    with pytest.raises(InputError, match="members must be a list drawn from"):
        Consensus(members=["snf"]).check_size(100, 2)


def test_omics_are_linked_only_when_their_patients_match():
    views = simulate.cohort(100, 1, omics=OMICS).views
    views["mirna"] = views["mirna"].set_axis(np.random.default_rng(0).permutation(views["mirna"].index))
    data = prepare(views).data
    assert links(whitened_blocks(data, RIDGE), data.present).tolist() == [[0, 0, 1], [0, 0, 0], [1, 0, 0]]


def test_gcca_gives_the_eigenvectors_of_the_summed_smoothers():
    data = prepare(simulate.cohort(50, 3, omics=OMICS).views).data
    total = 0
    for view in data.views.values():
        values, vectors = np.linalg.eigh(view.gram.astype(float))
        total = total + (vectors * values / (values + 0.1 * values[-1])) @ vectors.T
    values, vectors = np.linalg.eigh(total)
    expected = (vectors * values / values[-1])[:, :-4:-1] * np.sqrt(50)
    np.testing.assert_allclose(np.abs(GCCA(3).fit(data).embedding_[:, :3]), np.abs(expected), atol=0.01)


def test_mixture_matches_scikit_learn():
    rng = np.random.default_rng(0)
    truth = rng.choice(3, 300, p=[0.6, 0.3, 0.1])
    points = (4 * np.eye(3)[truth] + rng.normal(size=(300, 3))) @ rng.normal(size=(3, 3))
    means = [points[truth == group].mean(axis=0) for group in range(3)]
    reference = GaussianMixture(3, covariance_type="tied", means_init=means, tol=1e-8, random_state=0).fit(points)
    fitter = MixtureFitter(points, np.ones((1, 300), dtype=bool), shrinkage=0)
    mixtures = fitter.fit(one_hot(truth, 3).T[None], 20)
    np.testing.assert_allclose(mixtures.memberships(points.T)[0].T, reference.predict_proba(points), atol=0.02)
    assert fitter.log_likelihoods(mixtures)[0] - 1.5 * np.log(2 * np.pi) == pytest.approx(
        reference.score(points), abs=0.02
    )


def test_modularity_by_hand():
    two_triangles = np.array([[1, 2], [0, 2], [0, 1], [4, 5], [3, 5], [3, 4]])
    labels = np.array([[0, 0, 0, 1, 1, 1], [0, 0, 0, 0, 0, 0], [0, 0, 1, 1, 1, 1]])
    np.testing.assert_allclose(modularity(labels, two_triangles), [1 / 2, 0, 8 / 12 - 5 / 9], atol=1e-6)


@pytest.mark.parametrize("members", [(*LINEAR, "mocss", "dilcr"), LINEAR, ("mocss",)])
def test_new_patients_are_placed_and_classified_each_alone(members):
    cohort = simulate.cohort(160, 3, omics=OMICS | {"mutation": 100}, separation=9, missing_omics=0.1)
    old, new = cohort.subset(cohort.samples[:120]), cohort.subset(cohort.samples[120:])
    fitted = Consensus(3, members=members).fit(old)
    np.testing.assert_allclose(fitted.transform(old), fitted.embedding_, atol=1e-3)
    np.testing.assert_array_equal(fitted.predict(old), fitted.labels_)
    assert adjusted_rand_score(cohort.clinical["subtype"], np.r_[fitted.labels_, fitted.predict(new)]) > 0.9
    np.testing.assert_allclose(fitted.transform(new.subset(new.samples[:1])), fitted.transform(new)[:1], atol=1e-3)
    mrna = new.subset(omics=["mrna"])
    assert adjusted_rand_score(mrna.clinical["subtype"], fitted.predict(dict(mrna.views))) > 0.8


def test_few_variable_genes_outweigh_many_quiet_ones():
    rng = np.random.default_rng(0)
    truth, quiet = (
        np.arange(90) % 3,
        rng.normal(size=(90, 3)) @ rng.normal(size=(3, 3000)) + rng.normal(size=(90, 3000)),
    )
    loud = 1.5 * rng.normal(size=(3, 40))[truth] + rng.normal(size=(90, 40))
    table = pd.DataFrame(np.hstack([0.1 * quiet, loud]) + rng.uniform(6, 10, 3040)).add_prefix("g")
    assert adjusted_rand_score(truth, Consensus(3, members=LINEAR).fit({"mrna": table}).labels_) > 0.9


def mutations(rates, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).random((len(rates), 2000)) < rates[:, None]).add_prefix("g")


def test_hypermutated_tumours_are_a_subtype_though_they_share_no_mutations():
    cohort = simulate.cohort(120, 1, omics={"mrna": 200})
    hypermutated = np.arange(120) % 6 == 0
    table = mutations(np.where(hypermutated, 0.2, 0.006)).set_axis(cohort.samples)
    assert adjusted_rand_score(hypermutated, Consensus(2).fit(cohort.views | {"mutation": table}).labels_) > 0.9


def test_a_burden_that_varies_by_counting_noise_alone_is_no_view():
    data = prepare({"mutation": mutations(np.full(100, 0.004))}).data
    assert "mutation" + BURDEN_SUFFIX not in Weighting.fit(data)(data)[0].views


@settings(derandomize=True, deadline=None, max_examples=10)
@given(st.integers(0, 1000), st.integers(2, 6))
def test_kmeans_and_ari_match_scikit_learn(seed, k):
    rng = np.random.default_rng(seed)
    groups = rng.integers(k, size=120)
    points = rng.normal(0, 2, (k, 4))[groups] + rng.normal(size=(120, 4)) + 100
    labels, centres = kmeans(points, k, seed)
    assert np.square(points - centres[labels]).sum() < 1.02 * KMeans(k, n_init=20, random_state=0).fit(points).inertia_
    assert adjusted_rand(labels, groups) == pytest.approx(adjusted_rand_score(labels, groups))


def test_every_patient_is_left_out_once_in_five_subsamples():
    assert (subsamples(23, 10, np.random.default_rng(0)).sum(axis=0) == 8).all()


def test_votes_by_hand():
    labels = np.array([0, 0, 1, 1])
    votes = Votes(one_hot(np.array([[1, 1, 0, 0], [0, 1, 1, 1], [-1, 1, 0, 0]]), 2), np.array([2, 1, 1]))
    votes = votes.aligned(labels)
    np.testing.assert_allclose(votes.probabilities()[:, 0], [1, 3 / 4, 0, 0])
    np.testing.assert_allclose(votes.jaccard(labels), [(2 + 1 / 2 + 1) / 4, (2 + 2 / 3 + 1) / 4])
    np.testing.assert_allclose(votes.coassociation(np.arange(4))[1], [2 / 3, 1, 1 / 4, 1 / 4])
