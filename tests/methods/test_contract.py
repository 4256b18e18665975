"""What every registered method promises."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score

from omitype import InputError, simulate
from omitype.core.errors import FitError
from omitype.methods.base import whole_seed
from omitype.methods.registry import METHODS, create
from omitype.preprocess import prepare

OMICS = {"methylation": 120, "mrna": 150, "protein": 80}

pytestmark = pytest.mark.parametrize("name", METHODS)


@cache
def planted(n_patients=90, n_subtypes=3, **changes):
    return simulate.cohort(n_patients, n_subtypes, omics=OMICS, separation=12, **changes)


@cache
def fitted(name):
    return create(name, 3).fit(planted().views)


def labels_of(estimator):
    return pd.Series(estimator.labels_, index=estimator.samples_).sort_index()


def recovery(estimator, cohort):
    return adjusted_rand_score(cohort.clinical["subtype"], labels_of(estimator)[cohort.samples])


def test_recovers_planted_subtypes(name):
    assert recovery(fitted(name), planted()) > 0.95


def test_numbers_clusters_by_falling_size_and_embeds_every_patient(name):
    estimator = fitted(name)
    sizes = np.bincount(estimator.labels_)
    assert len(sizes) == 3
    assert list(sizes) == sorted(sizes, reverse=True)
    assert estimator.embedding_.ndim == 2
    assert len(estimator.embedding_) == 90
    assert np.isfinite(estimator.embedding_).all()


def test_clusters_follow_subtypes_and_not_missing_omics(name):
    cohort = planted(150, missing_omics=0.25, missing_values=0.02)
    estimator = create(name, 3).fit(cohort.views)
    assert list(estimator.samples_) == list(cohort.samples)
    assert recovery(estimator, cohort) > 0.85


def test_same_seed_same_result_whatever_the_order_of_rows_columns_and_omics(name):
    shuffled = {
        omics: table.sample(frac=1, random_state=1).sample(frac=1, axis="columns", random_state=2)
        for omics, table in reversed(planted().views.items())
    }
    estimator = create(name, 3).fit(shuffled)
    assert list(estimator.samples_) == list(shuffled["mrna"].index)
    pd.testing.assert_series_equal(labels_of(estimator), labels_of(fitted(name)))
    np.testing.assert_array_equal(estimator.embedding_[estimator.samples_.argsort()], fitted(name).embedding_)


def test_a_cohort_is_fitted_as_its_omics_are_and_its_clinical_table_is_never_read(name):
    cohort = planted().subset()
    cohort.clinical = object()
    estimator = create(name, 3).fit(cohort)
    np.testing.assert_array_equal(estimator.embedding_, fitted(name).embedding_)
    np.testing.assert_array_equal(estimator.labels_, fitted(name).labels_)


@pytest.mark.parametrize("generator", [np.random.RandomState, np.random.default_rng])
def test_a_generator_gives_the_fit_one_seed(name, generator):
    data = prepare(planted(8, 2, size_ratio=1)).data
    estimator = create(name, 2).set_params(random_state=generator(5)).fit(data)
    assert estimator.seed_ == whole_seed(generator(5)) != whole_seed(estimator.random_state)
    np.testing.assert_array_equal(estimator.embedding_, create(name, 2, estimator.seed_).fit(data).embedding_)


def test_describes_itself_in_sentences(name):
    description = fitted(name).describe()
    for sentences in (description.clustering, description.missing_omics):
        assert sentences[0].isupper()
        assert sentences.endswith(".")
    assert all(re.search(r"\(\d{4}\)", citation) for citation in description.citations)


def test_follows_scikit_learn_conventions(name):
    estimator = fitted(name)
    assert estimator.get_params() == create(name, 3).get_params()
    copy = clone(estimator)
    assert copy.get_params() == estimator.get_params()
    assert not hasattr(copy, "labels_")
    assert copy.set_params(n_clusters=5).n_clusters == 5


def test_refits_on_a_subsample_and_leaves_the_shared_data_alone(name):
    data = prepare(planted(), default=fitted(name).view_options()).data.subset(np.arange(72))

    def shared_arrays():
        views = data.views.values()
        return [a for v in views for a in (v.values, v.matrix, v.gram, v.squared_distances, v.axes.scores)]

    before = [array.copy() for array in shared_arrays()]
    assert recovery(create(name, 3).fit(data), planted().subset(data.samples)) > 0.9
    for now, then in zip(shared_arrays(), before, strict=True):
        np.testing.assert_array_equal(now, then)


def test_duplicate_patients_share_a_cluster_and_constant_features_do_no_harm(name):
    views = {
        omics: pd.concat([table, table.iloc[:10].rename(index="{}-again".format)]).assign(constant=1)
        for omics, table in planted().views.items()
    }
    estimator = create(name, 3).fit(views)
    labels, originals = labels_of(estimator), planted().samples[:10]
    assert list(labels[originals]) == list(labels[originals + "-again"])
    assert recovery(estimator, planted()) > 0.85


def test_fewer_patients_than_neighbours(name):
    cohort = planted(8, 2, size_ratio=1)
    estimator = create(name, 2).fit(cohort.views)
    assert set(estimator.labels_) == {0, 1}
    assert np.isfinite(estimator.embedding_).all()
    if "n_neighbours" in estimator.get_params():
        assert recovery(estimator, cohort) == 1


def test_one_omics_is_clustered_or_refused_by_name(name):
    estimator, views = create(name, 3), {"mrna": planted().views["mrna"]}
    if estimator.min_views > 1:
        with pytest.raises(InputError, match="at least 2 omics"):
            estimator.fit(views)
    else:
        assert recovery(estimator.fit(views), planted()) > 0.85


def test_mutations_and_copy_number_calls(name):
    cohort = simulate.cohort(90, 3, omics={"cnv": 200, "mutation": 300, "protein": 100}, separation=14)
    assert recovery(create(name, 3).fit(cohort.views), cohort) > 0.85


def test_fewer_distinct_patients_than_clusters_gives_k_clusters_or_a_clear_error(name):
    twins = {omics: table.iloc[[0, 1] * 10].reset_index(drop=True) for omics, table in planted().views.items()}
    try:
        estimator = create(name, 4).fit(twins)
    except FitError as error:
        assert "Choose a smaller k" in str(error)
    else:
        assert len(set(estimator.labels_)) == 4
        assert np.isfinite(estimator.embedding_).all()


@pytest.mark.parametrize("k", [1, 2.5, 90])
def test_refuses_an_impossible_k(name, k):
    with pytest.raises(InputError, match="subtypes"):
        create(name, k).fit(planted().views)


def test_refuses_a_cohort_past_its_limit(name):
    estimator = create(name, 3)
    estimator.check_size(estimator.max_patients or 10_000, 3)
    if estimator.max_patients:
        with pytest.raises(InputError, match="is limited to"):
            estimator.check_size(estimator.max_patients + 1, 3)
