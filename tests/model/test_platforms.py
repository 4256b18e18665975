"""Other scales, platforms and batches, and input that is nonsense."""

import numpy as np
import pandas as pd
import pytest

from omitype import Cohort, InputError, simulate
from tests.model.studies import OMICS, accuracy, changed, halves, model_of, study, truth


def logs(counts):
    return np.log2(1 + counts)


def as_array(counts):
    """Log intensities, with each probe's own offset and gain."""
    rng = np.random.default_rng(0)
    return logs(counts) * rng.uniform(0.4, 1, counts.shape[1]) + rng.normal(4, 1, counts.shape[1])


def z_scores(counts):
    return (logs(counts) - logs(counts).mean()) / logs(counts).std()


@pytest.fixture(scope="module")
def model_of_logs():
    old = study()[1]
    return model_of(changed(old, mrna=logs(old.views["mrna"])))


@pytest.mark.parametrize("convert", [lambda counts: counts, as_array, z_scores])
def test_another_scale_is_refused_and_calibration_mends_it(model_of_logs, convert):
    new = study()[2]
    given = {"mrna": convert(new.views["mrna"])}
    with pytest.raises(InputError, match=r"mrna is not on the scale .*--calibrate"):
        model_of_logs.predict(given)
    assert accuracy(model_of_logs.predict(given, calibrate=True), new) > 0.9


def test_one_patient_on_another_scale_is_refused_too(model_of_logs):
    model, _, new = study()
    counts = new.views["mrna"]
    for fitted, given in ((model_of_logs, counts), (model_of_logs, z_scores(counts)), (model, logs(counts))):
        with pytest.raises(InputError, match="cannot be aligned from 1 patient: submit 20") as refusal:
            fitted.predict({"mrna": given.iloc[:1]})
        assert "calibrate" not in str(refusal.value)


def test_an_odd_patient_among_many_is_flagged_and_changes_nobody_else(model_of_logs):
    counts = study()[2].views["mrna"]
    table = model_of_logs.predict({"mrna": pd.concat([counts[:1], logs(counts[1:])])})
    assert table.iloc[0][["subtype", "out_of_distribution"]].tolist() == ["unclassified", True]
    pd.testing.assert_frame_equal(table[1:], model_of_logs.predict({"mrna": logs(counts[1:])}), check_exact=True)


def test_depth_and_a_cohort_of_one_subtype_are_no_other_scale():
    model, _, new = study()
    assert accuracy(model.predict({"mrna": new.views["mrna"] * 7.5}), new) > 0.9
    assert accuracy(model.predict(new.subset(new.samples[truth(new) == "S3"])), new) > 0.9


@pytest.mark.parametrize("calibrate", [False, True])
@pytest.mark.parametrize("omics", OMICS)
def test_permuted_features_get_no_confident_calls(omics, calibrate):
    model, _, new = study()
    table = new.views[omics]
    permuted = table.set_axis(np.random.default_rng(0).permutation(table.columns), axis="columns")
    if omics == "protein" and not calibrate:  # Its features' levels are too alike to tell this from a shift.
        with pytest.raises(InputError, match="features are shifted"):
            model.predict({omics: permuted})
        return
    calls = model.predict({omics: permuted}, calibrate)
    assert (calls["confidence"] > 0.9).mean() < 0.1
    # Sixty weakly correlated features are too few to tell from noise for certain.
    assert calls["out_of_distribution"].mean() > 0.8 or omics == "protein"


@pytest.mark.parametrize("width", [100, 1000])
def test_permuted_z_scores_get_no_confident_calls_although_each_value_is_ordinary(width):
    cohort = simulate.cohort(400, 4, omics={"protein": width}, separation=8, seed=3)
    table = cohort.views["protein"]
    old, new = halves(changed(cohort, protein=(table - table.mean()) / table.std()))
    permuted = new.views["protein"].set_axis(np.random.default_rng(0).permutation(table.columns), axis="columns")
    model = model_of(old)
    assert (model.predict(new)["confidence"] > 0.9).mean() > 0.8
    assert (model.predict({"protein": permuted})["confidence"] > 0.9).mean() < 0.05


def test_hypermutated_patients_are_ordinary_if_the_training_cohort_had_some():
    cohort = simulate.cohort(200, 2, omics={"protein": 100}, separation=9, seed=2)
    rate = np.where(np.arange(200) < 16, 0.7, 0.005)[:, None]
    mutated = pd.DataFrame(np.random.default_rng(0).random((200, 300)) < rate, cohort.samples).add_prefix("gene")
    old, new = halves(changed(cohort, mutation=mutated))
    model = model_of(old)
    assert accuracy(pd.concat(model.predict(new.subset([sample])) for sample in new.samples[:8]), new) > 0.7


def test_calibration_needs_enough_patients():
    model, _, new = study()
    with pytest.raises(InputError, match=r"at least 20 patients .* mrna has 19"):
        model.predict({"mrna": new.views["mrna"][:19]}, calibrate=True)


def test_calibration_does_not_invent_values_for_a_constant_feature():
    model, _, new = study()
    table = new.views["protein"]
    flat = model.predict({"protein": table.assign(**{table.columns[0]: 0.0})}, calibrate=True)
    pd.testing.assert_frame_equal(flat, model.predict({"protein": table.iloc[:, 1:]}, calibrate=True))


@pytest.fixture(scope="module")
def batches():
    """A model of two batches, new patients of those, and patients of two other batches."""
    cohort = simulate.cohort(600, 3, omics={"protein": 200}, separation=8, n_batches=4, batch_effect=1.5, seed=7)
    seen = cohort.clinical["batch"].isin(sorted(cohort.clinical["batch"].unique())[:2])
    old, new = halves(cohort.subset(cohort.samples[seen]))
    return model_of(old, covariates=old.clinical[["batch", "age"]]), new, cohort.subset(cohort.samples[~seen])


def test_covariates_are_needed_again(batches):
    model, new, _ = batches
    assert accuracy(model.predict(new), new) > 0.9
    for calibrate in (False, True):
        with pytest.raises(InputError, match="fitted with 'batch', 'age' regressed out"):
            model.predict(new.views, calibrate)
    with pytest.raises(InputError, match="no patient has a value"):
        model.predict(Cohort(new.views, new.clinical.assign(batch=np.nan)))
    with pytest.raises(InputError, match=r"'age' was a number .* has 'old'"):
        model.predict(Cohort(new.views, new.clinical.assign(age="old")))


def test_an_unseen_batch_needs_calibration(batches):
    model, _, other = batches
    with pytest.raises(InputError, match=r"has not seen .*--calibrate"):
        model.predict(other)
    with pytest.raises(InputError, match=r"has not seen .*cannot be aligned from 2 patients"):
        model.predict(other.subset(other.samples[:2]))
    assert accuracy(model.predict(other, calibrate=True), other) > 0.9
    single = other.subset(other.samples[other.clinical["batch"] == other.clinical["batch"].iloc[0]])
    assert accuracy(model.predict(single, calibrate=True), single) > 0.9
